"""Load shapes: power at each clock hour over some days, for a house and for what makes it up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Floats, Mask, ratio
from ..model.days import DaySelection
from ..model.house import House
from .energy import AverageDay, average_day, counted_once
from .response import Side
from .use import Use

RANGE = (0.1, 0.9)  # the quantiles over days

# What tables call the parts of a house's use that have no meter
UNMETERED = "(unmetered)"
BASE = "(estimated base)"
ESTIMATED: dict[Side, str] = {"heating": "(estimated heating)", "cooling": "(estimated cooling)"}
NET = "(net)"


@dataclass(frozen=True, eq=False)
class Band:
    """A mean over days, with the 10th and 90th percentiles, at each clock hour. NaN is unknown."""

    mean: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, table: Floats, mean: Floats | None = None) -> Band:
        """Summarise each column of a table with a row for each day. A given `mean` is kept."""
        known = np.isfinite(table).sum(axis=0)
        if mean is None:
            mean = ratio(np.nansum(table, axis=0), known)
        # NaN sorts last. This is np.nanquantile, which would loop over the columns in Python.
        ordered = np.sort(np.vstack([table, np.full(len(known), np.nan)]), axis=0)
        at = np.outer(RANGE, (known - 1).clip(0))
        below, above = (
            np.take_along_axis(ordered, end(at).astype(int), axis=0) for end in (np.floor, np.ceil)
        )
        return cls(np.where(known > 0, mean, np.nan), *(below + at % 1 * (above - below)))


@dataclass(frozen=True, eq=False)
class LoadShape:
    """A house's watts at each clock hour. The means of `loads` and `rest` add up to the use's."""

    use: Band
    loads: dict[tuple[str, ...], Band]  # by the keys in each group, with a part counted once
    rest: dict[str, Band]  # UNMETERED, or for a lone total BASE and the ESTIMATED ones
    net: Band | None  # what came from the grid, where the use is that plus generation


def load_shape(
    house: House,
    use: Use,
    days: DaySelection,
    groups: Sequence[tuple[str, ...]] | None = None,
    estimated: Mapping[Side, Floats] | None = None,
) -> LoadShape:
    """Return the load shape of the selected days.

    `groups` are the keys of loads that are told as one. By default each load stands alone, largest
    first. `estimated` is from `estimated_load`, and splits a total that has no loads beside it.
    """
    chosen, day = days.mask(house), average_day(house, days)
    loads = _Loads.of(house, chosen, day)
    groups = [(key,) for key in loads.rows] if groups is None else groups
    bands = {keys: Band.of(*loads.summed(keys)) for keys in groups}
    if not use.meters.totals:
        return LoadShape(_sum_of_loads(house, use, chosen, day), bands, {}, None)
    watts, net = use.watts[chosen], net_watts(house, use)
    whole, rest = Band.of(watts), {}
    if loads.rows:
        metered, metered_mean = loads.summed(tuple(loads.rows))
        rest[UNMETERED] = Band.of(watts - metered, whole.mean - metered_mean)
    elif estimated:
        parts = {ESTIMATED[side]: table[chosen] for side, table in estimated.items()}
        rest = {name: Band.of(table) for name, table in parts.items()}
        others = np.nansum([each.mean for each in rest.values()], axis=0)
        rest = {BASE: Band.of(watts - sum(parts.values()), whole.mean - others)} | rest
    return LoadShape(whole, bands, rest, None if net is None else Band.of(net[chosen]))


def use_shape(house: House, use: Use, days: DaySelection) -> Band:
    """Return the shape of a house's use on the selected days."""
    chosen = days.mask(house)
    if use.meters.totals:
        return Band.of(use.watts[chosen])
    return _sum_of_loads(house, use, chosen, average_day(house, days))


def _sum_of_loads(house: House, use: Use, chosen: Mask, day: AverageDay) -> Band:
    gaps = np.einsum("ldh,lh->dh", _gaps(house, day.keys, chosen), day.watts)
    return Band.of(use.watts[chosen] + gaps, day.watts.sum(axis=0))


def net_watts(house: House, use: Use) -> Floats | None:
    """Return days × 24 watts from the grid, less exports, if the house meters its generation."""
    meters = use.meters
    made = [sign * house.usage.mean_watts(key) for key, sign in meters.generation.items()]
    if meters.is_net or meters.is_dark.all() or not made:
        return None
    return np.asarray(use.watts - np.where(meters.is_sunny, made, np.nan_to_num(made)).sum(axis=0))


def _gaps(house: House, keys: tuple[str, ...], chosen: Mask) -> Mask:
    """Return the hours, as loads × chosen days × 24, that neither a load nor its containers saw.

    In a sum they take the load's mean, as 0 W would pull the range down.
    """
    usage = house.usage
    missing = ~usage.observed.compress(chosen, axis=1)
    gaps = missing[[usage.keys.index(key) for key in keys]]
    for row, key in zip(gaps, keys, strict=True):
        for container in house.containers(key):
            row &= missing[usage.keys.index(container)]
    return gaps


@dataclass(frozen=True, eq=False)
class _Loads:
    """The loads that give watts, on the selected days, with a part counted once."""

    rows: dict[str, int]  # by key, largest first
    means: Floats  # loads × 24
    watts: NDArray[np.floating]  # loads × days × 24
    observed: Mask

    @classmethod
    def of(cls, house: House, chosen: Mask, day: AverageDay) -> _Loads:
        usage = house.usage
        energy_wh, minutes, observed = (
            table.compress(chosen, axis=1)
            for table in (usage.energy_wh, usage.known_minutes, usage.observed)
        )
        rows = [usage.keys.index(key) for key in day.keys]
        own = counted_once(house, energy_wh * observed * 60 / minutes.clip(1))[rows]
        np.copyto(own, day.watts[:, None], where=_gaps(house, day.keys, chosen))
        return cls({key: at for at, key in enumerate(day.keys)}, day.watts, own, observed[rows])

    def summed(self, keys: tuple[str, ...]) -> tuple[Floats, Floats]:
        """Return some loads' days × 24 watts, NaN where none is observed, and their 24 means."""
        rows = [self.rows[key] for key in keys]
        watts = self.watts[rows].sum(axis=0, dtype=np.float64)
        return np.where(self.observed[rows].any(axis=0), watts, np.nan), self.means[rows].sum(
            axis=0
        )
