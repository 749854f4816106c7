"""What the page opens with: the leading pairs and routines, or what it means to have none."""

from typing import Any

from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import day_count, words
from components.base.blocks import card, changer, folded
from components.controls.day_controls import every_day_button
from components.rules import pairs as draw
from components.rules.findings import at_slots, headline, no_days
from pages.framework.guests import for_guests
from pages.framework.view import Stored
from pages.rules.view import clear_buttons, is_guest, view
from services.runs import Run
from services.views.days import count_days
from services.views.rules import pairs
from services.views.rules.pairs import Linked
from services.views.rules.query import PAIRS_FIELDS, RulesQuery

FINDINGS, WEAK_FINDINGS = 5, 3


def layout(run: Run, query: RulesQuery) -> Component:
    """Drawn at once, since a callback would wait for the charts' scripts to load."""
    told = html.Div(_findings(run, query), id="rules-linked", className="stack findings of-pairs")
    return card("", told)


@callback(
    Output("rules-linked", "children"), view.part("linked", PAIRS_FIELDS), prevent_initial_call=True
)
@for_guests
def draw_findings(stored: Stored) -> list[Any]:
    return _findings(*view.read(stored))


def _findings(run: Run, query: RulesQuery) -> list[Any]:
    days = count_days(run, query.selection)
    if not days.counted:
        return [no_days(days, None if is_guest() else every_day_button())]
    found, when = pairs.linked(run, query), at_slots("hour", query.clock_hours)
    actions, about = clear_buttons(query, PAIRS_FIELDS - {"run", "preset"}), day_count.over(days)
    meaning = ""
    if title := draw.tally(found):
        about += " The strongest first, by size and kW. Click one for its evidence."
    elif is_guest() or pairs.may_hide_links(query):
        title = "No clear link passes these filters"
    else:
        none = "Nothing is linked" if query.weak else "No clear link"
        title = "Only weak links" if len(found.pairs.x) else none
        follow_on, hourly = pairs.tying_rules(run, query)
        meaning = draw.independence(_subject(run, query), days.counted, follow_on, hourly)
        if follow_on:
            actions.append(changer("See the follow-on rules", {"tab": "follow-on"}))
        elif hourly:
            actions.append(changer("See the hourly rules", {"tab": "same-hour"}))
    rows = [draw.finding_row(each, run.names, not query.hour) for each in found.leading(FINDINGS)]
    empty = {"no-routines": not found.routines, "no-pairs": not len(found.pairs.x)}
    return [
        html.Div(
            headline(title + when, about, *actions),
            className=" ".join(mark for mark, is_so in empty.items() if is_so),
        ),
        html.P(meaning, className="answer") if meaning else None,
        html.Div(rows) if rows else None,
        _weak(run, query, found, is_open=not rows),
    ]


def _subject(run: Run, query: RulesQuery) -> str:
    named = words.some([run.names[key] for key in query.involving or query.among])
    if query.hour:
        return f"In these hours, {named or 'these appliances'}"
    return named or "These appliances"


def _weak(run: Run, query: RulesQuery, found: Linked, is_open: bool) -> Component | None:
    if not (count := len(found.weak_pairs.x)):
        return None
    rows = [draw.finding_row(each, run.names, not query.hour) for each in found.weak(WEAK_FINDINGS)]
    title = f"{words.counted(count, 'weak link')}, which {draw.WEAK}"
    return folded(title, html.Div(rows), is_open=is_open)
