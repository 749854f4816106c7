"""Reads a file of outdoor temperature into a Weather, with the readers of meter files."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..model import clock
from ..model.arrays import Floats, ratio
from ..model.channels import LONGEST_YEARS
from ..model.days import SEASONS, seasons
from ..model.end_uses import end_use_of
from ..model.spelling import listed
from ..model.weather import FORECAST_HOURS, Weather
from .base import names
from .base.api import Choices, OpenQuestion, Source
from .base.buffer import ReadingBuffer
from .base.context import ImportContext
from .base.series import DAY, HOUR, MINUTE, RawSeries, Times, median_gap
from .base.zones import unknown_zone
from .files.listing import list_files
from .formats import table
from .inference.weather import HOTTEST_CELSIUS, HOTTEST_MEDIAN

AIR_CELSIUS = -70, 60  # Beyond these, a value is a code for "missing".
BRIDGED_HOURS = 6  # Gaps of up to so long are interpolated, as are the file's usual steps.
_HOTTEST_OUT_OF_SUMMER = 30  # °C. More than that is as likely to be a winter in °F.
_SUMMER_DAYS = 14  # are enough to pass 50 °F wherever people live
_MAY_USE_FAHRENHEIT = ("America/", "US/", "Pacific/", "UTC", "Etc/")  # by the start of a zone
_UNITS = {"C": "°C", "F": "°F"}


@dataclass(frozen=True)
class WeatherFile:
    """A file's outdoor temperature, with sentences on what was read and assumed."""

    name: str
    weather: Weather
    assumptions: tuple[str, ...]
    wall_zone: str | None = None  # in which its times were read, if none had a zone


def read_weather(sources: Sequence[Source], choices: Choices, zone: str | None) -> WeatherFile:
    """Return the outdoor temperature in some files, which may be in °C or °F and at any step.

    Args:
        sources: The files, archives and folders of one place's weather.
        choices: Those of the meter files. `source_timezone` and `weather_unit` hold here too,
            and the others only if they answer a question that the weather leaves open.
        zone: The house's time zone, in which times that carry none are read. If it has none,
            times that carry one are refused.

    Raises:
        InputError: There is no temperature. It is an OpenQuestion if a choice would settle that.
    """
    own = Choices(zone, choices.source_timezone, weather_unit=choices.weather_unit)
    while True:
        try:
            return _read(sources, ImportContext(own))
        except OpenQuestion as error:
            field = error.question.field
            if (answer := getattr(choices, field)) == getattr(own, field):
                raise
            own = replace(own, **{field: answer})


def _read(sources: Sequence[Source], context: ImportContext) -> WeatherFile:
    name, zone = listed([each.name for each in sources]), context.local_zone
    with ExitStack() as stack:
        [dataset] = table.find(list_files(sources, stack), context)
        buffer = stack.enter_context(closing(ReadingBuffer()))
        for reader in dataset.readers:
            for readings in reader():
                buffer.add(readings)
        if context.has_instants and not context.choices.timezone:
            raise unknown_zone(f"The times in {name}")
        buffer.drop_strays()
        column = _outdoor_series(list(buffer.all_series), name)
        times, values = map(np.concatenate, zip(*map(buffer.take, column), strict=True))
    order = np.argsort(times, kind="stable")
    times, values = times[order], values[order].astype(np.float64)

    heading = column[0].source
    may_be_air = (values >= AIR_CELSIUS[0]) & (values <= AIR_CELSIUS[1] * 1.8 + 32)
    if 2 * may_be_air.sum() <= np.isfinite(values).sum():
        raise InputError(f"'{heading}' in {name} does not hold air temperatures in °C or °F.")
    unit = _unit(heading, times[may_be_air], values[may_be_air], name, context)
    celsius = values if unit == "°C" else (values - 32) / 1.8
    is_air = may_be_air & (celsius <= AIR_CELSIUS[1])
    if (dropped := int(np.isfinite(values).sum() - is_air.sum())) > is_air.sum():
        raise InputError(f"'{heading}' in {name} is too hot to be in {unit}.")
    _check_one_place(times[is_air], celsius[is_air], name)
    weather = _by_hour(times[is_air], celsius[is_air], context)

    first, last = weather.dates(zone)
    said = [f"Weather: '{heading}' in {name}, in {unit}, from {first} to {last}."]
    if dropped:
        said.append(f"Temperatures that no air has were dropped: {dropped:,}.")
    said += [
        f"Rows of it skipped for {each.reason}: {each.rows:,}." for each in context.skipped.values()
    ]
    said += [f"The weather's times are read as {each}." for each in context.wall_zones]
    return WeatherFile(name, weather, (*said, *context.assumptions), context.wall_zone)


def _outdoor_series(found: Sequence[RawSeries], name: str) -> list[RawSeries]:
    """The column that is best named as the outdoor temperature, with a series for each file."""

    def rank(series: RawSeries) -> tuple[bool, bool]:
        return names.is_outdoors(series.source), not names.names_a_place(series.source)

    columns = [each for each in found if each.ignored == names.TEMPERATURE]
    if not columns and len({each.source for each in found}) == 1:  # such as "value" or "T2M"
        columns = [each for each in found if not (each.unit or each.ignored or _is_load(each))]
    if not columns:
        raise InputError(
            f"{name} has no column of outdoor temperature, only "
            f"{listed([each.source for each in found])}. Head it 'temperature (°C)' or '(°F)'."
        )
    best = [each for each in columns if rank(each) == max(map(rank, columns))]
    for places in ({each.source for each in best}, {each.house for each in best}):
        if len(places) > 1:
            raise InputError(
                f"{name} has several temperatures: {listed(sorted(places))}. "
                "Give a file with only the one that is outside the house."
            )
    return best


def _is_load(series: RawSeries) -> bool:
    is_electric = series.is_mains or "power" in names.words(series.source)
    return is_electric or names.suggests_energy(series.source) or bool(end_use_of(series.source))


def _unit(heading: str, times: Times, values: Floats, name: str, context: ImportContext) -> str:
    """The unit as chosen, as headed or as the values show. A cold spell could be in either."""
    if said := _UNITS.get(context.choices.weather_unit or "") or names.degrees_of(heading):
        return said
    median, high = np.quantile(values, [0.5, 0.99])
    if high > HOTTEST_CELSIUS or median > HOTTEST_MEDIAN:
        return "°F"
    zone = context.local_zone
    in_summer = seasons(np.unique(times // DAY), clock.is_southern(zone)) - 1
    has_summer = (in_summer == SEASONS.index("summer")).sum() >= _SUMMER_DAYS
    is_usual = not zone.startswith(_MAY_USE_FAHRENHEIT) and high <= _HOTTEST_OUT_OF_SUMMER
    if has_summer or is_usual:
        return "°C"
    text = f"'{heading}' in {name} runs from {values.min():g} to {values.max():g}. In which unit?"
    return _UNITS[context.ask("weather_unit", text, _UNITS)]


def _check_one_place(times: Times, celsius: Floats, name: str) -> None:
    clashes = times[1:][(np.diff(times) == 0) & (np.diff(celsius) != 0)]
    if len(np.unique(clashes // HOUR)) > FORECAST_HOURS:
        raise InputError(
            f"There are different temperatures for the same times in {name}. "
            "Give one place's weather at a time."
        )


def _by_hour(times: Times, celsius: Floats, context: ImportContext) -> Weather:
    """The mean in each hour of the local clock. Coarser rows are interpolated, and days held."""
    zone, gaps = context.local_zone, times[1:] - times[:-1]
    step = median_gap(gaps[gaps > 0])
    if step > DAY + HOUR or times[-1] - times[0] > LONGEST_YEARS * 366 * DAY:
        raise InputError(f"Weather needs a row at least daily, over at most {LONGEST_YEARS} years.")
    if step >= DAY - HOUR:
        context.assume("The weather has one row a day, which stands for each of its hours.")
        days = clock.wall_minutes(times // MINUTE, zone) // clock.MINUTES_A_DAY
        ends = ((clock.day_start(day, zone), clock.day_start(day + 1, zone)) for day in days)
        hours = [np.arange(start, end, 60) for start, end in ends]
        times, celsius = np.concatenate(hours) * MINUTE, celsius.repeat(list(map(len, hours)))
    first = int(times[0] // MINUTE)
    start = first - clock.to_local(first, zone).minute
    at = (times // MINUTE - start) // 60
    means = ratio(np.bincount(at, celsius), np.bincount(at))
    known = np.flatnonzero(np.isfinite(means))
    longest = max(BRIDGED_HOURS, step // HOUR + 1 if step < DAY - HOUR else 0)
    is_bridged = np.append(np.repeat(np.diff(known) <= longest, np.diff(known)), True)
    between = np.interp(np.arange(len(means)), known, means[known])
    return Weather(start, np.where(is_bridged, between, means).astype(np.float32))
