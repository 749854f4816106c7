"""Each hour's load as the other days predict it: a Gaussian process over days, or kriging.

Days are alike if they are close in time or in temperature, or of one type or weekday. Each clock
hour also has its own kW per heating and cooling degree. The inverse of the days' covariance gives
what any days would be predicted as were they left out, with no new fit (Rasmussen and Williams,
Gaussian Processes for Machine Learning, 5.4.2). So placebo days cost next to nothing.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import inv, toeplitz

from ...model.arrays import Floats, Mask, known_mean
from ...model.clock import HOURS
from ...model.days import weekdays
from ...prediction.day_ahead.expected import or_zero
from .record import Indices
from .weather import Weather

# The variance of each part of the load, where that of an hour's noise is 1.
SPELL, SPELL_DAYS = 0.5, 1.5  # lasts a few days, as wind or visitors do
SEASON, SEASON_DAYS = 1.0, 20
DAY_TYPE = 0.5
WEEKDAY = 0.12
LIKE_TEMPERATURE, LIKE_CELSIUS = 0.1, 5  # the response that the degrees miss
PER_DEGREE = 0.08
# The response to the weather differs by season and by type of day. With one slope for all, warm
# days before the cooling is switched on would flatten that of a heat wave.
SEASONAL_RESPONSE, DAY_TYPE_RESPONSE = 0.5, 0.5
MEAN = 100.0  # wide, so that the data alone set it
NO_TEMPERATURE = 4.0  # the noise of a day with no temperature, among days with one
UNKNOWN = 1e7  # the noise of an hour that is not to be learnt from


def day_covariance(days: range, weather: Weather | None) -> Floats:
    """Return days × days: how far the same clock hour of two days goes together."""
    apart, weekday = np.arange(len(days)), weekdays(np.array(days))
    season = toeplitz((1 + apart / SEASON_DAYS) * np.exp(-apart / SEASON_DAYS))
    is_same_type = np.equal.outer(weekday > 5, weekday > 5)
    pattern = DAY_TYPE * is_same_type + WEEKDAY * np.equal.outer(weekday, weekday)
    covariance = toeplitz(SPELL * np.exp(-apart / SPELL_DAYS)) + SEASON * season
    if weather:
        warmer = np.subtract.outer(weather.daily_celsius, weather.daily_celsius)
        pattern += LIKE_TEMPERATURE * np.exp(-0.5 * (warmer / LIKE_CELSIUS) ** 2)
        response = SEASONAL_RESPONSE * season + DAY_TYPE_RESPONSE * is_same_type
        covariance += response * (weather.severity @ weather.severity.T)
    # Each pattern has a part that lasts, and a part that drifts with the season.
    return np.asarray(covariance + pattern * (1 + season))


@dataclass(frozen=True, eq=False)
class Kriging:
    """A fit to a table of kW. P is the inverse of one clock hour's covariance over the days."""

    kw: Floats  # with each hour's mean where it is unknown
    weighted: Floats  # days × 24: P times the departures from that mean
    bands: Floats  # days × 24 × lags: P between a day and each of the next few
    doubt: Floats  # days × 24: the variance of a day's error when it is left out, in noises
    shared: Floats  # days × days: each hour's P is this, less its own terms times their transpose
    terms: list[Floats]  # by hour, days × terms

    @classmethod
    def fit(
        cls, kw: Floats, covariance: Floats, weather: Weather | None, signal: float, lags: int
    ) -> Kriging:
        """Fit it with every variance but the noise's times `signal`, for runs under `lags` days."""
        is_known = ~np.isnan(kw)
        is_learnt, mean = is_known.any(axis=1), known_mean(kw, axis=0)
        noise = np.where(weather.is_known, 1, NO_TEMPERATURE) if weather else np.ones(len(kw))
        assumed = np.where(is_learnt, noise, UNKNOWN)
        shared = inv(signal * covariance + MEAN + np.diag(assumed), assume_a="pos")
        degrees = weather.features if weather else np.empty((*kw.shape, 0))
        terms = _hourly_terms(shared, degrees * np.sqrt(signal * PER_DEGREE), is_known)
        departures = or_zero(kw - mean)
        weighted, bands = shared @ departures, np.zeros((*kw.shape, lags))
        for hour, own in enumerate(terms):
            weighted[:, hour] -= own @ (departures[:, hour] @ own)
            for lag in range(min(lags, len(kw))):
                less = np.einsum("df,df->d", own[lag:], own[: len(kw) - lag])
                bands[: len(less), hour, lag] = shared.diagonal(lag) - less
        doubt = np.maximum(1 / bands[..., 0] - assumed[:, None], 0) + noise[:, None]
        return cls(mean + departures, weighted, bands, doubt, shared, terms)

    def joint_doubt(self, day: int, others: Indices, hour: int) -> Floats:
        """Return the covariance, in noises, of an unlearnt day's error with other such days'."""
        own = self.terms[hour]
        inverse = self.shared[day, others] - own[others] @ own[day]
        return np.asarray(-(UNKNOWN**2) * inverse)

    def left_out(self, length: int) -> Floats:
        """Return runs × `length` × 24 kW: each run of days, as the days outside it predict it.

        The first run ends on the table's first day, and the last starts on its last.
        """

        def runs(table: Floats, outside: float) -> Floats:
            padding = np.full((length - 1, *table.shape[1:]), outside)
            return sliding_window_view(np.concatenate([padding, table, padding]), length, axis=0)

        row, column = np.indices((length, length))
        blocks = runs(self.bands, 0)[:, :, np.abs(row - column), np.minimum(row, column)]
        blocks[:, :, row == column] = runs(self.bands[..., 0], 1)
        errors = np.linalg.solve(blocks, runs(self.weighted, 0)[..., None])[..., 0]
        return np.asarray(runs(self.kw, np.nan) - errors).swapaxes(1, 2)


def _hourly_terms(shared: Floats, degrees: Floats, is_known: Mask) -> list[Floats]:
    """Return what each clock hour's own regressors take from the shared inverse, by Woodbury.

    They are its degrees, and one for each gap in a day that is otherwise known.
    """
    products = (shared @ degrees.reshape(len(shared), -1)).reshape(degrees.shape)
    is_gap, terms = ~is_known & is_known.any(axis=1, keepdims=True), []
    for hour in range(HOURS):
        gaps = np.flatnonzero(is_gap[:, hour])
        product = np.hstack([products[:, hour], shared[:, gaps]])
        penalties = np.repeat([1, 1 / UNKNOWN], [degrees.shape[2], len(gaps)])
        gram = np.vstack([degrees[:, hour].T @ product, product[gaps]]) + np.diag(penalties)
        terms.append(product @ np.linalg.inv(np.linalg.cholesky(gram)).T)
    return terms
