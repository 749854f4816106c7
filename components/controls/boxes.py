"""The boxes in which numbers and dates are typed. assets/boxes.js checks and reads them.

Their value is the text as typed. Mantine's own boxes alter that without a word: they take a comma
for a decimal point, move a number into range, and erase a date or roll it over.
"""

from datetime import date
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from analytics.analyses.settings import as_text
from components.base.blocks import aria, icon

PAUSE_MS = 500  # in typing, after which the page follows

READS_BOXES = "reads-boxes"
"""The class of a button that must not act while a box holds text that cannot be used."""


def number_box(
    least: float | None = 0,
    most: float | None = None,
    step: float = 1,
    whole: bool = False,
    unit: str = "",
    **props: Any,
) -> Component:
    """Return a box for a number from `least` to `most`, which the arrow keys change by `step`."""
    checks = {"box": "whole" if whole else "number", "min": least, "max": most, "step": step}
    keys = {} if least is None else {"inputMode": "decimal"}  # A phone's has no minus sign.
    return _box(checks, rightSection=unit or None, inputProps=keys, **props)


def date_box(first: date, last: date, **props: Any) -> Component:
    """Return a box, with a calendar, for a day from `first` to `last`."""
    calendar = dmc.ActionIcon(
        icon("calendar"),
        className="opens-calendar",
        variant="subtle",
        color="gray",
        **aria("Open the calendar"),
    )
    checks = {"box": "date", "min": first, "max": last}
    return _box(checks, rightSection=calendar, **{"w": 140, **props})


def _box(
    checks: dict[str, Any], value: object = None, className: str = "", **props: Any
) -> Component:
    data = {f"data-{name}": as_text(each) for name, each in checks.items() if each is not None}
    text = "" if value is None else as_text(value)
    given: dict[str, Any] = {"debounce": PAUSE_MS, **data, **props}
    return dmc.TextInput(value=text, className=f"box {className}", **given)
