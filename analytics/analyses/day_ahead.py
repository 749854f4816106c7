"""The analyses `day_ahead` and `day_ahead_scores`: tomorrow's hourly kW, and its backtest."""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np
import pandas as pd
from pydantic import Field

from ..describe.use import TOTAL
from ..model import clock
from ..model.house import House
from ..model.spelling import listed
from ..prediction.day_ahead.outlook import Outlook, first_scored_day, house_outlooks, series_of
from ..prediction.day_ahead.tables import KW_COLUMNS, Named, hour_table, score_table
from ..prediction.day_ahead.ten_day import WITHIN_DAYS
from .analysis import Need, analysis
from .models import ModelNames
from .settings import Appliances, BadSetting, Settings, check_keys
from .subject import Subject

POWER = Need(
    lambda house: bool(series_of(house)),
    "This needs power readings",
    "This house's meters say only when appliances are on, so its kW cannot be forecast.",
)


class BacktestSettings(Settings):
    """Where the backtest begins."""

    split: date | None = Field(
        default=None,
        description="The backtest starts on this day. Unset, after the first 60% of the record.",
    )


class DayAheadSettings(BacktestSettings):
    """What is forecast, and from when."""

    appliances: Appliances = Field(
        default=(), description="Only these loads, beside the house's use. Unset, all of them."
    )
    loads: bool = Field(default=True, description="Whether any load is forecast at all.")
    models: ModelNames = Field(
        default=("day_ahead",), description="Without day_ahead among these, there are no rows."
    )

    def check_house(self, house: House) -> None:
        super().check_house(house)
        check_keys("appliances", self.appliances, house.usage.keys)
        for key in sorted(set(self.appliances) - set(series_of(house))):
            raise BadSetting(
                "appliances", f"“{house[key].name}” is not a load with power readings."
            )

    def keys(self, house: House) -> list[str]:
        """Return the series that are forecast, with TOTAL first."""
        chosen = series_of(house) if "day_ahead" in self.models else []
        loads = (self.appliances or chosen) if self.loads else ()
        return [key for key in chosen if key == TOTAL or key in loads]


def outlooks(subject: Subject, keys: Sequence[str], split: date | None) -> dict[str, Outlook]:
    """Return the outlook for each of these loads' keys, or for TOTAL, and keep them."""
    if not keys:
        return {}
    first = first_scored_day(subject.house, split)
    return subject.cached(
        ("day ahead", tuple(keys), first), lambda: house_outlooks(subject.house, keys, first)
    )


def _named(subject: Subject, settings: DayAheadSettings) -> Named:
    found = outlooks(subject, settings.keys(subject.house), settings.split)
    return [(subject.names.get(key, key), each) for key, each in found.items()]


def _notes(subject: Subject, settings: DayAheadSettings) -> Iterator[str]:
    named = _named(subject, settings)
    yield from (each.temperature_note for _, each in named[:1])
    if named and (event_days := int(subject.house.is_event_day.sum())):
        yield f"Event days, which forecasts neither learn from nor are scored on: {event_days:,}."
    if silent := [name for name, each in named if np.isnan(each.tomorrow.forecast_kw).any()]:
        yield (
            f"Tomorrow's forecast has gaps for {listed(silent)}: an hour needs a reading at that "
            f"time of day in the {WITHIN_DAYS} days before."
        )


@analysis(DayAheadSettings, [POWER], _notes)
def day_ahead(subject: Subject, settings: DayAheadSettings) -> pd.DataFrame:
    """Forecast hourly kW a day ahead, for the house's use and for each load.

    Each day is forecast at the midnight that starts it, from nothing later but the temperature.
    Past days use the observed temperature. The day after the data uses the weather's forecast, if
    it has one.

    Returns
    -------
    DataFrame
        A row for each `appliance` and each hour's start `time`, from the split to the end of the
        day after the data. The appliance (total) is the house's use. `actual_kw` is empty where
        unknown. `forecast_kw` is the expected mean. `low_kw` and `high_kw` are the 10th and 90th
        percentiles, widened to include it, and `median_kw` is the 50th. `ten_day_kw` is the mean
        of the last ten days of the same type.
    """
    house = subject.house
    if keys := settings.keys(house):
        hours = clock.HOURS * (house.usage.days.stop + 1 - first_scored_day(house, settings.split))
        remedy = "Choose a later split or fewer appliances."
        subject.check_size(len(keys) * hours * len(KW_COLUMNS), remedy)
    return hour_table(_named(subject, settings), house.timezone)


@analysis(DayAheadSettings, [POWER], _notes)
def day_ahead_scores(subject: Subject, settings: DayAheadSettings) -> pd.DataFrame:
    """Score the forecasts of `day_ahead` on the days from the split on, beside the ten-day mean.

    Returns
    -------
    DataFrame
        Two rows for each `appliance`. Their `scope` is all, and then its peak days: the hottest or
        the coldest seventh, whichever had more load, or with no temperature the highest. Over
        those `days` and `hours`, `mean_kw` is the load, and `rmse_kw` and `ten_day_rmse_kw` are
        the root mean square errors. `in_range` is the share of hours inside the range, and
        `error_ratio` the first error over the second.
    """
    return score_table(_named(subject, settings))
