"""A series with all that was settled about how to read it."""

from dataclasses import dataclass

from ...model.arrays import Floats
from ...model.channels import Channel, Kind
from ...model.spans import Span
from ..base import limits
from ..base.api import Unit
from ..base.series import RawSeries


def to_watts(unit: str, row_seconds: Floats | float) -> Floats | float:
    """Return the factor from a file's numbers to watts, or for a counter to watt-hours."""
    scale = 1000 if unit.startswith("k") else 1
    return scale * 3600 / row_seconds if unit.endswith("Wh") else scale


@dataclass(frozen=True)
class Sensor:
    """A series whose unit, step and kind are settled. A channel is one, or the sum of several."""

    series: RawSeries
    name: str  # of the channel that it goes into
    unit: Unit
    row_seconds: float  # the usual time between rows
    change_only: bool
    kind: Kind
    stored: Channel | None  # on an append, how the house read this series earlier
    time_is_end: bool = False
    is_unit_open: bool = False  # It has shown nothing but zeros, which fit any unit.
    is_unit_chosen: bool = False  # by the analyst, now or for an earlier upload
    is_summed: bool = False  # with other sources, into one channel
    logged: tuple[Span, ...] = ()  # as in a Channel, with this upload's rows too
    switch: RawSeries | None = None  # the plug's on and off, if this is its power
    # Generation is stored as positive (1) and exports as negative (-1), whatever the file's sign.
    direction: int = 0
    is_kind_open: bool = False  # Nobody gave its kind, so readings beyond the sample may change it.

    @property
    def is_mains(self) -> bool:
        """Whether it is a total or generation."""
        return self.kind not in (Kind.LOAD, Kind.TEMPERATURE)

    @property
    def step(self) -> int:
        """The whole minutes that each row covers, from 1 to 60."""
        # Power rounds up only from just below a whole minute, so as not to cover the next row.
        minutes = int(self.row_seconds / 60 + (0.5 if self.unit.endswith("Wh") else 0.2))
        return 1 if self.change_only else max(1, min(60, minutes))

    @property
    def is_counter(self) -> bool:
        """Whether the values are a running total of energy."""
        return self.unit.endswith("counter")

    @property
    def tail_ms(self) -> int:
        """The milliseconds of readings that the next append must be able to grid again.

        A counter's next rise reaches back, and a sum needs each of its sources over all that time.
        """
        return limits.LONGEST_RISE_SECONDS * 1000 * self.is_summed

    @property
    def scale(self) -> float:
        """The factor from the file's values to watts, or for a counter to watt-hours."""
        return float(to_watts(self.unit, self.row_seconds))
