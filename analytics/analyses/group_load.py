"""The analyses of a group's use: its load shape, its coincident peak and its tomorrow."""

import pandas as pd

from ..describe.use import TOTAL
from ..errors import InputError
from ..model.arrays import ratio
from ..model.clock import HOURS, to_date
from ..portfolio.programme import Absence
from ..prediction.day_ahead.group import GroupOutlook
from ..prediction.day_ahead.tables import hour_table, score_table
from .day_ahead import BacktestSettings
from .group import GroupSubject, Notes, group_analysis
from .programme_settings import GroupDaysSettings


def _demand_notes(group: GroupSubject, settings: GroupDaysSettings) -> Notes:
    demand = group.programme(settings).demand
    lacking = len(group.names) - (demand.houses if demand else 0)
    left_out = f"Left out, with {Absence.NO_WATTS}: {lacking:,} of {len(group.names):,} houses."
    return [], [left_out] * bool(lacking)


@group_analysis(GroupDaysSettings, _demand_notes)
def load_shape(group: GroupSubject, settings: GroupDaysSettings) -> pd.DataFrame:
    """Give the group's load shape, in kW a house.

    Returns
    -------
    DataFrame
        A row for each local `hour`. `mean_kw` is over the whole record, with `p10_kw` and `p90_kw`
        over its days. `peak_day_kw` is the mean on the peak days.
    """
    columns = ["hour", "mean_kw", "p10_kw", "p90_kw", "peak_day_kw"]
    if (found := group.programme(settings).demand) is None:
        return pd.DataFrame(columns=columns)
    values = range(HOURS), found.mean_kw, found.low_kw, found.high_kw, found.peak_day_kw
    return pd.DataFrame(dict(zip(columns, values, strict=True)))


@group_analysis(GroupDaysSettings, _demand_notes)
def coincident_peak(group: GroupSubject, settings: GroupDaysSettings) -> pd.DataFrame:
    """Give the highest hour of the group's summed use, over the whole record.

    Returns
    -------
    DataFrame
        One row. `peak_kw` is the sum over the `houses` that were metered in that local `date` and
        `hour`. `own_peaks_kw` adds up their own highest hours, and `coincidence` is the ratio.
    """
    columns = ["date", "hour", "houses", "peak_kw", "own_peaks_kw", "coincidence"]
    if (found := group.programme(settings).demand) is None:
        return pd.DataFrame(columns=columns)
    (day, hour), kw = divmod(found.peak_hour, HOURS), (found.peak_kw, found.own_peaks_kw)
    row = str(to_date(day)), hour, found.peak_houses, *kw, ratio(*kw)
    return pd.DataFrame([row], columns=columns)


def _outlook(group: GroupSubject, settings: BacktestSettings) -> GroupOutlook:
    if (summed := group.summed_use()) is None:
        raise InputError("None of these houses has power readings, so there is no kW to add up.")
    return summed.outlook(settings.split)


def _outlook_notes(group: GroupSubject, settings: BacktestSettings) -> Notes:
    found = _outlook(group, settings)
    return [], [found.left_out_note] * bool(found.left_out)


@group_analysis(BacktestSettings, _outlook_notes)
def day_ahead(group: GroupSubject, settings: BacktestSettings) -> pd.DataFrame:
    """Forecast the houses' summed use a day ahead, by their own clock hours.

    A short gap in a house is filled with its recent mean. One that fell silent long before the
    others is left out.

    Returns
    -------
    DataFrame
        That of a house's `day_ahead`, with the group's use as its only appliance.
    """
    found = _outlook(group, settings)
    return hour_table([(TOTAL, found.outlook)], found.timezone)


@group_analysis(BacktestSettings, _outlook_notes)
def day_ahead_scores(group: GroupSubject, settings: BacktestSettings) -> pd.DataFrame:
    """Backtest the forecast of the houses' summed use.

    Returns
    -------
    DataFrame
        That of a house's `day_ahead_scores`, for the group's use.
    """
    return score_table([(TOTAL, _outlook(group, settings).outlook)])
