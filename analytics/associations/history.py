"""A rule's status: its last 28 jointly observed days, set against those before."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Counts, Floats, Mask
from ..model.days import Days, DaySelection, days_with_any, load_rows
from ..model.house import House
from .kernels import RECENT_DAYS, YEAR_DAYS
from .presets import Status
from .seasons import seasonal_loads
from .significance import share_change_p_value

STATUSES = tuple(Status)
EXPECTED_DAYS = 5  # what a rule's earlier rate must predict before its absence means anything
CHANGE_P = 0.01  # strict, as each rule is tested alone
REPEAT_P = 0.05  # for the same change a year before, which only confirms one that is proven
SILENT_DAYS = 14  # a meter has stopped when the rest of the house outlasts it by this much


class Timeline(NamedTuple):
    """Rules' days jointly observed and days together. *Then* is the last 28 days, a year before."""

    observed: Counts
    together: Counts
    recent: Counts  # together, of the last 28 observed
    observed_before_then: Counts
    together_before_then: Counts
    observed_through_then: Counts  # with those before
    together_through_then: Counts

    @classmethod
    def of(cls, days: Days, held: Mask) -> Timeline:
        """Return one rule's, from its jointly observed days and whether it `held` on each."""
        since, until = (days[-RECENT_DAYS:][0], days[-1] + 1) if len(days) else (0, 0)
        counts = [len(days), held.sum(), held[-RECENT_DAYS:].sum()]
        for end in np.searchsorted(days, [since - YEAR_DAYS, min(until - YEAR_DAYS, since)]):
            counts += [end, held[:end].sum()]
        return cls(*np.array(counts)[:, None])

    def only(self, which: Mask) -> Timeline:
        """Return the timeline of the rules that a mask selects."""
        return Timeline(*(each[which] for each in self))


@dataclass(frozen=True, eq=False)
class LoadStates:
    """What each load was doing at the selected days' end, which bears on all of its rules."""

    stopped: Mask  # its meter no longer reported
    resting: Mask  # it heats or cools, and its season was over
    back: Mask  # it had come back with its season

    @classmethod
    def of(cls, house: House, days: DaySelection, selected: Mask) -> LoadStates:
        """Return the states over `selected`: the mask of `days`, or of one slot's days in it."""
        return cls(stopped_meters(house, days), *seasonal_loads(house, selected))

    def status(self, members: Sequence[int], days: Days, held: Mask) -> Status:
        """Return the status of a finding about these loads, from what `Timeline.of` takes."""
        states = (each[list(members)].any(keepdims=True) for each in vars(self).values())
        return STATUSES[_status_codes(Timeline.of(days, held), *states)[0]]

    def pair_statuses(self, timelines: Counts) -> NDArray[np.int8]:
        """Return each pair's index in STATUSES, from `kernels.timelines`. Any slots come second."""
        states = (each[:, None] | each for each in vars(self).values())
        codes = _status_codes(Timeline(*timelines[2:]), *states)
        return np.maximum(codes, codes.mT)  # The half that is not filled has the lowest code.


def _status_codes(line: Timeline, stopped: Mask, resting: Mask, back: Mask) -> NDArray[np.int8]:
    """Each rule's index in STATUSES. The masks say whether any of its loads is in that state."""
    codes = np.full(line.observed.shape, STATUSES.index(Status.TOO_SHORT), np.int8)
    long = line.observed >= 2 * RECENT_DAYS
    line, resting, back = (
        line.only(long),
        *(np.broadcast_to(each, long.shape)[long] for each in (resting, back)),
    )
    p_fell, p_rose = fisher_tails(*line[:3])
    missed = line.together * RECENT_DAYS >= EXPECTED_DAYS * (line.observed - RECENT_DAYS)
    expired = (line.recent == 0) & missed
    fell, rose = expired | (p_fell < CHANGE_P), p_rose < CHANGE_P
    is_yearly = np.zeros_like(fell)
    is_yearly[fell | rose] = _is_yearly(line.only(fell | rose), rose[fell | rose])
    cases = {
        Status.OUT_OF_SEASON: fell & (resting | is_yearly),
        Status.IN_SEASON: rose & (back | is_yearly),
        Status.EXPIRED: expired,
        Status.FADING: fell,
        Status.NEW: rose,
    }
    choices = [STATUSES.index(status) for status in cases]
    codes[long] = np.select(list(cases.values()), choices, STATUSES.index(Status.STEADY))
    codes[..., stopped] = STATUSES.index(Status.METER_STOPPED)
    return codes


def _is_yearly(line: Timeline, rose: Mask) -> Mask:
    """Whether each rule rose, or else fell, in the same way and about as far a year before."""
    then = (
        line.together_through_then - line.together_before_then,
        line.observed_through_then - line.observed_before_then,
    )
    between = (
        line.together - line.recent - line.together_through_then,
        line.observed - RECENT_DAYS - line.observed_through_then,
    )
    now = line.recent, np.full_like(line.recent, RECENT_DAYS)

    def goes_beyond(a: tuple[Counts, Counts], b: tuple[Counts, Counts], p: float) -> Mask:
        is_higher = a[0].astype(np.int64) * b[1] > b[0].astype(np.int64) * a[1]
        return (is_higher == rose) & (share_change_p_value(*a, *b) < p)

    # A habit that had not yet begun was not pausing. Only half a year without it shows that.
    had_begun = (line.together_through_then > 0) | (line.observed_before_then < YEAR_DAYS / 2)
    return had_begun & goes_beyond(then, between, REPEAT_P) & ~goes_beyond(now, then, CHANGE_P)


def fisher_tails(observed: Counts, together: Counts, recent: Counts) -> tuple[Floats, Floats]:
    """Return each rule's p-values for a fall and for a rise, by Fisher's exact test.

    They are the chances that so few, or so many, of its days together are among the recent days.
    """
    # Each hypergeometric term follows from the one before, which is far quicker than scipy.stats.
    held, apart = together.astype(np.float64), (observed - together).astype(np.float64)
    fewest = RECENT_DAYS - np.minimum(observed - together, RECENT_DAYS)
    term, total, at_most, at_least = np.zeros((4, len(held)))
    for days in range(RECENT_DAYS + 1):
        term[fewest == days] = 1
        total += term
        at_most += term * (days <= recent)
        at_least += term * (days >= recent)
        term *= (held - days) * ((RECENT_DAYS - days) / (days + 1))
        term /= np.maximum(apart - (RECENT_DAYS - days - 1), 1)
    return at_most / total, at_least / total


def stopped_meters(house: House, days: DaySelection) -> Mask:
    """Return whether each appliance had stopped reporting by the selected period's end."""
    period = DaySelection(end=days.end, away=True, events=True).mask(house)
    observed = house.usage.observed[:, : period.sum()]
    reporting = days_with_any(observed)
    end = int(reporting[-1]) + 1 if len(reporting) else 0
    return observed[load_rows(house), max(0, end - SILENT_DAYS) : end].sum(axis=(1, 2)) == 0
