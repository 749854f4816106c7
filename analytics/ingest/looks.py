"""What the look of a column's readings says of it: its step, and whether it counts or logs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model import clock
from ..model.grid import Channel, Gaps
from . import limits, names
from .api import Unit
from .notes import Notes
from .stream import DAY, HOUR, MINUTE, SECOND, Column, Times, Values


@dataclass(frozen=True)
class Look:
    """A column with a stretch of its readings, in time order."""

    column: Column
    name: str
    before: Channel | None
    times: Times
    values: Values


def is_total(look: Look) -> bool:
    """Whether a change log's sensor without a unit counts energy."""
    if names_power(look):
        return False
    # A few coarse values may rise by chance, as a temperature does.
    rises = _only_rises(look.values) and (len(look.values) > 9 or not is_round(look.values, 1))
    return names.says_energy(look.column.source) or climbs(look) or rises


def is_round(values: Values, decimals: int) -> bool:
    return bool(np.allclose(values, values.round(decimals), rtol=1e-7, atol=0))


def names_power(look: Look) -> bool:
    return "power" in names.words(look.column.source)


def climbs(look: Look) -> bool:
    """Whether values without a unit could hardly be anything but a running total."""
    changes = np.diff(look.values)
    rises, drops = changes[changes > 0], int(np.count_nonzero(changes < 0))
    if len(rises) <= max(7, 20 * drops):
        return False
    if np.ptp(look.times) >= DAY and not drops:  # No load goes a day without once falling.
        return True
    is_ramp = len(rises) == len(changes) and is_round(look.values, 0) and not np.ptp(rises)
    return len(rises) > 50 and not is_ramp and (not drops or len(np.unique(rises)) > 4)


def is_label(look: Look) -> bool:
    """Whether numbers without a unit are a serial number, a row's number, or a house's."""
    values = look.values
    if look.column.unit or look.before or (values != values.round()).any():
        return False
    if values.min() == values.max():
        return bool(values[0] > limits.WATTS)
    if np.ptp(look.times) >= DAY and (np.abs(np.diff(values)) == 1).all() and values.min() <= 1:
        return bool(np.ptp(values) == len(values) - 1)
    # Each time has a row for each of them.
    repeats = np.diff(look.times) == 0
    if repeats.mean() < 0.3 or not np.diff(values)[repeats].all():
        return False
    return bool(len(np.unique(values)) * (1 - repeats.mean()) < 2)


def counts_up(look: Look, notes: Notes) -> bool | None:
    """None where the readings do not tell, as when they never change."""
    if look.before and "Wh" in look.before.unit:
        return look.before.unit.endswith("counter")
    if look.column.gaps is Gaps.EXACT:
        return False
    if look.column.change_only:
        return True
    values = np.abs(look.values)
    changes = np.diff(values)
    rises, drops = np.count_nonzero(changes > 0), np.flatnonzero(changes < 0)
    if not rises and not len(drops):
        return True if len(values) and values[0] > limits.WATTS / 1000 else None
    if rises >= 8 * len(drops) or _only_rises(values):
        # One step up could as well be a load that came on and stayed on.
        return True if rises > 1 or values[0] > 0 else None
    # A daily total falls only at midnight, and stays up between uses.
    days = clock.wall_minutes(look.times // MINUTE, notes.local_zone) // clock.MINUTES_A_DAY
    nightly = (days[drops + 1] > days[np.maximum(drops - 1, 0)]).mean() > 0.9
    to_zero = (values[drops + 1] <= values[drops] / 2).mean() > 0.9
    stays_up = len(drops) < np.count_nonzero(values) / 10
    is_daily = nightly and rises >= len(drops) and np.ptp(values[values > 0]) > 0
    return bool(to_zero and (is_daily or (stays_up and rises > 3 * len(drops))))


def _only_rises(values: Values) -> bool:
    """Whether the values creep up from a level, but for the odd false zero."""
    real = values[values > 0]
    if len(real) < max(2, 0.6 * len(values)):
        return False
    return bool((np.diff(real) >= 0).all() and real[0] < real[-1] < 1.5 * real[0])


def find_steps(looks: Sequence[Look], units: Sequence[Unit]) -> list[float]:
    """Seconds between rows. A column with few or ragged readings goes by those beside it."""
    gaps = [(every := np.diff(each.times))[every > 0] for each in looks]
    pooled = defaultdict(list)
    for look, own in zip(looks, gaps, strict=True):
        pooled[look.column.variant].append(own[:2_000])
    joined = {variant: np.concatenate(each) for variant, each in pooled.items()}
    shared = {key: _shared_step(each) for key, each in joined.items()}
    steps = []
    for look, unit, own in zip(looks, units, gaps, strict=True):
        if len(own) >= 10 and regularity(own) >= 0.6:
            steps.append(look.column.step_seconds or usual_gap(own) / SECOND)
            continue
        usual, regular = shared[look.column.variant]
        is_lone_gap = len(own) < 2 and usual > limits.STEP_SECONDS
        is_ragged = is_lone_gap or (usual % 86_400 and regular <= 0.5)
        if look.before:
            usual = min(usual or np.inf, look.before.row_seconds or look.before.step * 60)
        elif "Wh" not in unit and is_ragged:
            usual = min(usual, 60)  # Ragged samples have no step: each speaks for its own moment.
        steps.append(look.column.step_seconds or usual or 60)
    return steps


def _shared_step(gaps: Times) -> tuple[float, float]:
    """The seconds between rows, and the share of gaps that fit them.

    Where half of the rows are lost, the usual gap is two steps. All are still whole steps.
    """
    lengths, counts = np.unique(gaps, return_counts=True)
    if len(gaps) >= 20 and (commonest := int(lengths[counts.argmax()])) >= MINUTE:
        fitting = float((gaps % commonest == 0).mean())
        if fitting > 0.95 and commonest < usual_gap(gaps):
            return commonest / SECOND, fitting
    return usual_gap(gaps) / SECOND, regularity(gaps, 0.4)


def usual_gap(gaps: Times) -> int:
    return int(np.sort(gaps)[(len(gaps) - 1) // 2]) if len(gaps) else 0


def regularity(gaps: Times, tolerance: float = 0.1) -> float:
    """The share of gaps that are about the usual one."""
    usual = usual_gap(gaps)
    return float((np.abs(gaps - usual) <= usual * tolerance).mean()) if len(gaps) else 0


def logs_changes(look: Look, unit: Unit) -> bool:
    """Rows at ragged times that never repeat a value, with long silences after the lowest ones."""
    gaps, values = np.diff(look.times), look.values
    if len(gaps) < 2:
        return False
    repeats = bool((np.diff(values) == 0).mean() > 0.02)
    if unit == "state":  # In a wide table, a row for one column's change repeats the others.
        return regularity(gaps, 0.4) < 0.6 and (not repeats or usual_gap(gaps) > 5 * MINUTE)
    if repeats:
        return False
    silences = gaps > max(HOUR / 2, 5 * usual_gap(gaps))
    at_rest = values[:-1] <= values.min() + np.ptp(values) / 20
    # However long it runs, samples of an appliance would find it at rest twice in a row.
    rests_once = at_rest.sum() >= 5 and not (at_rest[1:] & at_rest[:-1]).any()
    if rests_once and regularity(gaps) < 0.6 and usual_gap(gaps) > 3 * MINUTE:
        return True
    enough = silences.sum() >= (1 if regularity(gaps) < 0.6 else 5)
    return bool(enough and at_rest[silences].mean() > 0.8 and at_rest.mean() < 0.8)


def log_together(looks: Sequence[Look]) -> bool:
    """Whether columns share rows that come at ragged times, each because one of them changed."""
    if len(looks) < 2 or not all(np.array_equal(each.times, looks[0].times) for each in looks):
        return False
    gaps = np.diff(looks[0].times)
    silences = gaps[gaps > 3 * MINUTE]
    if len(silences) < 20 or 2 * silences.sum() < gaps.sum() or silences.max() > DAY:
        return False
    changed = np.diff([each.values for each in looks]) != 0
    takes_turns = (changed.sum(axis=0) == 1).mean() > 0.5 and changed.mean(axis=1).max() < 0.99
    return bool(takes_turns and changed.any(axis=0).mean() > 0.98 and regularity(gaps) < 0.6)
