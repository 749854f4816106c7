"""An SPMM's supported sequences: all of an appliance's, or those behind one prediction."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..model.house import House
from . import sequences
from .sequences import Windows
from .spmm import SpmmResult
from .steps import States, Steps


@dataclass(frozen=True)
class Supported:
    """A sequence s that is followed by the target d."""

    keys: tuple[str, ...]  # s, oldest first
    windows: int  # w(s)
    followed: int  # w(s + d)

    @property
    def support(self) -> float:
        return self.followed / self.windows


@dataclass(frozen=True)
class Explanation:
    minute: int  # where the step begins
    window: tuple[tuple[str, ...], ...]  # what was on in each step, oldest first
    sequences: tuple[Supported, ...]
    certainty: float
    says_on: bool


def supported_sequences(result: SpmmResult, key: str) -> tuple[Supported, ...]:
    """The best supported first."""
    return _listed(result, key, np.flatnonzero(result.counts(key).followed))


def explain(
    house: House, result: SpmmResult, key: str, minute: int, failed: bool = False
) -> Explanation:
    """The prediction made at the step that holds this minute."""
    settings, group, counts = result.settings, result.target(key).group, result.counts(key)
    steps = result.steps.covering(minute, minute + 1, before=settings.m - 1)
    windows = group_windows(house, result, key, steps, steps.count - 1)
    [window] = windows.distinct
    used = counts.weights(settings.certainty, failed)
    held = sequences.held_codes(window, len(group), settings.longest)
    [certainty] = sequences.certainties(windows, [(counts, failed)], settings.certainty)
    return Explanation(
        steps.end - steps.step,
        tuple(tuple(each for bit, each in enumerate(group) if on >> bit & 1) for on in window),
        _listed(result, key, (code for code in held if used[code])),
        float(certainty[0]),
        bool(sequences.means_on(certainty)[0]),
    )


def group_windows(house: House, result: SpmmResult, key: str, steps: Steps, first: int) -> Windows:
    """What an appliance's model sees at each step from `first`."""
    group = result.target(key).group
    on = [States.of(steps.watts(house, each), house[each].threshold_w).on for each in group]
    return Windows.of(on, result.settings.m, first, steps.count)


def _listed(result: SpmmResult, key: str, codes: Iterable[int]) -> tuple[Supported, ...]:
    group, counts = result.target(key).group, result.counts(key)
    spelled = sequences.spelled(counts.size, counts.longest).tolist()
    found = (
        Supported(
            tuple(group[member] for member in spelled[code] if member >= 0),
            int(counts.windows[code]),
            int(counts.followed[code]),
        )
        for code in codes
    )
    return tuple(sorted(found, key=lambda each: (-each.support, -each.windows, each.keys)))
