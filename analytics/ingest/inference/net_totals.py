"""When a total that goes below zero is net of generation, and not just faulty."""

from typing import NamedTuple

import numpy as np

from ..base.series import Values

_EXPORT_WATTS, _IMPORT_WATTS = -100, 20  # Between these, a clamp may be idle.
_NET_READINGS, _NET_SHARE = 3, 0.01  # Fewer negative readings than either are faults.


class Flows(NamedTuple):
    """The signs of a net meter. A clamp that is refitted changes its sign only once."""

    exports: int = 0  # readings that are clearly negative
    reversals: int = 0  # times that they went from positive to negative and back

    def with_readings(self, watts: Values) -> Flows:
        """Return the counts with those of some more readings, which are in order."""
        is_export = watts[(watts < _EXPORT_WATTS) | (watts > _IMPORT_WATTS)] < 0
        reversals = int(np.count_nonzero(np.diff(is_export))) // 2
        return Flows(self.exports + int(is_export.sum()), self.reversals + reversals)

    def are_net(self, readings: int) -> bool:
        """Return whether they show a net meter, out of so many readings in all."""
        return bool(self.reversals) and self.exports >= max(_NET_READINGS, _NET_SHARE * readings)
