"""What the page opens with: how many rules pass, and the leading ones as sentences."""

from typing import Any

from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import day_count, words
from components.base.blocks import card, changer, notice
from components.controls.day_controls import every_day_button
from components.rules import findings as draw
from pages.framework.guests import for_guests
from pages.framework.view import Stored
from pages.rules.view import clear_buttons, filtered, is_guest, view
from services.runs import Run
from services.views.days import count_days
from services.views.rules import found
from services.views.rules.found import Answer
from services.views.rules.query import DAY_FIELDS, FILTER_FIELDS, RulesQuery


def layout(run: Run, query: RulesQuery) -> Component:
    """Drawn at once, since a callback would wait for the charts' scripts to load."""
    findings = html.Div(_findings(run, query), id="rules-findings", className="stack findings")
    return card("", findings)


@callback(Output("rules-findings", "children"), filtered, prevent_initial_call=True)
@for_guests
def draw_findings(stored: Stored) -> list[Any]:
    return _findings(*view.read(stored))


def _findings(run: Run, query: RulesQuery) -> list[Any]:
    days = count_days(run, query.selection)
    if not days.counted:
        return [draw.no_days(days, None if is_guest() else every_day_button())]
    answer = found.answer(run, query)
    title = _title(query, answer)
    rows = [draw.finding_row(each, run.names) for each in answer.findings]
    for each in answer.candidates:
        rows.append(draw.candidate_row(each.finding, run.names, each.reason, each.is_proven))
    about = f"{day_count.over(days)} {_basis(run, query, answer)}"
    return [
        draw.headline(title, about, *_actions(query, answer)),
        html.Div(rows) if rows else None,
        _doubts(run, query, answer),
    ]


def _is_proof(query: RulesQuery) -> bool:
    """Whether whatever passes is proven."""
    return not query.paper and query.narrowing.isdisjoint({"confidence", "together", "q"})


def _title(query: RulesQuery, answer: Answer) -> str:
    when = draw.at_slots(query.by, query.slots)
    kind = "proven rule" if _is_proof(query) else "rule"
    if answer.rules:
        pairs = words.counted(answer.pairs, "pair")
        return f"{words.counted(answer.rules, kind)}{when}, in {pairs} of appliances"
    if query.narrowing - {*DAY_FIELDS, query.slot_field}:
        return f"No rule passes these filters{when}"
    return f"No {kind}{when}"


def _basis(run: Run, query: RulesQuery, answer: Answer) -> str:
    if answer.rules:
        proof = f"Each held at least {query.confidence:.0%} of the time, and more than by chance. "
        return f"{proof if _is_proof(query) else ''}Click one for its evidence."
    short = found.why_too_short(run, query) or ""
    if answer.candidates:
        return f"{short} These come closest, and each fails a limit."
    if is_guest():
        return short or "Only the shared rules are searched."
    return short or "Nothing that these filters let through is together more often than chance."


def _actions(query: RulesQuery, answer: Answer) -> list[Component]:
    actions = [] if query.status else draw.status_chips(answer.statuses)
    actions += clear_buttons(query, FILTER_FIELDS - {"run", "preset", "by"})
    if not (answer.rules or query.paper or is_guest()):
        actions.append(changer("See the paper’s view", {"preset": "paper"}))
    return actions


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
        f" {run.names[worst.antecedent]} → {run.names[worst.consequent]}"
        f"{draw.at_slots(query.by, (worst.slot,))} scores {words.percent(doubts.worst_score)}, yet "
        f"held on {draw.out_of(worst.days_together, worst.days_antecedent, query.by)}."
    )
    return notice(text, changer("See that rule", draw.evidence_link(worst), "link-button light xs"))
