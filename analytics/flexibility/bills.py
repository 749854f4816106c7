"""What a house pays: its metered energy on calendar days, at a tariff's prices.

Nothing stands in for a gap, so only metered minutes are billed. There is no standing charge, and
exports earn nothing.
"""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from ..describe.use import metered_watts
from ..model.arrays import Counts, Floats
from ..model.days import Days, DaySelection
from ..model.house import House
from ..model.meters import Meters, meters_of
from ..model.readings import sums_between
from ..model.spans import Times
from .impact import LoadImpact
from .load_history import MARGIN_DAYS, LoadHistory
from .plan import SLOT_MINUTES, SLOTS_A_DAY
from .tariffs import Tariff

LEAST_TOTAL_SHARE = 0.5  # of the time that appliances are metered, for the total to be billed


@dataclass(frozen=True, eq=False)
class Supply:
    """The energy that a house bought and sent out, as calendar days × 48 local half hours."""

    days: Days  # since 1970, with a margin of unknown ones at either end
    bought_kwh: Floats
    exported_kwh: Floats
    known_minutes: Counts
    is_whole_house: bool  # or else it is the sum of the appliances

    @classmethod
    def of(cls, history: LoadHistory) -> Supply:
        """Return the supply through the house's total, or with none the sum of its appliances."""
        house, edges, usage = history.house, history.slot_edges, history.house.usage
        is_whole = False
        if (meters := meters_of(house)).totals:
            bought, exported, known = _through_the_grid(house, meters, edges)
            rows = [usage.keys.index(key) for key in house.top_level_keys]
            metered = usage.known_minutes[rows].max(axis=0, initial=0).sum()
            is_whole = bool(known.sum() >= LEAST_TOTAL_SHARE * metered)
        if not is_whole:
            bought, exported, known = _of_the_loads(history)
        days = np.arange(len(known) // SLOTS_A_DAY) + house.usage.days.start - MARGIN_DAYS
        bought, exported, known = (x.reshape(-1, SLOTS_A_DAY) for x in (bought, exported, known))
        return cls(days, bought, exported, known, is_whole)

    def bought_more(self, impact: LoadImpact) -> Floats:
        """Return what a plan adds to the kWh bought, as its replay days × 48.

        Load that moves into a surplus of generation is free, and leaving one saves nothing.
        """
        if not self.exported_kwh.any():
            return impact.change_kwh
        midnights = (impact.days[:, None] - self.days[0]) * SLOTS_A_DAY
        slots = midnights + impact.slot_starts // SLOT_MINUTES
        net = self.bought_kwh.take(slots) - self.exported_kwh.take(slots)
        more = (net + impact.change_kwh).clip(min=0) - net.clip(min=0)
        return np.where(self.known_minutes.take(slots) > 0, more, impact.change_kwh)


def _of_the_loads(history: LoadHistory) -> tuple[Floats, Floats, Counts]:
    """As `_through_the_grid`, for the sum of the appliances. This reads all of their minutes."""
    slots, rows = np.arange(len(history.slot_edges) - 1), history.summed_rows
    kw, minutes = (table[rows] for table in history.half_hours(slots))
    bought = np.einsum("as,as->s", kw, minutes, dtype=np.float64) / 60
    return bought, np.zeros_like(bought), minutes.max(axis=0, initial=0)


def _through_the_grid(house: House, meters: Meters, edges: Times) -> tuple[Floats, Floats, Counts]:
    """Return the kWh bought, the kWh exported and the minutes known, between each two edges."""
    # A net total is without the generation already, and a total of use is not.
    made = {key: -sign for key, sign in meters.generation.items() if key not in meters.others}
    read = cache(partial(metered_watts, house, replace(meters, others=made)))
    net, known = sums_between(lambda *span: read(*span).copy(), edges)
    bought, _ = sums_between(lambda *span: read(*span).clip(min=0), edges)
    exported = bought - net
    # A meter of exports takes nothing off the imports: one hour can have both.
    for key in meters.others.keys() - meters.generation.keys():
        exported -= meters.others[key] * sums_between(partial(house.watts, key), edges)[0]
    return bought / 60_000, exported / 60_000, known


@dataclass(frozen=True)
class Bill:
    """The cost of some calendar days in three steps, in the tariff's currency."""

    days: Days  # those with a reading, since 1970
    hours: float  # metered on those days
    kwh: float
    exported_kwh: float
    flat: float  # as it was, at the flat price
    time_of_use: float  # as it was, at the time-of-use prices
    planned: float  # under the plan, at the time-of-use prices

    @property
    def tariff_saving(self) -> float:
        """What the time-of-use prices save with nothing moved. It is negative if they cost more."""
        return self.flat - self.time_of_use

    @property
    def shifting_saving(self) -> float:
        """What the plan saves on top of that."""
        return self.time_of_use - self.planned


@dataclass(frozen=True, eq=False)
class Billing:
    """A house's supply over the days of a bill, and the tariff that prices it."""

    supply: Supply
    tariff: Tariff
    billed: Days  # indices into `supply.days`
    is_southern: bool  # the hemisphere, for the tariff's seasons

    @classmethod
    def of(
        cls, history: LoadHistory, supply: Supply, tariff: Tariff, days: DaySelection
    ) -> Billing:
        """Return the billing of every day in a selection's dates and season.

        A tariff is paid on all days, so peak days or weekdays alone would misjudge it.
        """
        period = DaySelection(days.start, days.end, season=days.season, away=True, events=True)
        billed = np.flatnonzero(period.mask(history.house)) + MARGIN_DAYS
        is_metered = supply.known_minutes[billed].any(axis=1)
        return cls(supply, tariff, billed[is_metered], history.house.is_southern)

    def prices(self, impact: LoadImpact) -> Floats:
        """Return the time-of-use price per kWh, as a plan's replay days × 48."""
        return self.tariff.prices(impact.days[:, None], impact.slot_starts, self.is_southern)

    def savings(self, impact: LoadImpact) -> Floats:
        """Return the money that a plan saves on each of its replay days, at time-of-use prices."""
        costs = self.supply.bought_more(impact) * self.prices(impact)
        return 0 - costs.sum(axis=1).round(9)  # A shift between equal prices is exactly nothing.

    def bill(self, impact: LoadImpact) -> Bill:
        """Return the bill, with the plan carried out on its replay days."""
        supply, billed = self.supply, self.billed
        starts = SLOT_MINUTES * np.arange(SLOTS_A_DAY)
        prices = self.tariff.prices(supply.days[:, None], starts, self.is_southern)
        kwh = float(supply.bought_kwh[billed].sum())
        time_of_use = float((supply.bought_kwh * prices)[billed].sum())
        return Bill(
            days=supply.days[billed],
            hours=float(supply.known_minutes[billed].sum()) / 60,
            kwh=kwh,
            exported_kwh=float(supply.exported_kwh[billed].sum()),
            flat=kwh * self.tariff.flat,
            time_of_use=time_of_use,
            planned=time_of_use - float(self.savings(impact).sum()),
        )
