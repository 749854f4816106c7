"""CPU time, which other work on the machine disturbs less than the clock."""

from collections.abc import Callable
from time import process_time
from timeit import repeat


def milliseconds(work: Callable[[], object], runs: int = 7) -> float:
    return 1000 * min(repeat(work, timer=process_time, number=1, repeat=runs))
