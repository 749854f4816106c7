"""Timing a process from its start to its exit."""

import os
import resource
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from benchmarks.timing import peak_gb, timed


@dataclass(frozen=True, order=True)
class Ended:
    seconds: float
    cpu: float
    peak_gb: float
    said: str


def python(*words: object, **environment: str) -> Ended:
    # A child starts with its parent's peak memory, so a small new process starts the command.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_run, [sys.executable, *map(str, words)], environment).result()


def coload(*words: object, **environment: str) -> Ended:
    return python("-m", "services.cli", *words, **environment)


def _run(line: list[str], environment: dict[str, str]) -> Ended:
    root, env = Path(__file__).parents[1], os.environ | environment
    took = timed(lambda: subprocess.check_output(line, cwd=root, env=env, text=True))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Ended(took.seconds, used.ru_utime + used.ru_stime, peak_gb(used), took.result)
