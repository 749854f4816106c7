"""Finds the series that are weather, and the outdoor temperature among them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model import clock
from ...model.channels import Kind
from ...model.spelling import chosen
from ..base import names
from ..base.api import DEGREES, Unit
from ..base.context import ImportContext
from ..base.kind_words import clue
from ..base.series import DAY, MINUTE
from . import patterns
from .running_totals import rises_steadily
from .samples import SeriesSample

DRIFTING = "drifts like weather, and never switches"
_INDOORS = "not the outdoor temperature"

# The highest value of a sample of weather: degrees, per cent or wind speed, and air pressure.
_WEATHER_PEAKS = ((8, 125), (700, 800), (950, 1060))
_PRESSURE_RANGE = 80  # hPa or mmHg
HOTTEST_CELSIUS, HOTTEST_MEDIAN = 50, 37  # Higher values are in °F.
_HOTTEST_IN_WINTER, _WINTER = 30, (12, 1, 2)
_ROOM_CELSIUS, _ROOM_RANGE = (16, 27), 5  # A room stays between the first, and within the second.
_DAILY_SWING = 3  # °C by which an afternoon is warmer than the dawn, outdoors
_AIR_STEP = 3  # °C: the most by which air changes from row to row, on average
_AFTERNOON = range(12, 19)


def without_weather(
    samples: Sequence[SeriesSample], ignored: dict[str, str], context: ImportContext
) -> tuple[list[SeriesSample], list[SeriesSample]]:
    """Return the samples of electricity, and those of outdoor temperature with their units set.

    Other weather is added to `ignored`, with the reason.
    """
    given = [each for each in samples if _is_given_as_temperature(each, context)]
    rest = [each for each in samples if each not in given]
    named = [each for each in rest if _is_named_temperature(each, context)]
    drifting = [each for each in rest if each not in named and _drifts(each, context)]
    if len(drifting) == len(samples):  # The mean of many homes drifts too.
        drifting = []
    ignored |= {each.series.source: _INDOORS for each in named}
    ignored |= {each.series.source: DRIFTING for each in drifting}
    if not given and not any(each.kind is Kind.TEMPERATURE for each in context.previous):
        outdoors = [each for each in named + drifting if _is_outdoors(each, context)]
        best = max(outdoors, key=lambda each: names.is_outdoors(each.name), default=None)
        given = [each for each in outdoors if best and each.name == best.name]
    for each in given:
        why = ", as it drifts and peaks in the afternoon" * (each in drifting)
        context.assume(f"{each.name} is the outdoor temperature, in {_unit(each, context)}{why}.")
    return (
        [each for each in rest if each not in named and each not in drifting],
        [replace(each, series=replace(each.series, unit=_unit(each, context))) for each in given],
    )


def _is_given_as_temperature(sample: SeriesSample, context: ImportContext) -> bool:
    """Whether the house has it as one, or the analyst says that it is."""
    if sample.stored:
        return sample.stored.kind is Kind.TEMPERATURE
    known_as, choices = (sample.series.source, sample.name), context.choices
    if kind := chosen(choices.kinds, *known_as):
        return kind is Kind.TEMPERATURE
    return chosen(choices.units, *known_as) in DEGREES


def _is_open(sample: SeriesSample, context: ImportContext) -> bool:
    """Whether neither the house nor the analyst has said that it is electricity."""
    choices, known_as = context.choices, (sample.series.source, sample.name)
    said = (chosen(each, *known_as) for each in (choices.units, choices.kinds, choices.mains))
    return not sample.stored and all(each is None for each in said)


def _is_named_temperature(sample: SeriesSample, context: ImportContext) -> bool:
    if sample.series.unit or not _is_open(sample, context):
        return False
    if names.may_be_thermometer(sample.series.source):
        values = sample.values
        return bool(0 < np.ptp(values) < values.min() and np.abs(np.diff(values)).max() < 2)
    return sample.series.ignored == names.TEMPERATURE


def _drifts(sample: SeriesSample, context: ImportContext) -> bool:
    series, peak = sample.series, sample.peak
    if series.unit or series.is_unnamed or not _is_open(sample, context):
        return False
    if not any(low <= peak <= high for low, high in _WEATHER_PEAKS):
        return False
    if peak > _WEATHER_PEAKS[0][1] and np.ptp(sample.values) > _PRESSURE_RANGE:
        return False
    if sample.is_named_power or sample.is_named_energy or clue(series.source).is_sure:
        return False
    is_slow = patterns.drifts(sample.times, sample.values) and not rises_steadily(sample)
    return is_slow and not clue(series.source).is_device


def _is_outdoors(sample: SeriesSample, context: ImportContext) -> bool:
    """Whether it is so by its name, or else by how it moves. A name may leave the place open."""
    source = sample.series.source
    is_named = sample.series.ignored == names.TEMPERATURE
    if is_named and names.is_outdoors(source):
        return True
    values = sample.values if _unit(sample, context) == "°C" else (sample.values - 32) / 1.8
    low, high = values.min(), values.max()
    if is_named:
        is_room = _ROOM_CELSIUS[0] <= low and high <= _ROOM_CELSIUS[1] and high - low < _ROOM_RANGE
        is_air = high <= HOTTEST_CELSIUS and np.abs(np.diff(values)).sum() < _AIR_STEP * len(values)
        return bool(is_air and not is_room and not names.names_a_place(source))
    hours = clock.wall_minutes(sample.times // MINUTE, context.local_zone) // 60 % 24
    day = patterns.mean_day(values, hours)
    is_daily = np.ptp(day) >= _DAILY_SWING and day.argmax() in _AFTERNOON
    return bool(is_daily and high - low > _ROOM_RANGE and high <= HOTTEST_CELSIUS)


def _unit(sample: SeriesSample, context: ImportContext) -> Unit:
    choice = chosen(context.choices.units, sample.series.source, sample.name)
    earlier = sample.stored and sample.stored.unit
    for said in (choice, names.degrees_of(sample.series.source), earlier):
        if said in DEGREES:
            return "°F" if said == "°F" else "°C"
    median, high = np.quantile(sample.values, [0.5, 0.99]) if len(sample.values) else (0, 0)
    hottest = _HOTTEST_IN_WINTER if _is_winter(sample, context.local_zone) else HOTTEST_CELSIUS
    return "°F" if high > hottest or median > HOTTEST_MEDIAN else "°C"


def _is_winter(sample: SeriesSample, zone: str) -> bool:
    """Whether it is all in a northern winter. Daylight saving shows that a zone has seasons."""
    days = (
        clock.to_local(int(day) * DAY // MINUTE, zone) for day in np.unique(sample.times // DAY)
    )
    return all(each.month in _WINTER and each.replace(month=7).dst() for each in days)
