"""What a house remembers of how its files are read, so that later ones are read alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from ..errors import InputError
from ..ingest import Choices, Recording
from ..ingest.base.series import DAY
from ..ingest.base.zones import has_offsets, zone_with_offsets
from ..model import clock
from ..model.channels import Channel
from ..model.house import Appliance, House
from ..model.spelling import is_among
from .source_ids import is_same_id

# What was said of a house's first files holds for later ones, unless it is said otherwise.
# What is said of an append holds for it alone, but for what it says of single channels.
_LASTING = (
    "source_timezone",
    "unit",
    "day_first",
    "decimal_comma",
    "time_is_end",
    "change_only",
    "meters_are_houses",
)
_SELECTING = ("only", "leave_out")
_BY_CHANNEL = ("names", "mains")  # A channel remembers its own unit.
_WEEK = 7 * DAY


@dataclass(frozen=True)
class Conventions:
    """How one house's files are read. It is stored as JSON."""

    choices: Choices  # `timezone` is the house's first, in which times without a zone are read
    is_zone_chosen: bool  # by the analyst, and not suggested by the files or the browser
    # The offset from UTC at some of the times that gave one, both in milliseconds.
    offsets: Mapping[int, int] = field(default_factory=dict)
    removed: tuple[str, ...] = ()  # the source names of channels that the analyst removed
    source_id: str | None = None  # what the files call the house, such as a meter number


class Outline(Protocol):
    """A house, or as much of one as is known without its readings."""

    @property
    def timezone(self) -> str: ...
    @property
    def appliances(self) -> tuple[Appliance, ...]: ...


@dataclass(frozen=True)
class ZoneCheck:
    """What an append's times say of the house's time zone."""

    zone: str  # in which the house should now show its hours
    note: str | None = None  # for the import report
    conflict: str | None = None  # why the append would put one habit at two hours


def first_conventions(choices: Choices, recording: Recording) -> Conventions:
    """Return the conventions of a house that was read with these choices."""
    is_chosen = bool(choices.timezone or choices.source_timezone)
    lasting = replace(choices, timezone=recording.timezone, units={})
    return Conventions(lasting, is_chosen, _thinned(recording.offsets), (), recording.source_id)


def extended(conventions: Conventions, choices: Choices, recording: Recording) -> Conventions:
    """Return the conventions after an append that was read with `choices_for`'s answer."""
    by_channel = {name: getattr(choices, name) for name in _BY_CHANNEL}
    arrived = [each.name for channel in recording.channels for each in (channel, *channel.sources)]
    own, uploaded = conventions.source_id, recording.source_id
    return replace(
        conventions,
        choices=replace(conventions.choices, **by_channel),
        # Other tools join on it, so it keeps its first spelling.
        source_id=own if not uploaded or (own and is_same_id(own, uploaded)) else uploaded,
        offsets=_thinned({**conventions.offsets, **recording.offsets}),
        removed=tuple(each for each in conventions.removed if not is_among(arrived, each)),
    )


def choices_for(
    house: Outline, conventions: Conventions, given: Choices, is_complete: bool
) -> Choices:
    """Return the choices for an append: those given, and the house's own for the rest.

    `is_complete` says that `given` names all that is left out, even if that is nothing.
    """
    first = conventions.choices
    zone = clock.find_zone(given.timezone) if given.timezone else first.timezone
    if zone not in (first.timezone, house.timezone):
        raise InputError(
            f"This house shows its hours in {house.timezone}, and an append cannot change that. "
            + (
                _correct_first(zone or "")
                if not conventions.is_zone_chosen and wall_zones(house)
                else f"If these files' times are in {zone}, give it as their source time zone."
            )
        )
    selects = is_complete or given.only
    lasting: dict[str, Any] = {
        name: getattr(first, name)
        for name in (_LASTING if selects else _LASTING + _SELECTING)
        if getattr(given, name) in (None, ())
    }
    lasting |= {name: {**getattr(first, name), **getattr(given, name)} for name in _BY_CHANNEL}
    # Times that carry no zone are read as the first were, also once hours are shown in another.
    choices = replace(given, timezone=first.timezone, **lasting)
    if not (known_zone(house, conventions) or given.timezone):
        choices = replace(choices, timezone=None, own_timezone="UTC")
    removed = () if selects else conventions.removed
    return replace(choices, leave_out=(*choices.leave_out, *removed))


def wall_zones(house: Outline) -> list[str]:
    """Return the zones in which the house's times were read, where they carried none."""
    return sorted(filter(None, _read_in(each.channel for each in house.appliances)))


def dropped_zones(before: Outline, after: Outline) -> set[str]:
    """Return the zones in which a house's times were read, and which it no longer uses at all."""
    return set(wall_zones(before)) - {*wall_zones(after), after.timezone}


def known_zone(house: Outline, conventions: Conventions) -> str | None:
    """Return the house's zone, or None if "UTC" only stands for the hours that its files wrote.

    Times with an offset cannot be lined up with those of such a house.
    """
    return _known_zone(house.timezone, (each.channel for each in house.appliances), conventions)


def first_zone(choices: Choices, recording: Recording) -> str | None:
    """Return the `known_zone` of a new house that was read with these choices."""
    conventions = first_conventions(choices, recording)
    return _known_zone(recording.timezone, recording.channels, conventions)


def _known_zone(zone: str, channels: Iterable[Channel], conventions: Conventions) -> str | None:
    is_unknown = zone == "UTC" and not conventions.is_zone_chosen and zone in _read_in(channels)
    return None if is_unknown else zone


def _read_in(channels: Iterable[Channel]) -> set[str | None]:
    """Return the zones in which their times were read, with None for times that had their own."""
    return {origin.wall_zone for each in channels for origin in each.origins}


def check_zone(house: House, conventions: Conventions, recording: Recording) -> ZoneCheck:
    """Return what an append's times say of the house's zone, beside those that it has."""
    zone = house.timezone
    is_guessed = not conventions.is_zone_chosen and zone in wall_zones(house)
    read_in = _read_in(recording.channels)
    if is_guessed and (other := next(iter(read_in - {zone, None}), None)):
        return ZoneCheck(zone, conflict=_two_clocks(zone, f"are read as {other}", other))

    offsets = {**conventions.offsets, **recording.offsets}
    local = {time: offset for time, offset in offsets.items() if offset}  # UTC is nobody's clock.
    if not local and None in read_in and not known_zone(house, conventions):
        return ZoneCheck(zone, conflict=_two_clocks(zone, "are truly in UTC", None))
    if not recording.offsets or not local or has_offsets(zone, offsets):
        return ZoneCheck(zone)
    own = conventions.choices.own_timezone
    fitting = zone_with_offsets(offsets, own)
    if fitting is None and has_offsets(zone, local):
        return ZoneCheck(zone)
    fitting = fitting or zone_with_offsets(local, own)
    differ = f"carry offsets that do not fit {zone}"
    if conventions.is_zone_chosen:
        hint = f" They fit {fitting}." if fitting else ""
        return ZoneCheck(zone, f"The times {differ}. Hours are still shown in {zone}.{hint}")
    if is_guessed:
        return ZoneCheck(zone, conflict=_two_clocks(zone, differ, fitting))
    if fitting is None:
        why = f"These times {differ}, and no zone fits both them and the house's earlier ones."
        return ZoneCheck(zone, conflict=why)
    return ZoneCheck(fitting, f"The times {differ}, so hours are now shown in {fitting}.")


def _two_clocks(zone: str, how: str, likely: str | None) -> str:
    return (
        f"The house's times carried no zone and were read as {zone}, but these {how}, so one "
        f"habit would show at two hours. {_correct_first(likely or 'another zone')}"
    )


def _correct_first(zone: str) -> str:
    return (
        f"If its earlier files were in {zone} too, correct their zone first, on the Data page or "
        "with `coload correct --source-timezone`."
    )


def _thinned(offsets: Mapping[int, int]) -> dict[int, int]:
    """Keep a year's worth: the first time with each offset in each week of the year."""
    kept: dict[tuple[int, int], int] = {}
    for time, offset in sorted(offsets.items()):
        kept.setdefault((time % (365 * DAY) // _WEEK, offset), time)
    return {time: offset for (_, offset), time in kept.items()}
