"""What an analyst can set, and the limits past which a job is refused before it starts."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from math import isfinite
from typing import Literal

from ..errors import InputError
from ..model.house import House
from .steps import Steps

Certainty = Literal["avg", "wavg"]

GROUP_SIZE = 7  # appliances that one SPMM sees, with its target: the prediction paper's most
# The limits bound a job's time and memory.
MAX_M = 60
MAX_K = 10
MAX_SEQUENCES = 25_000  # that one model might have to count
MAX_WORK = 2 * 10**13  # appliances × steps × m × sequences; 52 appliances × 4.3 years is 1.6e12
MAX_READINGS = 300_000_000  # appliances × steps: the forecaster holds 6 bytes for each
MAX_BANDS = 40


@dataclass(frozen=True)
class SpmmSettings:
    """The SPMM's parameters, with the names and defaults of the prediction paper (§3.2.1)."""

    m: int = 5  # steps in the window, and in the horizon
    k: int = 5  # the longest sequence, with the predicted appliance at its end
    r: float = 0.2  # a sequence is kept when its support is above this
    certainty: Certainty = "wavg"
    split: date | None = None  # local midnight; by default, 60% of the way through the record
    bands: tuple[tuple[str, tuple[float, ...]], ...] = ()  # (key, rising watts)

    @property
    def longest(self) -> int:
        """The greatest length of a sequence s, so that s + d fits both the window and k."""
        return min(self.k, self.m) - 1

    def check(self, house: House) -> None:
        """Raise InputError if a setting is out of range, or the job is too large on this house."""
        _check_range("m", self.m, 1, MAX_M)
        _check_range("k", self.k, 2, MAX_K)
        if not 0 <= self.r < 1:
            raise InputError(f"r must be at least 0 and below 1, not {self.r}.")
        if self.certainty not in ("avg", "wavg"):
            raise InputError(f"Certainty must be avg or wavg, not '{self.certainty}'.")
        for key, bands in self.bands:
            _check_bands(house, key, bands)
        _check_size(house, self.split)
        if (sequences := self._sequences(house)) > MAX_SEQUENCES:
            raise InputError(
                f"With k = {self.k}, each model could hold {sequences:,} sequences, and the limit "
                f"is {MAX_SEQUENCES:,}. Lower k."
            )
        _check_work(self.work(house), "Lower m or k.")

    def work(self, house: House) -> int:
        """Return an upper bound on the cost of counting: appliances × steps × m × sequences."""
        return len(house.loads) * Steps.of(house).count * self.m * self._sequences(house)

    def _sequences(self, house: House) -> int:
        size = min(len(house.loads), GROUP_SIZE)
        return sum(size**length for length in range(1, self.longest + 1))


@dataclass(frozen=True)
class SweepSettings:
    """The values of r, m and k to try. One varies at a time, and the rest stay as in `base`."""

    base: SpmmSettings = SpmmSettings()
    r: tuple[float, ...] = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
    m: tuple[int, ...] = (2, 3, 5, 10, 15)
    k: tuple[int, ...] = (2, 3, 4, 5, 6)

    @classmethod
    def around(cls, base: SpmmSettings, house: House) -> SweepSettings:
        """Return the default sweep with the values of `base` added.

        The largest values of k, and then of m, are dropped until it is within the house's limits.
        """
        r, m, k = (sorted({*getattr(cls, name), getattr(base, name)}) for name in "rmk")
        while True:
            settings = cls(replace(base, bands=()), tuple(r), tuple(m), tuple(k))
            try:
                settings.check(house)
            except InputError:
                if k[-1] > base.k or m[-1] > base.m:
                    (k if k[-1] > base.k else m).pop()
                    continue
            return settings

    @property
    def points(self) -> tuple[tuple[str, SpmmSettings], ...]:
        """For each point of the sweep, the name of the parameter that varies and its settings."""
        values = ((name, each) for name in "rmk" for each in sorted(set(getattr(self, name))))
        return tuple((name, replace(self.base, **{name: each})) for name, each in values)

    def check(self, house: House) -> None:
        """Raise InputError if a setting is out of range, or the job is too large on this house."""
        for settings in (self.base, *(each for _, each in self.points)):
            settings.check(house)
        counted = {replace(each, r=0) for _, each in self.points}  # r only prunes the counts
        _check_work(sum(each.work(house) for each in counted), "Try fewer or lower m and k.")


@dataclass(frozen=True)
class ForecastSettings:
    """What the forecaster is trained to predict, and where its test part begins."""

    split: date | None = None  # as in SpmmSettings
    m: int = 5  # the main horizon in steps: with the SPMM's m, both are scored on the same steps
    minutes: tuple[int, ...] = (5, 15, 60)  # the horizons for the state task
    mains_assisted: bool = True  # also score a failed sensor with the mains as an input

    def horizons(self, step: int) -> tuple[int, ...]:
        """Return the horizons in steps of `step` minutes, rounded up: m, then the rest, rising."""
        return (self.m, *sorted({-(-each // step) for each in self.minutes} - {self.m}))

    def check(self, house: House) -> None:
        """Raise InputError if a setting is out of range, or the job is too large on this house."""
        _check_range("m", self.m, 1, MAX_M)
        _check_size(house, self.split)


def _check_range(name: str, value: int, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        raise InputError(f"{name} must be from {lowest} to {highest}, not {value}.")


def _check_size(house: House, split: date | None) -> None:
    readings = len(house.appliances) * Steps.of(house, split).count
    if readings > MAX_READINGS:
        raise InputError(
            f"This house has {readings:,} appliance-steps, and the limit for prediction is "
            f"{MAX_READINGS:,}. Import fewer appliances or a shorter period."
        )


def _check_work(work: int, fix: str) -> None:
    if work > MAX_WORK:
        raise InputError(
            f"These settings would take too long on this house: appliances × steps × m × sequences "
            f"comes to {work / 1e12:,.1f} trillion, and the limit is {MAX_WORK // 10**12}. {fix}"
        )


def _check_bands(house: House, key: str, bands: tuple[float, ...]) -> None:
    if not any(each.key == key for each in house.loads_with_power):
        raise InputError(f"Bands were given for '{key}', which is not an appliance with power.")
    name = house[key].name
    _check_range(f"The number of bands for '{name}'", len(bands), 1, MAX_BANDS)
    if not all(map(isfinite, bands)) or any(low >= high for low, high in pairwise(bands)):
        raise InputError(f"The bands for '{name}' must be watts in rising order, as in 0, 5, 30.")
