"""A house's demand in a sentence and four figures, with which the Overview and the report open."""

import math

import numpy as np
from dash import html
from dash.development.base_component import Component

from analytics.describe.demand import Demand, Range
from analytics.describe.shape import Band
from components.base import words
from components.base.blocks import stat, stats, term
from components.base.units import kw

_PEAK = "The highest mean of one clock hour. A spike that no supply could give is passed over."
_LOAD_FACTOR = "The mean load over the highest hour. The lower it is, the more the peak stands out."
_ALWAYS_ON = "The lowest hour of the median day: what runs even when nothing is in use."
_A_DAY = "The sum of the mean day’s 24 hours."


def answer(shape: Band, subject: str) -> Component:
    """Return a sentence on when the mean day peaks. `subject` is what the shape is of."""
    hour = int(np.nanargmax(shape.mean))
    low, high = shape.low[hour] / 1000, shape.high[hour] / 1000
    peak = html.Strong(f"{kw(shape.mean[hour] / 1000)} from {_hour_span(hour)}")
    spread = f" On 8 days in 10, that hour is {_span((low, high), 'kW')}." if low < high else ""
    return html.P(
        [f"On the average day, {subject} peaks at ", peak, f".{spread}"], className="answer"
    )


def figures(demand: Demand, is_net: bool) -> Component:
    """Return cards for the peak, the load factor, the always-on load and a day's energy."""
    when = f"{demand.peak_day:%a} {words.day(demand.peak_day)}, {_hour_span(demand.peak_hour)}"
    daily = _usually(demand.daily_peak_kw, "kW")
    has_floor = not math.isnan(demand.always_on_kw)
    return stats(
        stat(
            term("Highest hour", _PEAK),
            kw(demand.peak_kw),
            f"{when}. A day’s peak is {daily}" if daily else when,
        ),
        stat(
            term("Load factor", _LOAD_FACTOR),
            words.percent(demand.load_factor),
            f"The mean, {kw(demand.mean_kw)}, over the highest hour",
        ),
        stat(
            term("Always on", _ALWAYS_ON),
            kw(demand.always_on_kw) if has_floor else words.DASH,
            _capital(_usually(demand.lowest_kw, "kW")) or "No whole day was observed",
        ),
        stat(
            term("Net energy a day" if is_net else "Energy a day", _A_DAY),
            f"{words.amount(demand.kwh_a_day)} kWh",
            _capital(_usually(demand.daily_kwh, "kWh")),
        ),
    )


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _hour_span(hour: int) -> str:
    return f"{words.hour(hour)} to {words.hour(hour + 1)}"


def _usually(ends: Range, unit: str) -> str:
    return "" if math.isnan(ends[0]) else f"usually {_span(ends, unit)}"


def _span(ends: Range, unit: str) -> str:
    low, high = (
        kw(each).removesuffix(" kW") if unit == "kW" else words.amount(each) for each in ends
    )
    return f"{low if low == high else f'{low} to {high}'} {unit}"
