"""The forecast for the day after a run's data, of the house's use or of one appliance."""

from dataclasses import dataclass

import pandas as pd

from analytics.analyses.day_ahead import DayAheadSettings, outlooks
from analytics.errors import InputError
from analytics.prediction.day_ahead.outlook import Outlook, series_of
from analytics.prediction.day_ahead.tables import tomorrow_table
from services.runs import Run
from services.views.downloads import Download
from services.views.prediction.query import PredictionQuery
from services.views.stored import StoredRun, lacking


@dataclass(frozen=True, eq=False)
class Tomorrow:
    """One series' forecast and backtest."""

    name: str
    outlook: Outlook
    hours: pd.DataFrame  # its rows of `day_ahead`


def whole_name(run: Run) -> str:
    """Return what the house's use is called. Without a total, it is only what is metered."""
    return "The whole house" if run.house.mains else "The metered load"


def tomorrow(run: Run, query: PredictionQuery) -> Tomorrow | str:
    """Return the chosen appliance's forecast, or else the house's. Text says why there is none."""
    if need := lacking("day_ahead", run):
        return need.reason
    [key] = _chosen(run, query) or series_of(run.house)[:1]
    try:
        outlook = outlooks(StoredRun(run), [key], query.split)[key]
    except InputError as error:  # The split lies outside the record.
        return str(error)
    name = run.names.get(key, whole_name(run))
    return Tomorrow(name, outlook, tomorrow_table(name, outlook, run.house.timezone))


def download(analysis: str, run: Run, query: PredictionQuery) -> Download:
    """Return `day_ahead` or `day_ahead_scores` for the house and the chosen appliance.

    With none chosen, the scores are of them all. Their hours could be a million rows.
    """
    chosen = _chosen(run, query)
    loads = bool(chosen) or analysis == "day_ahead_scores"
    settings = DayAheadSettings(split=query.split, appliances=chosen, loads=loads)
    return Download.of(analysis, run, settings)


def _chosen(run: Run, query: PredictionQuery) -> tuple[str, ...]:
    """Another tab may have chosen an appliance with no power readings, which counts as none."""
    return tuple(key for key in series_of(run.house) if key == query.appliance)
