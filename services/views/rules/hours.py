"""What is on in the chosen hours, proven or not, and the large loads that meet in them."""

from dataclasses import dataclass, replace

import pandas as pd

from analytics.analyses.analysis import Answer
from analytics.analyses.coincidence import coincidence
from analytics.analyses.hours import HourSettings
from analytics.analyses.pairs import pair_counts
from analytics.associations.pairs import observed
from analytics.describe.energy import average_day
from services.errors import Forbidden
from services.runs import Run
from services.views.rules.query import RulesQuery
from services.views.stored import StoredRun

SHOWN_PAIRS = 8
FIELDS = frozenset({"run", "pair_q", *HourSettings.model_fields})  # of the link, that bear on these


@dataclass(frozen=True, eq=False)
class Hours:
    """One hour of the day, or a range of them, over the selected days."""

    hours: tuple[int, ...]
    is_busiest: bool  # No hour was chosen, so this is the one with the most load.
    kw: float | None  # the mean of all metered loads; None for on/off data
    on: pd.DataFrame  # see `observed.on_table`
    together: pd.DataFrame  # see `observed.together_table`


def hours_of(run: Run, query: RulesQuery) -> Hours:
    """Return what was observed in the query's hours, or else in the busiest."""
    _check(run, query)
    house, days = run.house, query.selection.mask(run.house)
    watts = average_day(house, query.selection).watts
    by_hour = watts.sum(axis=0) / 1000 if house.loads_with_power else None
    hours = query.clock_hours or (observed.busiest_hour(house, days, by_hour),)
    kw = None if by_hour is None else by_hour[list(hours)].mean()
    counts, limits = pair_counts(StoredRun(run), query.selection), query.link_limits
    together = observed.together_table(counts, replace(limits, hours=hours), SHOWN_PAIRS)
    return Hours(hours, not query.clock_hours, kw, observed.on_table(house, days, hours), together)


def large_loads(run: Run, query: RulesQuery) -> Answer:
    """Return the answer of the analysis `coincidence`, with appliances by name."""
    _check(run, query)
    return coincidence.answer(StoredRun(run), query)


def _check(run: Run, query: RulesQuery) -> None:
    if RulesQuery.granted():  # These show every appliance, and a guest has only what was shared.
        raise Forbidden("This link does not open that.")
    query.check(run)
