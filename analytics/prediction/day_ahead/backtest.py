"""How the forecasts of past days did, beside the ten-day mean: on all days, and on peak days."""

from dataclasses import dataclass

import numpy as np

from ...model.arrays import Floats, Mask, ratio
from ...model.peak_days import PeakDays, Ranking, window_mean
from .model import Forecast

PEAK_SHARE = 1 / 7  # of the scored days
TOLERANCE_KW = 1e-6  # so that rounding does not put a steady load outside its range


@dataclass(frozen=True)
class Score:
    """Errors over the hours that have a reading, a range and a ten-day mean. NaN with none."""

    days: int
    hours: int
    mean_kw: float
    rmse_kw: float
    ten_day_rmse_kw: float
    in_range: float  # the share of the hours

    @property
    def error_ratio(self) -> float:
        """The forecast's error over the ten-day mean's. Under 1, the forecast is the better."""
        return ratio(self.rmse_kw, self.ten_day_rmse_kw)


@dataclass(frozen=True)
class Backtest:
    """The scores on all days, and on the seventh of them that lead a ranking."""

    all_days: Score
    peak_days: Score
    ranking: Ranking


def backtest(forecast: Forecast, celsius: Floats) -> Backtest:
    """Score a forecast's past days, given each day's mean °C or NaN.

    The peak days are the hottest or the coldest, whichever had the higher load. Without a
    temperature they are those with the highest load in the usual peak window.
    """
    scored = scored_hours(forecast)
    measures: dict[Ranking, Floats] = {"hottest": celsius, "coldest": celsius}
    if np.isnan(celsius[scored.any(axis=1)]).all():
        measures = {"highest": window_mean(forecast.actual_kw, PeakDays().window)}
    peaks = {
        ranking: score(forecast, on_peak_days(scored, ranking, measure))
        for ranking, measure in measures.items()
    }
    ranking = max(peaks, key=lambda each: peaks[each].mean_kw)
    return Backtest(score(forecast, scored), peaks[ranking], ranking)


def scored_hours(forecast: Forecast) -> Mask:
    """Return which of the days × 24 hours have a reading, a range, a ten-day mean and no event."""
    is_known = np.isfinite(forecast.actual_kw + forecast.low_kw + forecast.ten_day_kw)
    return is_known & ~forecast.unlearnt[:, None]


def on_peak_days(scored: Mask, ranking: Ranking, measure: Floats) -> Mask:
    """Return the scored hours of the seventh of the days that lead by a daily measure."""
    days = np.asarray(scored.any(axis=1))
    count = max(1, round(PEAK_SHARE * np.isfinite(measure[days]).sum()))
    return scored & PeakDays(ranking, count).leading(measure, days)[:, None]


def score(forecast: Forecast, scored: Mask) -> Score:
    """Return the errors in the hours that a mask of days × 24 marks."""
    actual = forecast.actual_kw[scored]

    def mean(values: Floats | Mask) -> float:
        return ratio(float(values.sum()), len(values))

    outside = np.maximum(forecast.low_kw[scored] - actual, actual - forecast.high_kw[scored])
    return Score(
        days=int(scored.any(axis=1).sum()),
        hours=len(actual),
        mean_kw=mean(actual),
        rmse_kw=mean((forecast.forecast_kw[scored] - actual) ** 2) ** 0.5,
        ten_day_rmse_kw=mean((forecast.ten_day_kw[scored] - actual) ** 2) ** 0.5,
        in_range=mean(outside <= TOLERANCE_KW),
    )
