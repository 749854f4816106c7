"""The time and memory of a tree of processes, which a parent's own accounts would miss."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count

import psutil

_SAMPLE_SECONDS = 0.25
_MEMORY_EVERY = 4  # samples, as reading it takes CPU from the work


@dataclass
class Used:
    """What some processes and their descendants used."""

    seconds: float = 0
    cpu: float = 0
    peak_gb: float = 0  # together, with shared pages counted once


@contextmanager
def watching(*pids: int) -> Iterator[Used]:
    """Follow all that this process starts, and these others, also through a kill."""
    roots = [psutil.Process(pid) for pid in pids]
    cpu: dict[psutil.Process, float] = {}

    def sample(with_memory: bool) -> None:
        size = 0
        children = [one for each in (psutil.Process(), *roots) for one in each.children(True)]
        for each in roots + children:
            with suppress(psutil.Error):
                cpu[each] = sum(each.cpu_times()[:2])
                size += each.memory_full_info().pss if with_memory else 0
        used.peak_gb = max(used.peak_gb, size / 1e9)

    def follow() -> None:
        for number in count():
            if ended.wait(_SAMPLE_SECONDS):
                return
            sample(number % _MEMORY_EVERY == 0)

    used, ended, began = Used(), threading.Event(), time.perf_counter()
    sample(False)
    before = sum(cpu.values())
    (follower := threading.Thread(target=follow, daemon=True)).start()
    yield used
    used.seconds = time.perf_counter() - began
    ended.set()
    follower.join()
    used.cpu = sum(cpu.values()) - before
