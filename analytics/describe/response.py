"""A house's response to outdoor temperature: a change-point regression of its daily energy.

    kWh = base + heating slope × (heating balance − T)⁺ + cooling slope × (T − cooling balance)⁺

T is the day's mean temperature. Lights burn longer in winter, which would pass for heating, so the
base may rise as the days shorten.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from ..model.arrays import Floats, Mask, ratio
from ..model.clock import HOURS
from ..model.days import Days, DaySelection, all_days
from ..model.house import House
from ..model.temperature import daily_celsius
from .use import Use, daily_kwh

Side = Literal["heating", "cooling"]

BALANCES_C: dict[Side, Floats] = {
    "heating": np.arange(-10, 20.5, 0.5),
    "cooling": np.arange(14, 34.5, 0.5),
}
USUAL_BALANCE_C: dict[Side, float] = {"heating": 15.0, "cooling": 18.0}  # as for degree days
FEWEST_DAYS = 28
FEWEST_DAYS_A_SIDE = 10  # of a balance point
CLEAR_T = 3.0  # standard errors by which a slope must stand out among neighbouring days
LEAST_SHARE = 0.1  # of the mean day, that a slope must add on its most extreme days
NEIGHBOURING_DAYS = 28
SPELL_C = 1.25  # Daily means with a smaller standard deviation have no spells.
WEAK_FIT = 0.5  # the share of the variance in daily use that is explained

_EXTREME = 0.98  # the quantile of degrees that stands for the most extreme days
_LOWEST = 0.05  # the quantile of the days' lowest hours that stands for what is always on
_SUMMER_BLOCKS = 3
_YEAR_DAYS = 365.2422
_SOLSTICE = 354.5  # the day number of the December solstice of 1970
_Z_95 = 1.96
_STEP_C = 0.5
# A heat pump's slope is slight until its backup heat comes on. So use has not levelled off if it
# still rises by a standard error, and by this share of the steeper slope.
_SLIGHT_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Daily:
    """What is regressed, with a value for each day. NaN is unknown."""

    days: Days
    kwh: Floats
    celsius: Floats
    darkness: Floats  # 1 on the shortest day of the year, and -1 on the longest
    lowest_watts: Floats  # in any hour

    @classmethod
    def of(cls, house: House, use: Use) -> Daily:
        """Return a house's daily use, with its mean outdoor temperature."""
        days = all_days(house)
        winter = np.cos(2 * np.pi * (days - _SOLSTICE) / _YEAR_DAYS)
        darkness = -winter if house.is_southern else winter
        lowest = np.fmin.reduce(use.watts, axis=1)
        return cls(days, daily_kwh(use.watts), daily_celsius(house), darkness, lowest)

    @property
    def floor_watts(self) -> float:
        """The power in the lowest hours, below which the base cannot be."""
        return max(float(np.nanquantile(self.lowest_watts, _LOWEST)), 0)


@dataclass(frozen=True)
class Slope:
    """Heating below a balance point, or cooling above one."""

    side: Side
    balance_c: float
    kwh_per_degree: float  # a day, for each °C beyond the balance point
    margin: float  # half of that slope's 95% interval, given the balance point
    is_seasonal: bool  # It rests on the season alone, for want of spells to test it by.
    is_assumed: bool  # No days show the base, so the balance point is a usual one.

    @property
    def interval(self) -> tuple[float, float]:
        """The ends of the slope's 95% interval."""
        return self.kwh_per_degree - self.margin, self.kwh_per_degree + self.margin

    def kwh(self, celsius: Floats) -> Floats:
        """Return the kWh that it adds to days with these mean temperatures."""
        return self.kwh_per_degree * degrees(self.side, self.balance_c, celsius)


@dataclass(frozen=True, eq=False)
class Response:
    """The fitted regression, with only the slopes that are clear."""

    base_kwh: float  # a day, at an equinox
    darkness_kwh: float  # what the shortest day adds to the base, and the longest takes from it
    slopes: tuple[Slope, ...]
    r_squared: float
    daily: Daily
    is_fitted: Mask  # whether each of those days was fitted to

    @property
    def celsius(self) -> Floats:
        """The mean temperature of each day that was fitted."""
        return self.daily.celsius[self.is_fitted]

    @property
    def mean_kwh(self) -> float:
        """The mean energy of those days."""
        return float(self.daily.kwh[self.is_fitted].mean())

    @property
    def is_assumed(self) -> bool:
        """Whether they hold none without heating or cooling, so that its balance is assumed."""
        return any(each.is_assumed for each in self.slopes)

    def kwh(self, celsius: Floats) -> Floats:
        """Return the kWh of days with these mean temperatures, at an equinox."""
        return sum(
            (each.kwh(celsius) for each in self.slopes), np.full(len(celsius), self.base_kwh)
        )


def degrees(side: Side, balance_c: float, celsius: Floats) -> Floats:
    """Return the heating or cooling degrees of days with these mean temperatures."""
    return np.maximum(balance_c - celsius if side == "heating" else celsius - balance_c, 0)


def response_of(house: House, use: Use) -> Response | None:
    """Return a house's response over all but its away days and event days.

    It is None where `fit` is, and for a net meter, on which sunshine would pass for weather.
    """
    if use.hides_generation:
        return None
    return fit(Daily.of(house, use), DaySelection().mask(house))


def fit(daily: Daily, chosen: Mask) -> Response | None:
    """Fit the chosen days, or return None if they are too few, or their weather too steady to tell.

    The best fit is found with every term. One that is not clear is dropped, until all are.
    Beside heating, darkness stays even so, as it is what keeps the lights out of that slope.
    """
    is_fitted = chosen & np.isfinite(daily.kwh + daily.celsius)
    if is_fitted.sum() < FEWEST_DAYS:
        return None
    known = Daily(*(each[is_fitted] for each in vars(daily).values()))
    sides, is_steady = list(BALANCES_C), _has_steady_summer(known)
    while True:
        balances, has_darkness = _best_terms(known, sides)
        if assumed := _assumed_balance(known, balances):
            balances, has_darkness = assumed, False
        design = np.column_stack([_design(known, balances.items()), known.darkness * has_darkness])
        weights, errors = _regression(design, known.kwh)
        slopes = tuple(
            Slope(side, at, weight, _Z_95 * error, is_steady and side == "cooling", bool(assumed))
            for (side, at), weight, error in zip(
                balances.items(), weights.tolist(), errors.tolist(), strict=False
            )
        )
        clarity = _clarity(known, slopes)
        if min(clarity, default=1) < 1:
            sides.remove(slopes[np.argmin(clarity)].side)
        elif has_darkness and "heating" not in balances and weights[-1] < CLEAR_T * errors[-1]:
            known = replace(known, darkness=np.zeros_like(known.darkness))
        else:
            break
    if not slopes and known.celsius.std() < SPELL_C:
        return None
    unexplained = ratio(float(np.var(known.kwh - design @ weights)), float(np.var(known.kwh)), 1)
    return Response(
        float(weights[-2]), float(weights[-1]), slopes, 1 - unexplained, daily, is_fitted
    )


def _best_terms(daily: Daily, sides: list[Side]) -> tuple[dict[Side, float], bool]:
    """Return the balance points of the least-squares fit, and whether it uses darkness.

    Every weight must be positive. Each candidate is solved from one table of cross products.
    """
    hinges = [
        (side, float(at))
        for side in sides
        for at in BALANCES_C[side]
        for beyond in [np.count_nonzero(degrees(side, at, daily.celsius))]
        if min(beyond, len(daily.kwh) - beyond) >= FEWEST_DAYS_A_SIDE
    ]
    columns = np.column_stack([*(degrees(*each, daily.celsius) for each in hinges), daily.darkness])
    columns -= columns.mean(axis=0)
    products, moments = columns.T @ columns, columns.T @ (daily.kwh - daily.kwh.mean())
    heating, cooling = (
        [(), *((at,) for at, each in enumerate(hinges) if each[0] == side)] for side in BALANCES_C
    )
    candidates = [
        cold + warm + dark
        for cold, warm, dark in product(heating, cooling, [(), (len(hinges),)])
        if not (cold and warm) or hinges[cold[0]][1] <= hinges[warm[0]][1]
    ]
    best, most = [], 0.0
    for size in sorted({len(each) for each in candidates} - {0}):
        sets = np.array([each for each in candidates if len(each) == size])
        # The small ridge keeps a set solvable if two of its columns are proportional.
        matrices = products[sets[:, :, None], sets[:, None, :]] + 1e-9 * np.eye(size)
        weights = np.linalg.solve(matrices, moments[sets][..., None])[..., 0]
        explained = np.where((weights > 0).all(axis=1), (weights * moments[sets]).sum(axis=1), 0)
        if explained.max() > most:
            best, most = sets[explained.argmax()].tolist(), explained.max()
    return dict(hinges[at] for at in best if at < len(hinges)), len(hinges) in best


def _assumed_balance(daily: Daily, fitted: dict[Side, float]) -> dict[Side, float]:
    """Return the balance point to take in place of a fitted one, if no days show the base.

    In one winter or one summer, the best fit puts it among the mildest days, whose heating or
    cooling then passes for base. So unless use clearly levels off there, it is the usual one, or
    the nearest to that which leaves a base of what is always on.
    """
    if len(fitted) != 1:
        return {}
    [(side, at)] = fitted.items()
    usual = USUAL_BALANCE_C[side]
    mild_days = np.count_nonzero(degrees(side, usual, daily.celsius) == 0)
    if mild_days >= FEWEST_DAYS_A_SIDE:
        return {}
    design = _design(daily, [(side, at), (side, usual)])
    (bend, slight, _), errors = _regression(design, daily.kwh)
    if bend > CLEAR_T * errors[0] and slight < max(errors[1], _SLIGHT_SHARE * (bend + slight)):
        return {}
    for balance in np.linspace(usual, at, round(abs(usual - at) / _STEP_C), endpoint=False):
        (_, base_kwh), _ = _regression(_design(daily, [(side, balance)]), daily.kwh)
        if base_kwh >= daily.floor_watts * HOURS / 1000:
            return {side: float(balance)}
    return {}


def _design(daily: Daily, balances: Iterable[tuple[Side, float]]) -> Floats:
    """Return a column of degrees for each balance point, and one for the base."""
    terms = [degrees(side, at, daily.celsius) for side, at in balances]
    return np.column_stack([*terms, np.ones(len(daily.kwh))])


def _clarity(daily: Daily, slopes: tuple[Slope, ...]) -> list[float]:
    """Return each slope's t-value over the one that it needs, or 0 if it is too small to matter.

    Much else follows the seasons, but only heating and cooling follow a cold or a hot spell. So a
    slope is tested again, with a base of its own for each block of neighbouring days.
    """
    added = [each.kwh(daily.celsius) for each in slopes]
    weights, errors = _regression(np.column_stack([*added, *_blocks(daily)]), daily.kwh)
    clarity = []
    for slope, kwh, weight, error in zip(slopes, added, weights, errors, strict=False):
        in_spells = ratio(weight, error, np.inf) / CLEAR_T
        in_season = ratio(slope.kwh_per_degree, slope.margin, np.inf) if slope.is_seasonal else 0
        matters = np.quantile(kwh, _EXTREME) >= LEAST_SHARE * daily.kwh.mean()
        clarity.append(max(in_spells, in_season) if matters else 0.0)
    return clarity


def _blocks(daily: Daily) -> list[Mask]:
    block = (daily.days - daily.days[0]) // NEIGHBOURING_DAYS
    return [block == each for each in np.unique(block)]


def _has_steady_summer(daily: Daily) -> bool:
    """Whether the warmest blocks of a year's record have no spells to test cooling by."""
    blocks = [daily.celsius[each] for each in _blocks(daily) if each.sum() >= FEWEST_DAYS_A_SIDE]
    warmest = sorted(blocks, key=np.mean)[-_SUMMER_BLOCKS:]
    return len(blocks) >= 3 * _SUMMER_BLOCKS and all(each.std() < SPELL_C for each in warmest)


def _regression(design: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Return least-squares weights and their standard errors.

    One day's residual resembles the next, so the errors are widened as for an AR(1) series.
    """
    inverse = np.linalg.pinv(design.T @ design, hermitian=True)
    weights = inverse @ design.T @ values
    residuals = values - design @ weights
    squares = float(residuals @ residuals)
    alike = np.clip(ratio(float(residuals[1:] @ residuals[:-1]), squares, 0), 0, 0.95)
    variance = squares / max(len(values) - design.shape[1], 1) * (1 + alike) / (1 - alike)
    return weights, np.sqrt(variance * np.diag(inverse).clip(0))
