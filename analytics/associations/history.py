"""A rule's status: its last 28 jointly observed days, set against those before."""

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Counts, Floats, Mask
from ..model.days import DaySelection, days_with_any, load_rows
from ..model.house import House
from .kernels import RECENT_DAYS
from .presets import Status

STATUSES = tuple(Status)
EXPECTED_DAYS = 5  # what a rule's earlier rate must predict before its absence means anything
CHANGE_P = 0.01  # strict, as each rule is tested alone
SILENT_DAYS = 14  # a meter has stopped when the rest of the house outlasts it by this much


def status_codes(observed: Counts, together: Counts, recent: Counts) -> NDArray[np.int8]:
    """Return each rule's index in STATUSES, from its days observed, together, and recently so."""
    codes = np.full(observed.shape, STATUSES.index(Status.TOO_SHORT), np.int8)
    long = observed >= 2 * RECENT_DAYS
    observed, together, recent = observed[long], together[long], recent[long]
    fell, rose = fisher_tails(observed, together, recent)
    missed = together * RECENT_DAYS >= EXPECTED_DAYS * (observed - RECENT_DAYS)
    cases = {
        Status.EXPIRED: (recent == 0) & missed,
        Status.FADING: fell < CHANGE_P,
        Status.NEW: rose < CHANGE_P,
    }
    choices = [STATUSES.index(status) for status in cases]
    codes[long] = np.select(list(cases.values()), choices, STATUSES.index(Status.STEADY))
    return codes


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
    period = DaySelection(end=days.end, away=True).mask(house)
    observed = house.usage.observed[:, : period.sum()]
    reporting = days_with_any(observed)
    end = int(reporting[-1]) + 1 if len(reporting) else 0
    return observed[load_rows(house), max(0, end - SILENT_DAYS) : end].sum(axis=(1, 2)) == 0
