"""What the page opens with: the findings in sentences, and the map with its hour picker."""

from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from analytics.associations.factors import FACTORS, SLOTS, slots_text, unit
from analytics.associations.presets import Status
from analytics.associations.rules import too_short
from components import words
from components.blocks import aria, card, controls, notice, pending
from components.day_controls import options
from components.figures import graph
from components.rules import charts
from components.rules.findings import candidate_row, changer, finding_row, opening
from components.rules.measures import MEASURES, slot_labels
from pages.guests import for_guests
from pages.rules.view import filtered, is_guest, opens_on_click, view
from pages.view import Stored
from services.runs import Run
from services.views.days import count_days
from services.views.rules import found
from services.views.rules.found import Answer
from services.views.rules.query import DAY_FIELDS, LIMIT_FIELDS, RulesQuery

PAIRS, MORE_PAIRS = 12, 60
ARROW = "A → B: when A is on, so is B."
_COLOURS = {"days_together": "Times together"} | {
    field: MEASURES[field].title
    for field in ("confidence", "lift", "energy_kwh", "utility_confidence")
}


def layout(run: Run, query: RulesQuery) -> list[Component]:
    colours = {
        key: text for key, text in _COLOURS.items() if key != "energy_kwh" or run.house.powered
    }
    choices = controls(
        None
        if is_guest()
        else _choice(query, "by", "Split by", {each: each.title() for each in FACTORS}, 170),
        _choice(query, "colour", "Colour", colours, 230),
    )
    picker = html.Div(id="rules-picker", role="group", **aria("Pick an hour or a range"))
    chart = html.Div(graph("rules-map", "Rules by pair and time", 344), id="rules-map-place")
    foot = [
        dmc.Text(id="rules-map-note", className="quiet"),
        dmc.Switch(**view.switch("more", query), label="More pairs", size="xs"),
    ]
    return [
        card("", pending("rules-findings", 262)),
        card(
            "When each pair goes together",
            html.Div(html.Div([picker, chart], className="rules-map"), className="scrolls"),
            dmc.Group(foot, justify="space-between"),
            dcc.Store("rules-slots"),
            about="Pick from the top row, or step with ← and →. Drag or shift-click for a range. "
            "Click a cell for its evidence.",
            actions=choices,
        ),
    ]


def _choice(
    query: RulesQuery, field: str, label: str, labels: dict[Any, str], width: int
) -> Component:
    return dmc.Select(
        **view.control(field, query),
        data=options(labels),
        leftSection=html.Span(label, className="quiet"),
        leftSectionWidth=64,
        leftSectionPointerEvents="none",
        w=width,
        **aria(label),
    )


@callback(Output("rules-findings", "children"), filtered)
@for_guests
def draw_findings(stored: Stored) -> list[Any]:
    run, query = view.read(stored)
    answer = found.answer(run, query)
    rows = [
        *(finding_row(each, run.names) for each in answer.findings),
        *(
            candidate_row(each.finding, run.names, each.reason, each.is_proven)
            for each in answer.candidates
        ),
    ]
    days = count_days(run, query.selection)
    about = days.sentence if answer.rules else f"{days.sentence} {_why_not(run, query, answer)}"
    text = [
        html.H2(_headline(query, answer), className="headline"),
        html.Div(about, className="quiet"),
    ]
    narrowing = query.narrowing - DAY_FIELDS if is_guest() else query.narrowing
    actions = [
        *(
            changer(f"{count:,} {status}", {"status": [status]}, f"chip status {status}")
            for status in (Status.NEW, Status.FADING, Status.EXPIRED)
            if (count := answer.statuses[status]) and not query.status
        ),
        changer("Clear the filters", dict.fromkeys(sorted(narrowing)), "chip")
        if narrowing
        else None,
        changer("See the paper’s view", {"preset": "paper"}, "link-button filled xs")
        if not (answer.rules or query.paper or is_guest())
        else None,
    ]
    return [
        html.Div([html.Div(text), html.Div(actions, className="chips")], className="heading"),
        html.Div(rows, className="findings") if rows else None,
        _doubts(run, query, answer),
    ]


def _headline(query: RulesQuery, answer: Answer) -> str:
    at = "at" if query.by == "hour" else "on" if query.by == "weekday" else "in"
    is_part = 0 < len(query.slots) < len(SLOTS[query.by])
    when = f" {at} {_slots(query, query.slots)}" if is_part else ""
    is_usual = query.narrowing.isdisjoint({"confidence", "together", "q"})
    kind = "proven rule" if is_usual and not query.paper else "rule"
    if not answer.rules:
        if query.narrowing - {*DAY_FIELDS, query.slot_field}:
            return f"No rule passes these filters{when}"
        return f"No {kind}{when}"
    pairs = words.counted(answer.pairs, "pair")
    return f"{words.counted(answer.rules, kind)}{when}, in {pairs} of appliances"


def _slots(query: RulesQuery, slots: tuple[int, ...]) -> str:
    is_one_hour = query.by == "hour" and len(slots) == 1
    return words.hour(slots[0]) if is_one_hour else slots_text(query.by, slots)


def _why_not(run: Run, query: RulesQuery, answer: Answer) -> str:
    short = too_short(run.house, query.limits) or ""
    if answer.candidates:
        return f"{short} These come closest, and each fails a limit."
    return short or "Nothing that these filters let through is together more often than chance."


def _doubts(run: Run, query: RulesQuery, answer: Answer) -> Component | None:
    if not query.paper or not answer.rules:
        return None
    doubts = answer.doubts
    text = [
        html.Strong("Utility confidence is not a probability. "),
        "It favours whatever is on most of the time. "
        f"Of {words.counted(answer.rules, 'rule')}, {doubts.chance:,} could be chance, and "
        f"{doubts.unreliable:,} held less than 3 times in 4.",
    ]
    if (worst := doubts.worst) is None:
        return notice(text)
    text.append(
        f" {run.names[worst.antecedent]} → {run.names[worst.consequent]} "
        f"({_slots(query, (worst.slot,))}) scores {words.percent(doubts.worst_score)}, yet "
        f"held on {worst.days_together:,} of {worst.days_antecedent:,} {unit(query.by)}."
    )
    return notice(text, changer("See that rule", opening(worst), "link-button light xs"))


@callback(
    Output("rules-map", "figure"),
    Output("rules-map-place", "hidden"),
    Output("rules-map-note", "children"),
    Output("rules-slots", "data"),
    view.part("map", {*LIMIT_FIELDS, "colour", "more"}),
)
@for_guests
def draw_map(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    pairs = found.pair_map(run, query, MORE_PAIRS if query.more else PAIRS)
    if not pairs.pairs:
        note = f"No rule passes the filters in any {query.by}."
    elif len(pairs.pairs) < pairs.all_pairs:
        note = f"{ARROW} The leading {len(pairs.pairs)} rows of {pairs.all_pairs:,}."
    else:
        note = ARROW
    slots = {
        "by": query.by,
        "all": slots_text(query.by, pairs.slots).capitalize(),
        "field": query.slot_field,
        "first": pairs.slots.start,
        "ticks": charts.slot_ticks(query.by),
        "labels": slot_labels(query.by),
        "rules": found.rules_by_slot(run, query),
    }
    figure = charts.pair_map(pairs, run.names, query.by, query.colour, run.house.timezone)
    return figure, not pairs.pairs, note, slots


clientside_callback(
    ClientsideFunction("rules", "drawPicker"), Input("rules-slots", "data"), view.input
)
opens_on_click("rules-map", "clickData")
