"""Putting right how a house's files were read: a wrong unit, a wrong zone, a stray channel."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from ..errors import InputError
from ..ingest import PlainUnit
from ..model import clock
from ..model.blocks import Blocks
from ..model.house import Appliance, House
from ..model.origins import Origin
from ..model.spelling import listed
from ..progress import Progress, silent
from .conventions import Conventions, wall_zones
from .rebuilding import rebuilt
from .rereading import Record, change_unit, change_zone


@dataclass(frozen=True)
class Corrections:
    """What an analyst says that the files really held. Channels are named by key."""

    removed: tuple[str, ...] = ()
    units: Mapping[str, PlainUnit] = field(default_factory=dict)
    source_timezone: str | None = None  # of the times that carried no zone
    # The first and last day, as the files write them, to which the units and the zone apply.
    start: date | None = None
    end: date | None = None


@dataclass(frozen=True)
class Corrected:
    """A house after corrections."""

    house: House
    conventions: Conventions
    changed: tuple[tuple[str, int], ...]  # the blocks that were written anew


def check_corrections(house: House, corrections: Corrections) -> None:
    """Raise InputError if the corrections do not apply to this house, or are ambiguous."""
    if unknown := {*corrections.removed, *corrections.units} - set(house.usage.keys):
        raise InputError(f"This house has no channel '{min(unknown)}'.")
    if not (corrections.removed or corrections.units or corrections.source_timezone):
        raise InputError("Name a channel to remove, a unit, or the zone of the files' times.")
    if all(each.key in corrections.removed for each in house.meters):
        raise InputError("That would remove every meter. Delete the house instead.")
    if corrections.removed and (corrections.start or corrections.end):
        raise InputError("A channel is removed whole, so give no days with it.")
    if not any(_origins(each, corrections, house) for each in house.appliances):
        raise InputError("The house has no readings on those days.")
    for key, unit in corrections.units.items():
        each = house[key]
        read_in = {origin.unit for origin in _origins(each, corrections, house) if origin.unit}
        if not each.channel.has_power or (each.channel.sources and not read_in):
            raise InputError(f"{each.name} has no readings in one unit of power or energy.")
        others = {name.removesuffix(" counter") for name in read_in} - {unit}
        _check_one(others, f"{each.name} was")
    if corrections.source_timezone:
        origins = (o for each in house.appliances for o in _origins(each, corrections, house))
        if not (zones := {origin.wall_zone for origin in origins if origin.wall_zone}):
            raise InputError(
                "The files gave each time's own offset from UTC, so no zone was assumed. To show "
                "other hours, change the house's time zone."
            )
        _check_one(zones - {clock.find_zone(corrections.source_timezone)}, "The times were")


def apply_corrections(
    house: House, conventions: Conventions, corrections: Corrections, progress: Progress = silent
) -> Corrected | None:
    """Return the house as if its files had been read so from the start, or None if they were.

    Where the house shows its hours in the zone that proves wrong, it moves to the right one, so
    that they stay as the files write them.
    """
    check_corrections(house, corrections)
    zone = corrections.source_timezone and clock.find_zone(corrections.source_timezone)
    kept = [each for each in house.appliances if each.key not in corrections.removed]
    appliances, reread = [], set()
    blocks: dict[tuple[str, int], bytes] = {}
    for done, each in enumerate(kept):
        progress("Correcting readings", done / len(kept))
        if record := _reread(each, corrections, zone, house):
            reread.add(each.key)
            blocks |= {(each.key, month): packed for month, packed in record.packed().items()}
        appliances.append(replace(each, channel=record.channel) if record else each)
    if not (reread or corrections.removed):
        return None
    unchanged = _Without(house.blocks, {*reread, *corrections.removed})
    merged = ChainMap(blocks, unchanged)  # type: ignore[arg-type]  # It is only read.
    new = replace(house, appliances=tuple(appliances), blocks=merged)
    if zone and zone != "UTC" and house.timezone in set(wall_zones(house)) - set(wall_zones(new)):
        new = replace(new, timezone=zone)
    conventions = _later_files_alike(conventions, house, new, corrections)
    return Corrected(rebuilt(new, progress), conventions, tuple(blocks))


def _reread(
    appliance: Appliance, corrections: Corrections, zone: str | None, house: House
) -> Record | None:
    """Return a channel's corrected record, or None if nothing about it changes."""
    unit, origins = corrections.units.get(appliance.key), _origins(appliance, corrections, house)
    in_other_unit = [
        each for each in origins if unit and each.unit.removesuffix(" counter") not in ("", unit)
    ]
    in_other_zone = zone and any(each.wall_zone not in (None, zone) for each in origins)
    if not (in_other_unit or in_other_zone):
        return None
    record = Record.of(appliance.key, appliance.channel, house.blocks)
    if unit:
        change_unit(record, in_other_unit, unit)
    if zone and in_other_zone:
        origins = _origins(replace(appliance, channel=record.channel), corrections, house)
        change_zone(record, [each for each in origins if each.wall_zone not in (None, zone)], zone)
    return record


def _origins(appliance: Appliance, corrections: Corrections, house: House) -> list[Origin]:
    """Return the parts of a channel's record that lie on the days to be corrected."""
    found = []
    for each in appliance.channel.origins:
        zone, start, end = each.wall_zone or house.timezone, each.start, each.end
        if corrections.start:
            start = max(start, clock.day_start(clock.to_day(corrections.start), zone))
        if corrections.end and corrections.end < date.max:
            end = min(end, clock.day_start(clock.to_day(corrections.end) + 1, zone))
        if start < end:
            found.append(each._replace(start=start, end=end))
    return found


def _check_one(read_in: set[str], subject: str) -> None:
    if len(read_in) > 1:
        raise InputError(
            f"{subject} read in {listed(sorted(read_in))} on different days. "
            "Give the first and last day to correct."
        )


def _later_files_alike(
    conventions: Conventions, before: House, after: House, corrections: Corrections
) -> Conventions:
    """Return the conventions by which later files are read as the corrected ones now are."""
    gone = [before[key].channel for key in corrections.removed]
    names = (each.name for channel in gone for each in (channel, *channel.sources))
    conventions = replace(conventions, removed=(*conventions.removed, *names))
    if not corrections.source_timezone:
        return conventions
    origins = (origin for each in after.appliances for origin in each.channel.origins)
    latest = max((each for each in origins if each.wall_zone), key=lambda each: each.end)
    choices = replace(
        conventions.choices, timezone=after.timezone, source_timezone=latest.wall_zone
    )
    return replace(conventions, choices=choices, is_zone_chosen=True)


class _Without(Mapping[tuple[str, int], bytes]):
    """Blocks less those of some channels. The rest are still fetched only when asked for."""

    def __init__(self, blocks: Blocks, keys: set[str]) -> None:
        self._blocks = blocks
        self._places = dict.fromkeys(at for at in blocks if at[0] not in keys)

    def __getitem__(self, at: tuple[str, int]) -> bytes:
        if at not in self._places:
            raise KeyError(at)
        return self._blocks[at]

    def __contains__(self, at: object) -> bool:
        return at in self._places

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
