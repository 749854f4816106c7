"""Follow-on rules: what starts soon after what."""

from typing import Any

import dash_mantine_components as dmc
from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import day_count, words
from components.base.blocks import card, changer, controls, folded, pending, term
from components.base.units import duration
from components.controls.boxes import number_box
from components.controls.day_controls import every_day_button
from components.rules import follow_on as draw
from components.rules.findings import headline, no_days
from pages.framework.guests import for_guests
from pages.framework.table import Sheet, Table
from pages.framework.view import Stored
from pages.rules.view import clear_buttons, is_guest, may_loosen, opens_on_click, view
from services.runs import Run
from services.views.days import count_days
from services.views.rules import follow_on
from services.views.rules.query import FOLLOW_ON_FIELDS, LONGEST_MINUTES, RulesQuery

FINDINGS = 5

_MINUTES = {
    "delay": ("Within", "How long after the first ends the second may start, and still follow."),
    "pause": ("Longest pause", "A silence up to this long, as between rinses, does not end a use."),
    "shortest": ("Shortest use", "Shorter uses are ignored, such as a door light or a blip."),
}
_SHARES = {
    "share": ("Share, at least", "From 0 to 1. The larger of the two shares must reach it."),
    "times": ("Times chance, at least", "The share that follows, over the share by chance."),
}
_UNPROVEN = "Also rules that could be chance (q over 0.05), or that held under 5 times."
_LIMITS = FOLLOW_ON_FIELDS - {"run", "preset"}


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    rules = follow_on.table(run, query)
    x, y = rules["antecedent"], rules["consequent"]
    shown = rules[list(draw.COLUMNS)]  # The others tell of single days, which no guest may see.
    named = shown.assign(id=x + "," + y, antecedent=x.map(run.names), consequent=y.map(run.names))
    return Sheet("follow_on", draw.LISTED, named, analysis="follow_on")


_follows = view.part("follow-table", {*FOLLOW_ON_FIELDS, "follow_sort"})
table = Table(view, "follow-table", _sheet, "follow_sort", _follows, for_guests=True)
opens_on_click(table.id, "cellClicked", "openFollowOn")


def layout(run: Run, query: RulesQuery) -> list[Any]:
    shared = RulesQuery.granted()

    def number(field: str, text: tuple[str, str], **props: Any) -> Component:
        bound, least = view.control(field, query), getattr(shared, field, 0)
        return number_box(**bound, label=term(*text), least=least, w=160, **props)

    minutes = {"unit": "min", "whole": True, "most": LONGEST_MINUTES, "step": 5}
    unproven = dmc.Switch(**view.switch("unproven", query), label=term("Unproven too", _UNPROVEN))
    settings = controls(
        *(number(field, text, **minutes) for field, text in _MINUTES.items() if not shared),
        number("share", _SHARES["share"], most=1, step=0.05),
        number("times", _SHARES["times"], step=0.5),
        unproven if may_loosen("unproven") else None,
    )
    is_set = any(field in query.chosen() for field in (*_MINUTES, *_SHARES, "unproven"))
    return [
        card(
            "",
            folded("Limits" if shared else "Timing and limits", settings, is_open=is_set),
            html.Div(pending("rules-follow-on", 240), className="findings"),
        ),
        card("Every follow-on rule", table.layout(clickable=True)),
    ]


@callback(Output("rules-follow-on", "children"), view.part("follow-on", FOLLOW_ON_FIELDS))
@for_guests
def draw_follow_on(stored: Stored) -> list[Any]:
    run, query = view.read(stored)
    if not (days := count_days(run, query.selection)).counted:
        return [no_days(days, None if is_guest() else every_day_button())]
    rules, about = follow_on.table(run, query), day_count.over(days)
    kind = "follow-on rule" if query.unproven else "proven follow-on rule"
    actions = clear_buttons(query, _LIMITS)
    if rules.empty and is_guest():
        about += " Only the shared rules are searched."
    elif rules.empty:
        about += " Nothing follows anything else often enough to pass these limits."
        if query.share or query.times > 1 or not query.unproven:
            loosest = {"share": 0, "times": 1, "unproven": True}
            actions.append(changer("Show the weaker ones", loosest, "link-button filled xs"))
    else:
        about += (
            " One appliance starts during another’s use, or soon after. Click one for its evidence."
        )
    if (step := run.house.step) > 1:
        about += f" Delays are no finer than the readings, which are {duration(step)} apart."
    title = f"No {kind}" if rules.empty else words.counted(len(rules), kind)
    rows = [
        draw.finding_row(each, run.names, query.delay)
        for _, each in follow_on.leading(run, query, FINDINGS).iterrows()
    ]
    return [headline(title, about, *actions), html.Div(rows)]
