"""The controls that choose the days. `control` and `switch` bind one to a field of the link."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from analytics.model.days import SEASONS
from components.base.blocks import aria, changer, clearable, term
from components.controls.boxes import date_box
from components.controls.peak_controls import Bind as Bind
from components.controls.peak_controls import peak_controls

DAY_TYPES = {"all": "Every day", "weekdays": "Weekdays", "weekends": "Weekends"}
_AWAY = (
    "Days on which nobody seems to be at home. Holidays make everything look associated, "
    "so they are left out. The paper keeps them."
)
_EVENT_DAYS = (
    "Days that a demand-response event or its snapback reaches. An event moves appliances "
    "together, which is no habit, so they are left out."
)


ALL_DAYS = dict.fromkeys(("start", "end", "days", "season", "peak_days"))  # as a change of the link


def options(labels: Mapping[Any, str]) -> list[Any]:
    """Return labels by value as the `data` of a select."""
    return [{"value": value, "label": label} for value, label in labels.items()]


def every_day_button() -> Component:
    """Return a button that clears the link's choice of days."""
    return changer("Use every day", ALL_DAYS, "link-button filled xs")


def preset_control(control: Bind) -> Component:
    """Return the switch between the standard method and the associations paper's."""
    labels = {"default": "Standard", "paper": "Paper’s view"}
    return dmc.SegmentedControl(**control("preset"), data=options(labels), **aria("Method"))


def day_controls(
    control: Bind, switch: Bind, first: date, last: date, has_events: bool
) -> list[Component]:
    """Return `period_controls`, and switches that keep away days and any event days."""
    switches = [dmc.Switch(**switch("away"), label=term("Keep away days", _AWAY))]
    if has_events:
        label = term("Keep event days", _EVENT_DAYS)
        switches.append(dmc.Switch(**switch("event_days"), label=label))
    return [*period_controls(control, first, last, with_window=True), *switches]


def date_controls(control: Bind, first: date, last: date) -> list[Component]:
    """Return controls for the first and the last day, for a record from `first` to `last`."""
    return [
        date_box(first, last, **control(field), label=label, placeholder=f"{shown:%Y-%m-%d}")
        for field, label, shown in (("start", "First day", first), ("end", "Last day", last))
    ]


def period_controls(
    control: Bind, first: date, last: date, with_window: bool = False, with_auto: bool = False
) -> list[Component]:
    """Return `date_controls`, and controls for the day type, the season and the peak days."""
    return [
        *date_controls(control, first, last),
        dmc.Select(**control("days"), label="Days", data=options(DAY_TYPES), w=130),
        dmc.Select(
            **control("season"),
            label="Season",
            placeholder="All year",
            data=options({each: each.title() for each in SEASONS}),
            **clearable("Clear the season"),
            w=130,
        ),
        peak_controls(control, (first, last), with_window, with_auto),
    ]
