"""What is on in any hour, proven or not, and the large loads that meet. Neither is for guests."""

from typing import Any

from dash import Output, callback, html
from dash.development.base_component import Component

from components.base.blocks import card, pending, side_by_side
from components.controls.downloads import download_buttons
from components.rules import hours as draw
from pages.framework.downloading import on_download
from pages.framework.view import Stored
from pages.rules.view import is_guest, view
from services.views.downloads import Download
from services.views.rules import hours

_MEETINGS = "rules-meetings"
_FORMATS = ("CSV", "Excel")
_follows = view.part("hours", hours.FIELDS)

on_download(
    view, _MEETINGS, lambda stored: Download.of("coincidence", *view.read(stored)), _FORMATS
)


def layout() -> list[Component]:
    """Return the places of both cards."""
    if is_guest():
        return []
    return [pending("rules-hours", 420), pending(_MEETINGS, 0)]


@callback(Output("rules-hours", "children"), _follows)
def draw_hours(stored: Stored) -> Component:
    run, query = view.read(stored)
    found, names = hours.hours_of(run, query), run.names
    sentence = draw.load_sentence(found.hours, found.is_busiest, found.kw, found.on, names)
    tables = side_by_side(
        html.Div(draw.on_table(found.on, found.hours, names, run.house.steady_keys)),
        html.Div(draw.together_table(found.together, found.hours, names)),
    )
    return card(
        "Hour by hour",
        html.P(sentence, className="answer"),
        None if found.on.empty else tables,
        about=f"All that was observed, proven or not. Hours are in {run.house.timezone}.",
        actions=draw.stepper(found.hours),
    )


@callback(Output(_MEETINGS, "children"), _follows)
def draw_meetings(stored: Stored) -> Any:
    run, query = view.read(stored)
    found = hours.large_loads(run, query)
    if (table := found.frame).empty:
        return None
    step = run.house.step
    return card(
        draw.meeting_title(step),
        html.P(draw.meeting_sentence(table, query.clock_hours, step), className="answer"),
        draw.meeting_table(table, step),
        about=" ".join(["Loads of 1 kW or more, linked or by chance.", *found.notes]),
        actions=download_buttons(_MEETINGS, _FORMATS),
    )
