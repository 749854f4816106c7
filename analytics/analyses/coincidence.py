"""The analysis `coincidence`: how often two large loads run at once."""

from collections.abc import Iterator

import pandas as pd

from ..associations.coincidence import Meetings, coincidence_table, find_meetings
from .analysis import analysis
from .hours import HourSettings
from .pair_settings import A_PAIR
from .subject import Subject


def meetings_of(subject: Subject) -> tuple[Meetings, ...]:
    """Return when each two large loads met, which serves any days and hours."""
    return subject.cached(("meetings",), lambda: find_meetings(subject.house))


def _coarseness(subject: Subject, _: HourSettings) -> Iterator[str]:
    if (step := subject.house.step) > 1 and subject.house.loads_with_power:
        yield (
            f"Readings are means over {step} minutes, which hide short bursts such as a kettle's. "
            "So large loads may meet more often than is shown, and their true peaks are higher."
        )


@analysis(HourSettings, [A_PAIR], _coarseness)
def coincidence(subject: Subject, settings: HourSettings) -> pd.DataFrame:
    """Find how often two large loads run at the same time, and the peak that they then make.

    A load is large if its full power is 1 kW or more, and runs while it draws at least half of
    that. The two need not be linked. The same time is the same minute, or the same row of coarser
    data. Powers are then that row's means, which miss short bursts and are below the true peak.

    Returns
    -------
    DataFrame
        A row for each two large loads, `first` and `second`, with the greatest chance × peak at the
        top. They met in the chosen hours on `days_together` of the `days_observed`. That is the
        `chance`, with a 95% interval from `chance_low` to `chance_high`. On such a day their
        highest summed power has the median `peak_kw`, the 10th and 90th percentiles `peak_low_kw`
        and `peak_high_kw`, and the maximum `highest_kw`.
    """
    sides = {*settings.involving, *settings.when, *settings.then}
    wanted = [
        each
        for each in meetings_of(subject)
        for keys in [{each.first, each.second}]
        if (not sides or keys & sides) and (not settings.among or keys <= set(settings.among))
    ]
    days = settings.selection.mask(subject.house)
    table = coincidence_table(subject.house, wanted, days, settings.clock_hours)
    return subject.named(table, "first", "second")
