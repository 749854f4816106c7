"""A comparison of two periods, in words."""

from collections.abc import Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from analytics.associations.compare import REAL_CHANGES, Change
from analytics.associations.days import DayCount, DaySelection
from analytics.associations.factors import Factor
from components import words
from components.rules.findings import claim, row, tag
from components.rules.measures import SIDES

_VERBS = {
    Change.STRONGER: "grew ",
    Change.WEAKER: "grew ",
    Change.MORE_OFTEN: "held ",
    Change.LESS_OFTEN: "held ",
}


def sides(before: DaySelection) -> tuple[str, str]:
    """What follows a figure of the first period, and of the second."""
    if before.but_season is None:
        return SIDES
    return f"in {before.season or 'other seasons'}", f"in {before.but_season}"


def verdict(tally: Mapping[Change, int], versus: str, hours: str) -> str:
    when = ("In the later days" if versus == "earlier" else f"In {versus}") + hours
    real = [change for change in tally if change in REAL_CHANGES]
    told = [
        f"{words.counted(tally[change], 'rule') if change is real[0] else f'{tally[change]:,}'} "
        f"{_VERBS.get(change, '')}{change}"
        for change in real
    ]
    return f"{when}, {words.listed(told) or 'no rule clearly changed'}"


def period(days: DayCount) -> str:
    chosen, count = days.selection, words.counted(days.counted, "day")
    if chosen.season or chosen.but_season:
        return f"{count} of {chosen.season or 'other seasons'}"
    return (
        f"{count} from {words.span(chosen.start or days.record[0], chosen.end or days.record[1])}"
    )


def change_row(
    rule: Any, names: Mapping[str, str], factor: Factor, endings: tuple[str, str]
) -> Component:
    """`rule` is a row of the comparison."""
    x, y, slot = rule["antecedent"], rule["consequent"], rule[factor]
    before, after = endings
    now = rule["days_together_after"], rule["days_antecedent_after"]
    text = [*claim(factor, slot, names[x], names[y], *now), f" {after}. {before.capitalize()}, "]
    if tried := rule["days_antecedent_before"]:
        text += [html.Strong(f"{rule['days_together_before']:,} of {tried:,}"), "."]
    else:
        text.append(f"the {names[x]} was never on then.")
    change = {"rule": f"{x},{y},{slot}"}
    return row(text, [tag(rule["change"])], rule["confidence_after"], change, "brief")
