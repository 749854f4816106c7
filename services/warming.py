"""Numba compiles a kernel, or loads it from its cache, on the first call. These make that call."""

import numpy as np

from analytics.associations.presets import PRESETS
from analytics.associations.rules import mine
from analytics.clock import MINUTES_A_DAY
from analytics.grid import Channel, to_blocks
from analytics.prepare import new_house


def rule_kernels() -> None:
    minutes = np.arange(7 * MINUTES_A_DAY)
    watts = np.where(minutes % MINUTES_A_DAY < 60, 100, 0).astype(np.float32)
    channels = [Channel(name, 0, len(minutes)) for name in "ab"]
    blocks = {**to_blocks("a", 0, watts), **to_blocks("b", 0, watts)}
    mine(new_house(channels, blocks, "UTC", threshold_w=10), PRESETS["default"].days)


def reader_kernels() -> None:
    from analytics.ingest import scan

    text = np.frombuffer(b"1 1\n", np.uint8)
    scan.timed_values(text, 0, 1)
    scan.minute_sums(text, 1)
