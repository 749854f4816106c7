"""Each appliance's utility by hour (the associations paper, §3.2), and its daily rhythm."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..model.arrays import Counts, Floats, ratio
from ..model.clock import HOURS
from ..model.days import DaySelection, load_rows
from ..model.house import House
from . import measures


@dataclass(frozen=True, eq=False)
class Utilities:
    """Tables of 24 hours × appliances, where no other shape is given."""

    keys: tuple[str, ...]
    days: Counts  # n, for each hour: the selected days on which any appliance was observed
    observed: Counts  # the days on which each appliance itself was observed
    iu: Counts  # internal utility: the days on

    @property
    def eu(self) -> Floats:
        """External utility (Eq. 2)."""
        return measures.external_utility(self.iu, self.days[:, None])

    @property
    def u(self) -> Floats:
        """Utility (Eq. 3)."""
        return measures.utility(self.iu, self.eu)

    @property
    def twu(self) -> Floats:
        """Transaction-weighted utility (Eq. 4), with one value for each hour."""
        return measures.transaction_weighted_utility(self.iu, self.eu)

    @property
    def ftu(self) -> Floats:
        """Each appliance's support (Eq. 6)."""
        return measures.ftu(self.iu, self.iu.max(axis=1, keepdims=True, initial=0))

    @property
    def share_on(self) -> Floats:
        """The share of its own observed days on which an appliance was on, or NaN with none."""
        return ratio(self.iu, self.observed)

    def always_on(self, keys: Collection[str]) -> Utilities:
        """Return the same with these appliances on whenever they were observed."""
        return replace(self, iu=np.where([k in keys for k in self.keys], self.observed, self.iu))


def utilities(house: House, days: DaySelection) -> Utilities:
    """Return the utilities of a house's appliances over the selected days."""
    rows, selected = load_rows(house), days.mask(house)
    on = house.usage.on[rows].compress(selected, axis=1)
    observed = house.usage.observed[rows].compress(selected, axis=1)
    return Utilities(
        keys=tuple(each.key for each in house.loads),
        days=observed.any(axis=0).sum(axis=0),
        observed=observed.sum(axis=1, dtype=np.int32).T,
        iu=measures.internal_utility(on),
    )


def utility_table(found: Utilities, names: Mapping[str, str]) -> pd.DataFrame:
    """Return a row for each appliance and hour. `names` gives each key's name."""
    columns = {
        "appliance": np.array([names[key] for key in found.keys], object),
        "hour": np.arange(HOURS)[:, None],
        "days": found.days[:, None],
        "days_observed": found.observed,
        "iu": found.iu,
        "eu": found.eu,
        "u": found.u,
        "twu": found.twu[:, None],
        "ftu": found.ftu,
    }
    return pd.DataFrame(
        {name: np.broadcast_to(each, found.iu.shape).T.ravel() for name, each in columns.items()}
    )
