"""How every benchmark measures, and the tables that it gives."""

import resource
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter, process_time


@dataclass(frozen=True)
class Timed[T]:
    seconds: float
    cpu: float  # of this process, which other work on the machine disturbs less than the clock
    result: T


def timed[T](work: Callable[[], T], runs: int = 1) -> Timed[T]:
    """The least times of some runs, and the last result."""
    seconds = cpu = float("inf")
    for _ in range(runs):
        began, used = perf_counter(), process_time()
        result = work()
        seconds, cpu = min(seconds, perf_counter() - began), min(cpu, process_time() - used)
    return Timed(seconds, cpu, result)


def milliseconds(work: Callable[[], object], runs: int = 7) -> float:
    """Of CPU time."""
    return 1000 * timed(work, runs).cpu


def peak_gb(used: resource.struct_rusage | None = None) -> float:
    """The most memory that a process has held, by default this one."""
    return (used or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss * 1024 / 1e9


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        rule = "|---|" + "--:|" * (len(self.headings) - 1)
        return "\n".join([_line(self.headings), rule, *map(_line, self.rows)])


def _line(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(_cell, cells))} |"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.{2 if value < 1 else 1 if value < 20 else 0}f}"
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
