"""Checks a house's gridded sensors, sums them into channels, and writes the import report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from ...errors import InputError
from ...model import clock
from ...model.blocks import Block, stretches_of
from ...model.channels import Channel, Gaps, Kind, Stretch, merge_stretches
from ...model.origins import Origin
from ...model.records import changed
from ...model.spans import Spans
from ...model.spelling import chosen, listed, matched
from ..base.api import ChannelReport, Recording, Report
from ..base.context import ImportContext
from ..base.faults import Fault, dropped, sentences
from ..base.names import NO_READING, TEXT
from ..base.series import Dataset
from ..base.zones import display_zone, zone_assumptions
from ..inference.sensor import Sensor
from .coverage import Coverage, coverage
from .gridder import Gridded
from .sums import Months, merged, source_spans

# An import is refused when over a twentieth of a channel's readings, and over five, are faulty.
_FEW_READINGS, _FAULTY_ONE_IN = 5, 20
_AUTUMN_READINGS = 60  # The hour that the clocks repeat may bring so many conflicting ones.


@dataclass(frozen=True)
class GriddedHouse:
    """One house's sensors on the time grid, before they are summed into channels."""

    name: str
    gridded: list[Gridded]
    ignored: dict[str, str]  # why each of these sources is not read
    left_out: list[Sensor]  # by the analyst's choice

    @property
    def names(self) -> list[str]:
        """Every name by which `Choices` may refer to one of its series."""
        sensors = [*(each.sensor for each in self.gridded), *self.left_out]
        sources = [sensor.series.source for sensor in sensors]
        return [*(sensor.name for sensor in sensors), *self.ignored, *sources]

    @property
    def conflicting_hours(self) -> set[int]:
        """The hours since 1970 in which a sensor has different readings for one time."""
        return {hour for each in self.gridded for hour in each.conflicting_hours}


def check_readings(house: GriddedHouse) -> None:
    """Raise InputError if a house has no usable readings."""
    sensors, subject = [each.sensor for each in house.gridded], f"The house '{house.name}'"
    if house.left_out and not sensors:
        raise InputError(f"Every channel of the house '{house.name}' was left out.")
    if sensors and all(each.kind is Kind.TEMPERATURE for each in sensors):
        raise InputError(
            f"{subject} has an outdoor temperature ({sensors[0].name}), but no electricity. "
            "Give it to a house as its weather, in a file of its own with 'weather' in its name."
        )
    if not sensors:
        why = listed([f"{source} ({why})" for source, why in house.ignored.items()])
        raise InputError(f"{subject} has no readings of power, energy or on and off. Found: {why}.")


def assemble(house: GriddedHouse, dataset: Dataset, context: ImportContext) -> Recording:
    """Return a house's Recording, with the sensors of each name made one channel.

    It raises InputError if there are no readings, or they contradict how they were understood.
    """
    check_readings(house)
    gridded, ignored = house.gridded, house.ignored
    has_labels = bool(context.unused) or not {TEXT, NO_READING}.isdisjoint(ignored.values())
    may_be_mixed = len(dataset.files) > 1 or has_labels
    by_name: dict[str, list[Gridded]] = defaultdict(list)
    all_parts: dict[str, list[Gridded]] = defaultdict(list)  # also those with no reading left
    for each in gridded:
        all_parts[each.sensor.name].append(each)
        if totals := context.totals.get(each.sensor.series):
            each.readings, each.watt_hours = totals
        each.faults.update(context.dropped.get(each.sensor.series))
        each.faults[Fault.CONFLICTING] = each.conflicting
        _check(each, may_be_mixed, context)
        if each.blocks or each.sensor.stored:
            by_name[each.sensor.name].append(each)
    if not by_name:
        raise InputError(f"The house '{house.name}' has too few readings to fill one minute.")
    stored = matched(by_name, {each.name: each for each in context.previous})
    months = {name: merged(parts, stored.get(name)) for name, parts in by_name.items()}
    described = (
        _to_channel(name, parts, months[name], stored.get(name), context)
        for name, parts in by_name.items()
    )
    channels, reports = zip(*described, strict=True)
    # A month that is rewritten is part of the upload, even if nothing in it is known any more.
    blocks = {
        (each.name, month): Block.empty(month).pack()
        for each in channels
        for span in each.rewritten
        for month in clock.months_in(*span)
    }
    blocks |= {(name, at): packed for name in months for at, packed in months[name].items()}

    files, rows, skipped = context.rows_of(dataset)
    repeats = [each.repeated for each in gridded]
    readings = sum(each.readings for each in gridded)
    report = Report(
        files=files,
        rows_read=rows,
        rows_skipped=sum(each.rows for each in skipped),
        rows_repeated=max(repeats) if readings > rows else sum(repeats),  # a wide row has many
        skipped=skipped,
        channels=reports,
        faults=sentences({name: _faults(parts) for name, parts in all_parts.items()}),
        assumptions=assumptions(dataset, ignored, context),
    )
    zone, source_id = display_zone(dataset, context), dataset.source_id(house.name)
    offsets = dict(context.offsets)
    ends = {name: sum((p.loose_ends for p in parts), ()) for name, parts in by_name.items()}
    return Recording(
        house.name, dataset.format, zone, channels, blocks, report, source_id, offsets, ends
    )


def assumptions(
    dataset: Dataset, ignored: Mapping[str, str], context: ImportContext
) -> tuple[str, ...]:
    """Return a sentence for each thing that the import assumed or left out."""
    said = [*context.assumptions, *zone_assumptions(dataset, context)]
    if context.unused:
        said.append(f"Columns not read: {listed(list(context.unused))}.")
    for reason in dict.fromkeys(ignored.values()):
        sources = [source for source, why in ignored.items() if why == reason]
        said.append(f"Left out ({reason}): {listed(sources)}.")
    return tuple(said)


def _check(gridded: Gridded, may_be_mixed: bool, context: ImportContext) -> None:
    """Refuse readings that, taken whole, do not fit the way they were understood."""
    sensor = gridded.sensor
    if sensor.kind is Kind.TEMPERATURE:  # Several files may each give it. Their mean will do.
        return
    if (too_high := gridded.faults[Fault.TOO_HIGH]) > max(
        _FEW_READINGS, gridded.readings / _FAULTY_ONE_IN
    ):
        raise InputError(
            f"{sensor.name} has {too_high:,} readings that, in {sensor.unit}, "
            "are more than a house can draw. Correct its unit, or leave it out."
        )
    usual = min(_AUTUMN_READINGS, max(_FEW_READINGS, gridded.readings / 3))
    # Samples of power whose times have lost their seconds are rightly averaged. Nothing else is.
    is_sampled = sensor.step == 1 and not sensor.unit.endswith("Wh") and not may_be_mixed
    are_many = gridded.conflicting > max(usual, gridded.readings / _FAULTY_ONE_IN)
    if (are_many and not is_sampled) or _lost_seconds(gridded):
        raise InputError(
            f"There are different values for {sensor.name} at the same times. If they come from "
            "several houses or devices, choose the column that names the house or the appliance, "
            "or import one at a time. If the times have lost their seconds, export them again."
        )
    if gridded.steps:
        context.assume("The time between rows changes, so each stretch is read at its own step.")
    if gridded.conflicting and not sensor.change_only:
        context.assume(
            "Where one time has several different readings, their mean is used. If they are the "
            "hour that the clocks repeat, set the time zone."
        )


def _lost_seconds(gridded: Gridded) -> bool:
    """Whether rows of energy that share a minute are parts of it, and not copies.

    Nearly all of a seldom used appliance's rows agree either way, but copies change together.
    """
    is_by_minute = gridded.sensor.unit.endswith("Wh") and gridded.sensor.step == 1
    are_shared = 3 * gridded.repeated > gridded.readings
    most_conflicts = max(_FEW_READINGS, gridded.changes / 4)
    return is_by_minute and are_shared and gridded.conflicting > most_conflicts


def _to_channel(
    name: str,
    parts: Sequence[Gridded],
    months: Months,
    stored: Channel | None,
    context: ImportContext,
) -> tuple[Channel, ChannelReport]:
    """Return the channel that these sensors make, and its report. `months` has them merged."""
    main = max(parts, key=lambda part: part.covered.minutes / part.sensor.step)
    sensor = main.sensor
    spans = source_spans(parts, stored)
    covered, stretches = _coverage_and_stretches(main, parts, months, is_summed=len(spans) > 1)
    has_samples = any(not (each.sensor.change_only or "Wh" in each.sensor.unit) for each in parts)
    is_exact = not has_samples or all(each.step > 1 for each in stretches)
    rewritten = reduce(Spans.shared, (Spans.of(part.rewritten) for part in parts))
    parent = sensor.series.part_of
    parent = parent and (chosen(context.choices.names, parent) or parent)
    start, end = min(each.start for each in stretches), max(each.end for each in stretches)
    as_read = _as_read(name, main)
    has_one_unit = all(part.sensor.unit == sensor.unit for part in parts)
    channel = changed(
        as_read,
        start=start,
        end=end,
        origins=(Origin(start, end, as_read.unit if has_one_unit else "", context.wall_zone),),
        stretches=stretches,
        gaps=Gaps.EXACT if is_exact else sensor.series.gaps,
        part_of=None if parent == name else parent,
        rewritten=tuple(rewritten),
    )
    by_source = {part.sensor.series.source: part for part in parts}
    if len(spans) > 1:
        read = {each.name: each for each in stored.sources} if stored else {}
        read |= {source: _as_read(source, part) for source, part in by_source.items()}
        sources = tuple(replace(read[each], start=a, end=b) for each, (a, b) in spans.items())
        channel = replace(channel, sources=sources, head=(), seams=(), tail=())
    return channel, _channel_report(channel, main, parts, covered)


def _coverage_and_stretches(
    main: Gridded, parts: Sequence[Gridded], months: Months, is_summed: bool
) -> tuple[Coverage, tuple[Stretch, ...]]:
    sensor, covered = main.sensor, main.covered
    if is_summed or len(parts) > 1 or main.steps:
        blocks = {month: Block.unpack(packed) for month, packed in months.items()}
        steps = {step for part in parts for step in (part.sensor.step, *part.steps)}
        covered = coverage(blocks)
        if blocks:
            return covered, stretches_of(blocks, steps)
    spans = covered.spans or [_last_minute(sensor.stored)]
    return covered, merge_stretches(Stretch(*span, sensor.step) for span in spans)


def _channel_report(
    channel: Channel, main: Gridded, parts: Sequence[Gridded], covered: Coverage
) -> ChannelReport:
    can_freeze = channel.has_power and not channel.change_only
    # Sensors of one source may cover the same days, so their energies do not add up.
    is_summable = channel.sources or sum(part.covered.minutes for part in parts) <= covered.minutes
    source_kwh = sum(part.watt_hours for part in (parts if is_summable else [main])) / 1000
    return ChannelReport(
        channel.name,
        main.sensor.unit,
        readings=sum(part.readings for part in parts),
        repeated=sum(part.repeated for part in parts),
        known_minutes=covered.minutes,
        gaps=covered.gaps,
        gap_minutes=covered.gap_minutes,
        frozen=covered.frozen * can_freeze,
        frozen_minutes=covered.frozen_minutes * can_freeze,
        resets=sum(part.resets for part in parts),
        implausible=dropped(_faults(parts)),
        faults=_faults(parts),
        source_kwh=float(source_kwh) if channel.has_power else None,
        grid_kwh=covered.kwh if channel.has_power else None,
    )


def _faults(parts: Sequence[Gridded]) -> dict[Fault, int]:
    faults: dict[Fault, int] = {}
    for fault, count in (each for part in parts for each in part.faults.items() if each[1] > 0):
        faults[fault] = faults.get(fault, 0) + count
    return faults


def _as_read(name: str, gridded: Gridded) -> Channel:
    """Return a channel without a span, which tells the next append how this source was read."""
    sensor = gridded.sensor
    return Channel(
        name,
        start=0,
        end=0,
        stretches=(Stretch(0, 0, sensor.step),),
        kind=sensor.kind,
        is_state=sensor.unit == "state",
        unit="" if sensor.is_unit_open and not gridded.watt_hours else sensor.unit,
        stated_unit=sensor.series.unit or "",
        is_unit_chosen=sensor.is_unit_chosen,
        change_only=sensor.change_only,
        row_seconds=sensor.row_seconds if sensor.unit.endswith("Wh") else 0,
        time_is_end=sensor.time_is_end,
        sign=gridded.sign,
        head=gridded.head,
        seams=gridded.seams,
        tail=gridded.tail,
        logged=sensor.logged,
    )


def _last_minute(stored: Channel | None) -> tuple[int, int]:
    """Return the stored channel's last minute, the span of an append that adds only a tail."""
    assert stored
    return stored.end - 1, stored.end
