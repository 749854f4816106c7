"""What goes into an import and what comes out.

All but `Source` and `Recording` are stored as JSON, so their field names must stay.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Literal

from ...errors import InputError
from ...model.blocks import Blocks
from ...model.channels import Channel, Kind, RawReadings
from .faults import Fault

PlainUnit = Literal["W", "kW", "Wh", "kWh"]
Unit = Literal["W", "kW", "Wh", "kWh", "Wh counter", "kWh counter", "state", "°C", "°F"]
"""Wh and kWh are energy per row. A counter is a running total, and a state is on or off."""
DEGREES = ("°C", "°F")


@dataclass(frozen=True)
class Source:
    """One uploaded file, archive or folder."""

    path: Path  # a file or a folder
    name: str  # what the user calls it


@dataclass(frozen=True)
class Choices:
    """An analyst's corrections to how files are read.

    A field that is None or empty is inferred from the files. A channel is named by its `source` or
    its `name`, as a Survey lists them.
    """

    timezone: str | None = None  # whose hours are shown; also the zone of times that carry none
    source_timezone: str | None = None  # the zone of times that carry none, if different
    # The analyst's, for files that suggest none. With None, files that need one are asked about.
    own_timezone: str | None = "UTC"
    unit: PlainUnit | None = None  # where the file does not say
    only: tuple[str, ...] = ()  # mains are kept too, as they reveal outages
    leave_out: tuple[str, ...] = ()
    houses: tuple[str, ...] = ()
    time_column: str | None = None
    name_column: str | None = None  # the column of a long table that names the appliance
    house_column: str | None = None
    meters_are_houses: bool | None = None  # each meter in a table is a house, not an appliance
    year: int | None = None  # of the first row, where dates have none
    day_first: bool | None = None
    decimal_comma: bool | None = None
    time_is_end: bool | None = None  # a row's time ends its interval instead of starting it
    change_only: bool | None = None  # a value holds until the next row, however long
    units: Mapping[str, Unit] = field(default_factory=dict)  # also brings back an ignored column
    names: Mapping[str, str] = field(default_factory=dict)  # channels of one new name are summed
    mains: Mapping[str, bool] = field(default_factory=dict)  # whether each is anything but a load
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    largest_is_total: bool | None = None  # where the readings leave that in doubt
    weather_unit: Literal["C", "F"] | None = None  # of a file of weather


@dataclass(frozen=True)
class Option:
    """One answer to a Question: the value for `Choices`, and the words to show for it."""

    value: bool | int | str
    label: str


@dataclass(frozen=True)
class Question:
    """Something that the files cannot settle and that changes the result."""

    field: str  # the Choices field that answers it
    text: str
    options: tuple[Option, ...]


class OpenQuestion(InputError):
    """Raised by `read` when it cannot go on until `question` is answered."""

    def __init__(self, question: Question) -> None:
        answers = " or ".join(option.label for option in question.options)
        super().__init__(f"{question.text} Choose {answers}.")
        self.question = question


@dataclass(frozen=True)
class SurveyedChannel:
    """How one series in the files would be read."""

    source: str  # as the file has it, less any unit
    name: str  # after Choices.names
    unit: Unit
    step_seconds: float  # the usual time between rows
    is_mains: bool
    change_only: bool
    included: bool  # False if Choices.only or Choices.leave_out drops it
    preview: tuple[float | None, ...]  # watts, or the share on, in equal steps
    kind: Kind = Kind.LOAD


@dataclass(frozen=True)
class SurveyedHouse:
    """One house in the files, with its channels and the time that they cover."""

    name: str
    channels: tuple[SurveyedChannel, ...]
    start: int  # minutes since 1970 in UTC, as is the end
    end: int
    merges: tuple[tuple[str, ...], ...] = ()  # sources that look like halves of one appliance
    ignored: Mapping[str, str] = field(default_factory=dict)  # source: why it is not read


@dataclass(frozen=True)
class Survey:
    """A preview of an import. While a question is open, the rest assumes its first option."""

    format: str
    timezone: str
    houses: tuple[SurveyedHouse, ...]
    is_sample: bool  # only parts were read, so there may be more time, channels and houses
    time_columns: tuple[str, ...] = ()  # the one in use comes first
    columns: tuple[str, ...] = ()  # all of a table's headings
    assumptions: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()


@dataclass(frozen=True)
class Skipped:
    """The rows of one file that were skipped for one reason."""

    file: str
    reason: str
    rows: int
    lines: tuple[int, ...]  # the numbers of the first few, counted from 1


@dataclass(frozen=True)
class ChannelReport:
    """How much of one channel was read, and what was wrong with its readings."""

    name: str
    unit: Unit
    readings: int
    repeated: int  # readings at a time that already had one
    known_minutes: int
    gaps: int  # silences of over two minutes, between the first reading and the last
    gap_minutes: int
    frozen: int  # stretches of six hours or more at one value other than 0
    frozen_minutes: int
    resets: int  # of a counter
    implausible: int  # readings that were dropped, for any cause
    source_kwh: float | None  # summed from the readings themselves; None for states
    grid_kwh: float | None  # summed from the stored minutes
    faults: Mapping[Fault, int] = field(default_factory=dict)  # readings dropped or changed


@dataclass(frozen=True)
class Replacement:
    """The stored readings of one channel with which an append disagrees."""

    name: str
    first_day: date
    last_day: date
    minutes: int
    kwh_before: float | None  # in those minutes; None for states and temperatures
    kwh_after: float | None

    @property
    def summary(self) -> str:
        """Such as "90 minutes of 'tv' on 2024-01-05 (0.15 kWh before, 0.18 after)"."""
        first, last = self.first_day, self.last_day
        when = f"on {first}" if first == last else f"from {first} to {last}"
        said = f"{self.minutes:,} minute{'s' * (self.minutes != 1)} of '{self.name}' {when}"
        if self.kwh_before is None:
            return said
        return f"{said} ({self.kwh_before:,.2f} kWh before, {self.kwh_after:,.2f} after)"


@dataclass(frozen=True)
class Report:
    """What an import read, skipped and assumed for one house.

    Where one table holds many houses, the counts of rows are those of the whole table.
    """

    files: int
    rows_read: int
    rows_skipped: int
    rows_repeated: int
    skipped: tuple[Skipped, ...]
    channels: tuple[ChannelReport, ...]
    assumptions: tuple[str, ...]
    replaced: tuple[Replacement, ...] = ()  # by an append
    faults: tuple[str, ...] = ()  # a sentence for each cause of dropped or changed readings

    @property
    def readings_dropped(self) -> int:
        """The readings that were dropped, on all channels."""
        return sum(each.implausible for each in self.channels)


@dataclass(frozen=True)
class Recording:
    """One house as read from the files: its channels, their readings and the import report."""

    name: str
    format: str
    timezone: str
    channels: tuple[Channel, ...]
    blocks: Blocks  # by (channel name, month)
    report: Report
    source_id: str | None = None  # the house's id in the files, such as a dataid or a meter number
    # The offset from UTC at some of the times that gave one, both in milliseconds.
    offsets: Mapping[int, int] = field(default_factory=dict)
    # By channel, a counter's or a change log's readings that end among stored ones whose raw
    # neighbours are forgotten. A log's come with the watts that hold after them.
    loose_ends: Mapping[str, RawReadings] = field(default_factory=dict)

    def with_notes(self, notes: Iterable[str]) -> Recording:
        """Return it with these sentences added to its report's assumptions."""
        said = (*self.report.assumptions, *notes)
        return replace(self, report=replace(self.report, assumptions=said))
