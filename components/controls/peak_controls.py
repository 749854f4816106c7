"""The controls for peak days. assets/peak-days.js joins them into the link's one field."""

from collections.abc import Callable
from datetime import date
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from analytics.analyses.peak_settings import AUTO
from analytics.flexibility.plan import LONGEST_WINDOW
from analytics.model.peak_days import MOST_DAYS, USUAL_COUNT, PeakDays
from components.base.blocks import clearable, term
from components.base.units import HALF_HOURS
from components.controls.boxes import number_box

Bind = Callable[[str], dict[str, Any]]

_KINDS = {"hottest": "Hottest", "coldest": "Coldest", "highest": "Highest load", "dates": "Listed"}
_ABOUT = (
    "Counts only these, among the days that the other filters allow. Hottest and coldest go by "
    "the day’s mean outdoor temperature, and highest by the use in the peak."
)


def peak_controls(
    control: Bind,
    record: tuple[date, date] | None = None,
    with_window: bool = False,
    with_auto: bool = False,
    unset: str = "Any day",
) -> Component:
    """Return the controls, for a record's first and last day.

    `with_window` adds the peak's, and `with_auto` offers the peak days that suit the house.
    `unset` says what counts when none are chosen.
    """
    field = control("peak_days")
    peak = PeakDays.parse(field["value"]) if field["value"] not in (None, AUTO) else None
    kind = (peak.ranking or "dates") if peak else field["value"]
    kinds = {AUTO: "Automatic", **_KINDS} if with_auto else _KINDS
    first, last = map(str, record) if record else (None, None)

    def part(name: str) -> dict[str, str]:
        return {"view": field["id"]["view"], "peak": name}

    which = dmc.Select(
        id=part("kind"),
        value=kind,
        label=term("Peak days", _ABOUT),
        placeholder=unset,
        data=[{"value": value, "label": label} for value, label in kinds.items()],
        **clearable("Clear the peak days"),
        w=170,
    )
    count = number_box(
        id=part("count"),
        value=peak.count if peak and peak.ranking else USUAL_COUNT,
        label="How many",
        least=1,
        most=MOST_DAYS,
        whole=True,
        w=90,
        className="peak-count",
    )
    dates = dmc.DatePickerInput(
        id=part("dates"),
        type="multiple",
        value=[str(each) for each in peak.dates] if peak else [],
        label="Dates",
        placeholder="Pick days",
        minDate=first,
        maxDate=last,
        defaultDate=last,
        valueFormat="YYYY-MM-DD",
        miw=150,
        maw=340,
        className="peak-dates",
    )
    window = html.Div(_window(control), className="peak-window") if with_window else None
    hidden = html.Div(dcc.Input(**field, type="hidden"), hidden=True)
    parts = [which, count, dates, window, hidden]
    return html.Div(parts, id=part("group"), className=f"peak-days {kind or ''}")


def _window(control: Bind) -> list[Component]:
    length: dict[str, Any] = {"least": 0.5, "most": LONGEST_WINDOW // 60, "step": 0.5}
    return [
        dmc.Select(**control("peak"), label="Peak starts", data=list(HALF_HOURS.values()), w=110),
        number_box(**control("hours"), label="Lasts (hours)", **length, w=110),
    ]
