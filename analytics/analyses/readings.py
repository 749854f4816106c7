"""The analysis `readings`: each channel's cleaned power, at any step."""

import re
from datetime import timedelta
from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from ..describe.use import TOTAL, metered_watts
from ..model import clock
from ..model.arrays import Floats
from ..model.channels import Kind
from ..model.clock import MINUTES_A_DAY
from ..model.house import Appliance, House
from ..model.readings import Reader, sums_between
from ..model.spans import Times
from ..model.spelling import numbered
from .analysis import analysis
from .days import DateSettings
from .settings import Appliances, Share, check_keys
from .subject import Subject

_UNITS = {"d": MINUTES_A_DAY, "h": 60, "min": 1}  # in minutes, the longest first
_STEP = re.compile(
    r"(\d{1,4}(?:\.\d+)?)? ?(?:(d)(?:ays?)?|(h)(?:ours?)?|(min)(?:ute)?s?)", re.ASCII
)
_DEGREES = re.compile(r"\s*[(\[]°?[CF][)\]]$")
DECIMALS = 3  # Minutes are stored in single precision, whose further digits would be noise.

"""Gives the value in each minute from a start to an end, NaN where unknown."""


def step_minutes(step: object) -> int:
    """Return the minutes in a step such as "15min", "1h", "1d" or a timedelta."""
    if isinstance(step, timedelta):
        minutes = step / timedelta(minutes=1)
    elif found := _STEP.fullmatch(str(step).strip().lower()):
        minutes = float(found[1] or 1) * _UNITS[found[2] or found[3] or found[4]]
    else:
        minutes = 0
    if minutes % 1 or not 1 <= minutes <= MINUTES_A_DAY:
        raise ValueError("give whole minutes from 1min to 1d, as in 15min or 2h")
    return int(minutes)


def _step_text(step: object) -> str:
    minutes = step_minutes(step)
    return next(f"{minutes // size}{unit}" for unit, size in _UNITS.items() if not minutes % size)


class ReadingsSettings(DateSettings):
    """The step, the days and the channels."""

    step: Annotated[str | timedelta, BeforeValidator(_step_text, json_schema_input_type=str)] = (
        Field(default="15min", description="Whole minutes from '1min' to '1d', such as '2h'.")
    )
    appliances: Appliances = Field(default=(), description="Only these channels.")
    known: Share = Field(
        default=0, description="A step with a smaller share of known minutes is left empty."
    )

    def check_house(self, house: House) -> None:
        super().check_house(house)
        check_keys("appliances", self.appliances, house.usage.keys)


@analysis(ReadingsSettings, only_with="step")
def readings(subject: Subject, settings: ReadingsSettings) -> pd.DataFrame:
    """Give each channel's mean power in every step, after the rules on gaps and outages.

    Steps that divide a day follow the local clock, so "1d" is a calendar day of 23, 24 or 25
    hours. Other steps, such as "7min", run on evenly from the record's first midnight. At a step
    finer than the data's, each of its readings is repeated.

    Returns
    -------
    DataFrame
        A row for each step, which starts at `time`, in the house's zone. Then a column for each
        channel, such as `kettle (W)`, with the mean watts of the step's known minutes. It is
        empty where none is known. An on/off channel, such as `lamp (share on)`, has the share
        of those minutes in which it was on. A temperature, such as `outdoor (°C)`, has its mean.
        Where the house's use is the sum of several meters, such as phases, or a net total and
        generation, the last column is that sum, `(total) (W)`, unless `appliances` are named.
    """
    house, step = subject.house, step_minutes(settings.step)
    channels = [house[key] for key in dict.fromkeys(settings.appliances or house.usage.keys)]
    start, end = _span(house, settings)
    remedy = "Choose a longer step, fewer days or fewer appliances."
    subject.check_size((end - start) // step * len(channels), remedy)
    edges = _edges(house, start, end, step)
    time = pd.to_datetime(edges[:-1] * 60, unit="s", utc=True).tz_convert(house.timezone)
    columns: list[tuple[str, Reader]] = [
        (_heading(each, subject.names[each.key]), partial(house.watts, each.key))
        for each in channels
    ]
    if not settings.appliances and len((meters := subject.use().meters).signs) > 1:
        columns.append((f"{TOTAL} (W)", partial(metered_watts, house, meters)))
    headings = numbered([heading for heading, _ in columns])
    means = (_means(read, edges, settings.known) for _, read in columns)
    return pd.DataFrame({"time": time, **dict(zip(headings, means, strict=True))}, copy=False)


def _heading(channel: Appliance, name: str) -> str:
    if channel.kind is Kind.TEMPERATURE:  # Its name often has the unit that its file gave.
        return f"{_DEGREES.sub('', name)} (°C)"
    return f"{name} ({'share on' if channel.channel.is_state else 'W'})"


def _span(house: House, settings: DateSettings) -> tuple[int, int]:
    """Return the first minute of the record within the chosen days, and that after its last."""
    days = house.usage.days
    first = clock.to_day(settings.start) if settings.start else days.start
    stop = clock.to_day(settings.end) + 1 if settings.end else days.stop
    first, stop = (min(max(day, days.start), days.stop) for day in (first, stop))
    start = max(clock.day_start(first, house.timezone), house.start)
    return start, max(min(clock.day_start(stop, house.timezone), house.end), start)


def _edges(house: House, start: int, end: int, step: int) -> Times:
    """Return the minute at which each step that touches a span begins, and the last one ends."""
    if start == end:
        return np.array([start])
    zone = house.timezone
    if MINUTES_A_DAY % step:
        origin = clock.day_start(clock.day_of(house.start, zone), zone)
        return np.arange(start - (start - origin) % step, end + step, step)
    first, stop = clock.day_of(start, zone), clock.day_of(end - 1, zone) + 1
    minutes = np.arange(clock.day_start(first, zone), clock.day_start(stop, zone) + 1)
    wall = clock.wall_minutes(minutes, zone)
    if 60 % step:  # The repeated autumn hour lengthens such a step. Other steps it repeats.
        wall = np.maximum.accumulate(wall)
    # A step whose first minute the clock skips begins where the clock lands.
    edges = minutes[(wall % step == 0) | (np.diff(wall // step, prepend=0) > 0)]
    return edges[np.searchsorted(edges, start, "right") - 1 : np.searchsorted(edges, end) + 1]


def _means(read: Reader, edges: Times, least: float) -> Floats:
    """Return the mean watts between the edges: NaN with no known minute, or too small a share."""
    total, known = sums_between(read, edges)
    is_known = (known > 0) & (known >= least * np.diff(edges))
    return np.divide(total, known, out=np.full(len(total), np.nan), where=is_known).round(DECIMALS)
