"""The fields of the tariff editor."""

from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from analytics.flexibility.tariffs import LONGEST_CURRENCY, NO_CURRENCY, Tariff
from analytics.model.days import DAY_TYPES, SEASONS
from components.base.blocks import aria, clearable, icon
from components.base.units import HALF_HOURS
from components.controls.boxes import number_box
from components.controls.day_controls import options

NEW_RATE = {"start": 0, "end": 0, "price": None, "days": "all", "season": None}
_DAYS = {each: "Every day" if each == "all" else each.title() for each in DAY_TYPES}
ABOUT = (
    "Prices are per kWh. The time-of-use price is the standard one, except where a rate below "
    "applies; of two, the lower row does. A rate may pass midnight, and equal times mean all day."
)
_PRICE: dict[str, Any] = {"least": None, "step": 0.01}


def field_id(field: Any) -> dict[str, Any]:
    """Return the id of the control for one of the tariff's fields."""
    return {"flexibility-tariff": field}


def rate_id(row: Any, field: Any) -> dict[str, Any]:
    """Return the id of the control for a field of the rate in one row."""
    return {"flexibility-rate": row, "field": field}


def remove_id(row: Any) -> dict[str, Any]:
    """Return the id of the button that removes the rate in one row."""
    return {"flexibility-rate-remove": row}


def fields(tariff: Tariff, name: str) -> list[Component]:
    """Return the editor's controls, filled in from a tariff and the name to offer for it."""

    def bound(field: str) -> dict[str, Any]:
        return {"id": field_id(field), "value": getattr(tariff, field)}

    # Real prices are in a real currency, which the example has not.
    unit = bound("currency") | ({"value": ""} if tariff.currency == NO_CURRENCY else {})
    currency = {"maxLength": LONGEST_CURRENCY}
    return [
        dmc.TextInput(id=field_id("name"), value=name, label="Name", w=260),
        dmc.TextInput(**unit, label="Currency", inputProps=currency, w=100),
        number_box(**bound("flat"), label="Flat price", **_PRICE, w=130),
        number_box(**bound("standard"), label="Standard price", **_PRICE, w=130),
    ]


def rate_rows(rates: Sequence[Mapping[str, Any]]) -> list[Component]:
    """Return a row of controls for each time-of-use rate, given as its fields' values."""
    return [_rate_row(row, rate) for row, rate in enumerate(rates)]


def _rate_row(row: int, rate: Mapping[str, Any]) -> Component:
    def select(field: str, label: str, choices: Mapping[Any, str], **props: Any) -> Component:
        return dmc.Select(
            id=rate_id(row, field),
            value=None if rate[field] is None else str(rate[field]),
            label=label,
            data=options({str(value): text for value, text in choices.items()}),
            **props,
        )

    seasons = {each: each.title() for each in SEASONS}
    cells = [
        select("start", "From", HALF_HOURS, w=96),
        select("end", "To", HALF_HOURS, w=96),
        select("days", "On", _DAYS, w=130),
        select("season", "In", seasons, w=140, placeholder="All year", **clearable("All year")),
        number_box(id=rate_id(row, "price"), value=rate["price"], label="Price", **_PRICE, w=110),
        dmc.ActionIcon(
            icon("trash"),
            id=remove_id(row),
            n_clicks=0,
            variant="subtle",
            size=36,
            **aria(f"Remove rate {row + 1}"),
        ),
    ]
    return html.Div(cells, className="controls", role="group", **aria(f"Rate {row + 1}"))
