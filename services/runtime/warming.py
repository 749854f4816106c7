"""Numba compiles a kernel, or loads it from its cache, on the first call. These make that call."""

import numpy as np

from analytics.associations.activations import Activity, Timing
from analytics.associations.follow_on.counts import mine_follow_on
from analytics.associations.pairs.counts import mine_pairs
from analytics.associations.pairs.shuffling import StratifiedDays
from analytics.associations.presets import PRESETS
from analytics.associations.routines.parts import expected_by_hour
from analytics.associations.rules import mine
from analytics.flexibility.valley_filling import stagger
from analytics.model.blocks import to_blocks
from analytics.model.channels import Channel
from analytics.model.clock import MINUTES_A_DAY
from analytics.model.house import House
from analytics.prepare.appending import new_house


def _house() -> House:
    minutes = np.arange(7 * MINUTES_A_DAY)
    watts = np.where(minutes % MINUTES_A_DAY < 60, 100, 0).astype(np.float32)
    channels = [Channel(name, 0, len(minutes)) for name in "ab"]
    blocks = {**to_blocks("a", 0, watts), **to_blocks("b", 0, watts)}
    return new_house(channels, blocks, "UTC", threshold_w=10)


def rule_kernels() -> None:
    """Load what hourly rules need."""
    mine(_house(), PRESETS["default"].days)


def follow_on_kernels() -> None:
    """Load what follow-on rules need."""
    house = _house()
    mine_follow_on(house, Activity.of(house), PRESETS["default"].days, Timing())


def pair_kernels() -> None:
    """Load what linked pairs and routines need, beyond the two kinds of rule."""
    house, days = _house(), PRESETS["default"].days
    mine_pairs(house, days, mine(house, days))
    words = StratifiedDays.of(house, days.mask(house))
    expected_by_hour(words, words.on[0], words.on[1], words.observed[0])


def flexibility_kernels() -> None:
    """Load what a replay needs, beyond rules and pairs."""
    stagger(np.zeros(2), np.zeros((1, 2)), np.ones(1, np.int64))


def reader_kernels() -> None:
    """Load the research formats' scanners."""
    from analytics.ingest.formats import scanners

    text = np.frombuffer(b"1 1\n", np.uint8)
    scanners.timed_values(text, 0, 1)
    scanners.minute_sums(text, 1)


if __name__ == "__main__":  # `make install` fills the cache, so that no first command waits.
    rule_kernels()
    follow_on_kernels()
    pair_kernels()
    flexibility_kernels()
    reader_kernels()
