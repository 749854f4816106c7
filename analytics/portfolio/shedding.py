"""What one house sheds on given days: by its metered appliances, or as estimated from its total."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..describe.response import Side
from ..describe.shape import ESTIMATED
from ..flexibility.hourly import HourlyReplay
from ..flexibility.plan import EventWindow, Strategy
from ..flexibility.strategy import apply_strategy
from ..model.arrays import Floats
from ..model.clock import HOURS
from ..model.days import Days
from ..model.house import House

OTHER = "other"  # the end use of a load that moves, but has no type
# An estimate's highest hours hold other loads too, so full power is the level that it passes in
# this share of a year's hours. A shorter record has as many such hours, down to one season.
FULL_POWER_SHARE = 0.005
YEAR_DAYS, SEASON_DAYS = 365, 91
_NOISE = 1e-6  # kW


@dataclass(frozen=True, eq=False)
class Shedding:
    """A house's reduction in kW, as days × 24 clock hours. It is negative where load returns."""

    days: Days  # on which the window opens, in order
    end_uses: dict[str, Floats]  # only those that shed anything

    @classmethod
    def metered(cls, house: House, replay: HourlyReplay) -> Shedding:
        """Add up a replay's appliances by their end use."""
        end_uses: dict[str, Floats] = {}
        for key, kw in zip(replay.keys, replay.reduction_kw, strict=True):
            end_use = house[key].end_use
            name = (end_use and end_use.rule_type) or OTHER
            end_uses[name] = end_uses.get(name, 0) + kw
        return cls(replay.days, end_uses).on(replay.days)

    @classmethod
    def estimated(
        cls,
        house: House,
        watts: Mapping[Side, Floats],
        days: Days,
        window: EventWindow,
        strategy: Strategy,
    ) -> Shedding:
        """Apply a strategy to `estimated_load`, on those of the days for which it is known."""
        opens, end_uses = window.start // 60, {}
        hours = (days[:, None] - house.usage.days.start) * HOURS + opens + np.arange(HOURS)
        is_known = np.ones(len(days), np.bool_)
        for side, table in watts.items():
            # Hours before the window's are the next day's, into which the snapback may run.
            kw = np.roll(np.append(table, np.full(HOURS, np.nan))[hours], opens, axis=1) / 1000
            is_known &= np.isfinite(kw[:, window.hours]).all(axis=1)
            end_uses[ESTIMATED[side]] = apply_strategy(kw, _full_kw(table), window, strategy)
        return cls(days, end_uses).on(days[is_known])

    @property
    def kw(self) -> Floats:
        """The whole house's reduction."""
        return sum(self.end_uses.values(), np.zeros((len(self.days), HOURS)))

    def on(self, days: Days) -> Shedding:
        """Return the reductions on those of its days that are among these."""
        rows = np.isin(self.days, days)
        kept = {name: kw[rows] for name, kw in self.end_uses.items() if (kw[rows] > _NOISE).any()}
        return Shedding(self.days[rows], kept)


def _full_kw(watts: Floats) -> float:
    days = np.clip(np.isfinite(watts).any(axis=1).sum(), SEASON_DAYS, YEAR_DAYS)
    return float(np.nanquantile(watts, 1 - FULL_POWER_SHARE * YEAR_DAYS / days)) / 1000
