"""An SPMM's supported sequences: all of an appliance's, or those behind one prediction."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...model.house import House
from ..steps import States, Steps
from . import sequences
from .evaluation import SpmmResult
from .sequences import Windows


@dataclass(frozen=True)
class SupportedSequence:
    """A sequence s that the target d followed often enough to be kept."""

    keys: tuple[str, ...]  # s, oldest first
    windows: int  # w(s)
    followed: int  # w(s + d)

    @property
    def support(self) -> float:
        """The relative support, w(s + d) / w(s), from 0 to 1."""
        return self.followed / self.windows


@dataclass(frozen=True)
class Explanation:
    """One prediction of the SPMM, with the window and the sequences that led to it."""

    minute: int  # where the step begins
    window: tuple[tuple[str, ...], ...]  # what was on in each step, oldest first
    sequences: tuple[SupportedSequence, ...]
    certainty: float
    predicted_on: bool


def supported_sequences(result: SpmmResult, key: str) -> tuple[SupportedSequence, ...]:
    """Return the sequences in the model of the appliance `key`, best supported first."""
    return _decoded(result, key, np.flatnonzero(result.counts(key).followed))


def explain(
    house: House, result: SpmmResult, key: str, minute: int, sensor_failed: bool = False
) -> Explanation:
    """Explain the prediction for the appliance `key` at the step that contains `minute`."""
    settings, group, counts = result.settings, result.target(key).group, result.counts(key)
    steps = result.steps.covering(minute, minute + 1, before=settings.m - 1)
    windows = group_windows(house, result, key, steps, steps.count - 1)
    [window] = windows.distinct
    used = counts.weights(settings.certainty, sensor_failed)
    codes = sequences.codes_in(window, len(group), settings.longest)
    [certainty] = sequences.certainties(windows, [(counts, sensor_failed)], settings.certainty)
    return Explanation(
        steps.end - steps.step,
        tuple(tuple(each for bit, each in enumerate(group) if on >> bit & 1) for on in window),
        _decoded(result, key, (code for code in codes if used[code])),
        float(certainty[0]),
        bool(sequences.predicts_on(certainty)[0]),
    )


def group_windows(house: House, result: SpmmResult, key: str, steps: Steps, first: int) -> Windows:
    """Return the windows of the appliance's related group, at each step from index `first`."""
    group = result.target(key).group
    on = [States.of(steps.watts(house, each), house[each].threshold_w).on for each in group]
    return Windows.of(on, result.settings.m, first, steps.count)


def _decoded(result: SpmmResult, key: str, codes: Iterable[int]) -> tuple[SupportedSequence, ...]:
    group, counts = result.target(key).group, result.counts(key)
    members = sequences.decode_all(counts.size, counts.longest).tolist()
    found = (
        SupportedSequence(
            tuple(group[member] for member in members[code] if member >= 0),
            int(counts.windows[code]),
            int(counts.followed[code]),
        )
        for code in codes
    )
    return tuple(sorted(found, key=lambda each: (-each.support, -each.windows, each.keys)))
