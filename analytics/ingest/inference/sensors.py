"""Turns each raw series into a Sensor, by settling its unit, its step and its kind.

The analyst's choice comes first, then what the file states, then how the house read that channel
before, and last the values themselves. Whatever is inferred from the values goes in the report.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import cast

import numpy as np

from ...errors import InputError
from ...model.channels import Channel, Kind
from ...model.end_uses import end_use_of
from ...model.meter_words import Meter
from ...model.records import changed
from ...model.spans import Span, Spans
from ...model.spelling import chosen, is_among, matched
from ..base import limits, names
from ..base.api import Choices, Unit
from ..base.buffer import SILENCE_MINUTES, ReadingBuffer
from ..base.context import ImportContext
from ..base.kind_words import clue
from ..base.series import DAY, SECOND, RawSeries, median_gap
from .change_logs import is_change_log, is_shared_change_log
from .intervals import infer_row_seconds
from .kinds import decide_kinds
from .samples import SeriesSample, is_identifier
from .sensor import Sensor
from .successions import follow_one_another, with_totals_joined
from .units import analysts_units, infer_units
from .verdicts import Verdict
from .weather import without_weather

SAME_APPLIANCE = "the same appliance as "  # why a plug's other series are not read

_SAMPLE_READINGS = 20_000  # two weeks of minutes, or over a day of UK-DALE's six seconds
_STEP_SLACK = 1.05  # Hourly polls may come a little late.
_PERIODS = " (today( s)?|daily|this month( s)?|monthly)$"  # of a counter that starts again


def is_included(sensor: Sensor, choices: Choices) -> bool:
    """Return whether `choices.only` and `choices.leave_out` let a sensor be imported."""
    known_as = sensor.series.source, sensor.name
    is_wanted = not choices.only or sensor.is_mains or is_among(choices.only, *known_as)
    return is_wanted and not is_among(choices.leave_out, *known_as)


def infer_sensors(
    all_series: Sequence[RawSeries], buffer: ReadingBuffer, context: ImportContext
) -> tuple[list[Sensor], dict[str, str]]:
    """Return the sensors among one house's series, and why each other source is ignored.

    Raises InputError if the rows are coarser than hourly, and OpenQuestion if a unit or a kind
    is unclear.
    """
    choices, samples, ignored = context.choices, [], {}
    for sample in _samples(all_series, buffer, context):
        if reason := _why_ignored(sample, choices):
            ignored[sample.series.source] = reason
        else:
            samples.append(sample)
    samples, outdoors = without_weather(samples, ignored, context)
    _check_not_daily(samples, context)
    chosen_units = analysts_units(samples, context)
    units = infer_units(samples, chosen_units, context)
    steps = infer_row_seconds(samples, units)
    is_log = is_shared_change_log(samples)
    sensors = [_sensor(*each, is_log, context) for each in zip(samples, units, steps, strict=True)]
    sensors = [
        replace(sensor, is_unit_chosen=True) if unit else sensor
        for sensor, unit in zip(sensors, chosen_units, strict=True)
    ]
    sensors = _without_coarse(_without_redundant(sensors, context, ignored), context, ignored)
    sensors = _with_kinds(sensors, samples, buffer, context)
    sensors += _without_coarse(_thermometers(outdoors, context), context, ignored, are_all=False)
    read = {sensor.series.source for sensor in sensors}
    return sensors, {source: why for source, why in ignored.items() if source not in read}


def logged_spans(uploaded: Sequence[Span], previous: Sequence[Channel]) -> tuple[Span, ...]:
    """Return when a house's change log has rows, given when this upload of it has."""
    spans = list(uploaded)
    for channel in previous:
        is_log = any(each.change_only for each in _summed_sources(channel))
        spans += channel.logged or [each[:2] for each in channel.stretches if is_log]
    return tuple(Spans.of(spans, SILENCE_MINUTES))


def unchanged_sensors(
    house: str, sensors: Sequence[Sensor], previous: Sequence[Channel]
) -> list[Sensor]:
    """Return a sensor for each change log among the `previous` channels that `sensors` lacks.

    A change log with no row in an append still holds its last value.
    """
    present = {sensor.stored.name for sensor in sensors if sensor.stored}
    return [
        Sensor(
            RawSeries(house, each.name),
            channel.name,
            cast(Unit, each.unit or "W"),
            row_seconds=60,
            change_only=True,
            kind=channel.kind,
            stored=each,
            is_unit_open=not each.unit,
            is_unit_chosen=each.is_unit_chosen,
            direction=_direction(channel.kind, clue(each.name).meter, each),
        )
        for channel in previous
        for each in _summed_sources(channel)
        if each.change_only and each.name not in present
    ]


def _samples(
    all_series: Sequence[RawSeries], buffer: ReadingBuffer, context: ImportContext
) -> Iterator[SeriesSample]:
    """A sample of each series, under its new name and with the stored channel that it continues."""
    renamed = {each: chosen(context.choices.names, each.source) or "" for each in all_series}
    called = {each: name.strip() or each.source for each, name in renamed.items()}
    previous = {each.name: each for each in context.previous}
    # A meter's files have only their own names, such as January and February, but are one total.
    meters = [each for each in context.previous if each.kind is not Kind.TEMPERATURE]
    read = [each for each in all_series if not each.ignored]
    is_one_total = len(meters) == len(read) == 1 and meters[0].is_mains
    if is_one_total and _is_nameless(read[0]) and not renamed[read[0]]:
        called[read[0]] = meters[0].name
    for each in all_series:  # The phases of a meter on one load were stored as that load.
        if not renamed[each] and each.meter_name in previous:
            called[each] = each.meter_name
    channels = matched(dict.fromkeys(called.values()), previous)
    for series, name in called.items():
        stored = _stored_source(channels.get(name), series.source)
        yield SeriesSample(series, name, stored, *buffer.sample(series, _SAMPLE_READINGS))


def _summed_sources(channel: Channel) -> list[Channel]:
    """Return the channel, or each of the sources that it is the sum of."""
    summed = [replace(each, start=channel.start, end=channel.end) for each in channel.sources]
    return summed or [channel]


def _stored_source(channel: Channel | None, source: str) -> Channel | None:
    """How the house read this source of a channel before."""
    if channel and channel.sources:
        return chosen({each.name: each for each in _summed_sources(channel)}, source) or channel
    return channel


def _why_ignored(sample: SeriesSample, choices: Choices) -> str | None:
    if not len(sample.values):
        has_tail = sample.stored and sample.stored.tail
        return None if has_tail else sample.series.ignored or "no readings"
    was_chosen = sample.stored and sample.stored.is_unit_chosen
    if was_chosen or chosen(choices.units, sample.series.source, sample.name):
        return None
    if sample.series.ignored == names.TEMPERATURE:  # It may be the outdoor one.
        return None
    return sample.series.ignored or (names.NO_READING if is_identifier(sample) else None)


def _sensor(
    sample: SeriesSample, unit: Unit, seconds: float, is_log: bool, context: ImportContext
) -> Sensor:
    series, stored, choices = sample.series, sample.stored, context.choices
    change_only = _is_change_only(sample, unit, is_log, context)
    time_is_end = choices.time_is_end
    if time_is_end is None:
        time_is_end = series.time_is_end or bool(stored and stored.time_is_end)
    is_unit_known = series.unit or (stored and stored.unit)
    is_open = change_only and unit == "W" and not is_unit_known and not sample.values.any()
    sensor = Sensor(
        series, sample.name, unit, seconds, change_only, Kind.LOAD, stored, time_is_end, is_open
    )
    if sensor.step > 1 and unit != "state" and not sensor.is_counter:
        edge = "ends" if time_is_end else "starts"
        context.assume(f"Each row covers the {sensor.step} minutes that its time {edge}.")
    return sensor


def _with_kinds(
    sensors: list[Sensor],
    samples: Sequence[SeriesSample],
    buffer: ReadingBuffer,
    context: ImportContext,
) -> list[Sensor]:
    if not sensors:
        return []
    by_series = {each.series: each for each in samples}
    own = [by_series[each.series] for each in sensors]
    are_lone = all(_is_lone_meter(each, context) for each in sensors)
    if are_lone and (len(own) == 1 or follow_one_another(own, buffer)):
        mains = (replace(each, series=replace(each.series, is_mains=True)) for each in sensors)
        verdicts = [decide_kinds([a], [b], context)[0] for a, b in zip(mains, own, strict=True)]
    else:
        verdicts = decide_kinds(sensors, own, context)
    sensors = [_with_kind(*each) for each in zip(sensors, verdicts, strict=True)]
    return with_totals_joined(sensors, own, buffer, context)


def _with_kind(sensor: Sensor, verdict: Verdict) -> Sensor:
    kind, series = verdict.kind or Kind.LOAD, sensor.series
    is_own_meter = kind is Kind.LOAD and sensor.name == series.source and not sensor.stored
    return changed(
        sensor,
        name=(is_own_meter and series.meter_name) or sensor.name,
        kind=kind,
        direction=_direction(kind, verdict.meter, sensor.stored),
        is_kind_open=not verdict.is_given,
    )


def _direction(kind: Kind, meter: Meter | None, stored: Channel | None) -> int:
    """A battery flows both ways, and version 0.1.0 stored generation with the file's own sign."""
    if meter is Meter.BATTERY or (stored and not stored.sign):
        return 0
    is_export = stored.kind is Kind.NET_TOTAL if stored else meter is Meter.EXPORT
    return -1 if kind is Kind.NET_TOTAL and is_export else int(kind is Kind.GENERATION)


def _thermometers(samples: Sequence[SeriesSample], context: ImportContext) -> list[Sensor]:
    """A sensor for each sample of outdoor temperature, whose series has its unit."""
    units = [each.series.unit or "°C" for each in samples]
    return [
        Sensor(
            s.series, s.name, unit, seconds, bool(s.series.change_only), Kind.TEMPERATURE, s.stored
        )
        for s, unit, seconds in zip(samples, units, infer_row_seconds(samples, units), strict=True)
    ]


def _is_nameless(series: RawSeries) -> bool:
    """Whether neither its heading nor its file's name tells of an appliance."""
    return (series.is_unnamed or not names.subject(series.source)) and not end_use_of(series.source)


def _is_lone_meter(sensor: Sensor, context: ImportContext) -> bool:
    """Whether a sensor with none beside it is the house's total, as nobody has named it."""
    if chosen(context.choices.mains, sensor.series.source, sensor.name) is not None:
        return False
    if context.previous:  # A later file may well be that of one more plug.
        return bool(sensor.stored and sensor.stored.is_mains)
    is_renamed = sensor.name != sensor.series.source
    return _is_nameless(sensor.series) and not is_renamed and sensor.unit != "state"


def _is_change_only(sample: SeriesSample, unit: Unit, is_log: bool, context: ImportContext) -> bool:
    """Whether each value holds until the next row. Energy per row never does."""
    earlier = sample.stored.change_only if sample.stored else None
    for known in (context.choices.change_only, sample.series.change_only, earlier):
        if known is not None:
            return known and not unit.endswith("Wh")
    if inferred := "Wh" not in unit and (is_log or is_change_log(sample, unit)):
        context.assume("Rows come only when a value changes, so each value holds until the next.")
    return inferred


def _without_redundant(
    sensors: list[Sensor], context: ImportContext, ignored: dict[str, str]
) -> list[Sensor]:
    """Keeps the best of a plug's series: power, then energy, then daily energy, then state."""

    known = [(_rank(sensor.unit, sensor.series.source), sensor.series.source) for sensor in sensors]
    earlier = (each for channel in context.previous for each in _summed_sources(channel))
    known += [(_rank(each.unit, each.name), each.name) for each in earlier]
    best = {_appliance(source): (place, source) for place, source in sorted(known, reverse=True)}
    kept, choices = [], context.choices
    for sensor in sensors:
        source = sensor.series.source
        best_rank, best_source = best[_appliance(source)]
        is_asked_for = chosen(choices.units, source) or source in choices.only or sensor.stored
        if _rank(sensor.unit, source) > best_rank and source != best_source and not is_asked_for:
            ignored[source] = SAME_APPLIANCE + best_source
        else:
            kept.append(sensor)
    return kept


@lru_cache(maxsize=4096)
def _rank(unit: str, source: str) -> int:
    """Lower is better, among the series of one plug."""
    restarts = bool(re.search(_PERIODS, names.subject(source)))
    return 3 if unit == "state" else ("Wh" in unit) * (1 + restarts)


@lru_cache(maxsize=4096)
def _appliance(source: str) -> str:
    return re.sub(f"{_PERIODS}| (total|status|summation delivered)$", "", names.subject(source))


def _without_coarse(
    sensors: list[Sensor], context: ImportContext, ignored: dict[str, str], are_all: bool = True
) -> list[Sensor]:
    """Drops sensors that are coarser than hourly, and refuses a house if those `are_all` it has."""
    if context.is_sample:  # Rows in no order look far apart until all of them have been read.
        return sensors
    longest = limits.STEP_SECONDS * _STEP_SLACK
    coarse = [each for each in sensors if each.row_seconds > longest and not each.change_only]
    if are_all and coarse and len(coarse) == len(sensors):
        raise _too_coarse(coarse[0].row_seconds)
    ignored |= {each.series.source: "coarser than hourly" for each in coarse}
    return [each for each in sensors if each not in coarse]


def _check_not_daily(samples: Sequence[SeriesSample], context: ImportContext) -> None:
    """Refuses daily totals, before the analyst is asked in vain for their unit."""
    gaps = (np.diff(each.times) for each in samples)
    is_daily = bool(samples) and all(median_gap(each[each > 0]) == DAY for each in gaps)
    if is_daily and not any(each.series.change_only for each in samples) and not context.is_sample:
        raise _too_coarse(DAY / SECOND)


def _too_coarse(seconds: float) -> InputError:
    hours = seconds / 3600
    apart = "a day apart (daily totals)" if 23 <= hours <= 25 else f"{hours:.3g} hours apart"
    return InputError(
        f"The rows are {apart}, which is too coarse to show what runs in each hour. "
        "Export readings that are hourly or finer."
    )
