"""The house's outdoor temperature: where it comes from, and choosing stored weather for houses."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import card, controls, folded
from components.base.messages import go_to, notify
from components.controls.day_controls import options
from components.controls.lists import SEARCHED_AT_SERVER
from pages.data.corrections import job
from pages.data.view import view
from pages.framework.house_search import house_offers
from pages.framework.view import Stored
from services.houses import weather
from services.runs import Run, open_run
from services.runtime.actor import Level, may
from services.views.query import house_path
from services.views.weather import HouseWeather, house_weather

_NONE = "none"


def layout(run: Run) -> Component:
    """Return the card that says what temperature the house has, with an analyst's controls."""
    found = house_weather(run)
    may_change = may(Level.ANALYST) and run.pin == open_run(run.house_id).pin
    facts = [_source(run, found)]
    if found.stored or found.has_sensor:
        facts.append(f"It covers {found.days_known:,} of {words.counted(found.days, 'day')}.")
    elif may_change:
        facts.append("To give it some, drop a file of times and temperatures above.")
    actions = [_last_file(found), _picker(run)] if may_change else []
    return card("Weather", html.P(" ".join(facts)), *actions, id="weather")


def _source(run: Run, found: HouseWeather) -> str:
    if (stored := found.stored) is None:
        has = "its own" if found.has_sensor else "no"
        return f"This house has {has} outdoor temperature."
    span = words.span(*stored.celsius.dates(run.house.timezone))
    shared = f", shared by {stored.houses:,} houses" * (stored.houses > 1)
    own = " The house’s own sensor comes first." * found.has_sensor
    return f"{stored.name}, {span}{shared}.{own}"


def _last_file(found: HouseWeather) -> Component | None:
    if found.stored is None or len(found.stored.files) < 2:
        return None
    last = found.stored.files[-1]
    label = "Take it back" + " from all" * (found.stored.houses > 1)
    return dmc.Group(
        [
            dmc.Text(f"Last added: {last.name}, on {words.day(last.added_at)}."),
            dmc.Button(label, id="weather-withdraw", variant="default", size="xs"),
        ]
    )


def _picker(run: Run) -> Component | None:
    if not (stored := weather.list_weather()):
        return None
    zone, own = run.house.timezone, run.weather.id if run.weather else _NONE
    labels = {each.id: f"{each.name} ({words.span(*each.celsius.dates(zone))})" for each in stored}
    which = dmc.Select(
        id="weather-choice",
        label="Stored weather",
        data=options({_NONE: "None"} | labels),
        value=own,
        searchable=True,
        w=400,
        maw="100%",
    )
    also = dmc.MultiSelect(
        id="weather-houses",
        label="Also for",
        placeholder="No other house",
        data=house_offers("", [], but=run.house_id),
        value=[],
        **SEARCHED_AT_SERVER,
        w=280,
    )
    lacking = dmc.Checkbox(
        id="weather-lacking", label=f"And for every house in {zone} that has none", checked=False
    )
    button = dmc.Button("Use it", id="weather-use", variant="default")
    form = dmc.Stack([controls(which, also, button), lacking], gap="sm")
    return folded("Choose stored weather, for this house or for many", form)


@callback(
    Output("weather-houses", "data"),
    Input("weather-houses", "searchValue"),
    State("weather-houses", "value"),
    view.state,
    prevent_initial_call=True,
)
def search_houses(text: str | None, chosen: list[str], stored: Stored) -> list[Any]:
    return house_offers(text, chosen, but=view.run_of(stored).house_id)


@callback(
    Input("weather-use", "n_clicks"),
    State("weather-choice", "value"),
    State("weather-houses", "value"),
    State("weather-lacking", "checked"),
    view.state,
    running=[(Output("weather-use", "disabled"), True, False)],
    prevent_initial_call=True,
)
def use(_: int, chosen: str | None, others: list[str], for_all: bool, stored: Stored) -> None:
    if chosen is None:
        return notify("Choose the weather first.", problem=True)
    run = view.run_of(stored)
    lacking = weather.lacking_weather(run.house.timezone) if for_all else []
    houses = [run.house_id, *others, *lacking]
    job.start(weather.request_giving(None if chosen == _NONE else chosen, houses))
    return None


@callback(
    Input("weather-withdraw", "n_clicks"),
    view.state,
    running=[(Output("weather-withdraw", "disabled"), True, False)],
    prevent_initial_call=True,
)
def withdraw(_: int, stored: Stored) -> None:
    # The page's own version is named, so that a second click takes back no more.
    if version := (run := view.run_of(stored)).weather:
        notify(f"{weather.withdraw_file(version)} was taken back.")
        go_to(house_path(run.house_id, view.name))
