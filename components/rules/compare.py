"""A comparison of two periods, in words."""

from collections.abc import Callable, Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from analytics.associations.compare import REAL_CHANGES, Change
from analytics.associations.factors import Factor
from analytics.model.days import SEASONS, DayCount, DaySelection, Season
from components.base import words
from components.rules.findings import claim, row, tag
from components.rules.measures import SIDES

_VERBS = {
    Change.STRONGER: "grew ",
    Change.WEAKER: "grew ",
    Change.MORE_OFTEN: "held ",
    Change.LESS_OFTEN: "held ",
}


def sides(before: DaySelection) -> tuple[str, str]:
    """Return the words that follow a figure of the first period, and one of the second."""
    if before.but_season is None:
        return SIDES
    return f"in {before.season or 'other seasons'}", f"in {before.but_season}"


def verdict(tally: Mapping[Change, int], versus: str, hours: str, thing: str = "rule") -> str:
    """Return a headline that counts the changes. `hours` is a phrase from `at_slots`."""
    when = ("In the later days" if versus == "earlier" else f"In {versus}") + hours
    real = [change for change in tally if change in REAL_CHANGES]
    told = [
        f"{words.counted(tally[change], thing) if change is real[0] else f'{tally[change]:,}'} "
        f"{_VERBS.get(change, '')}{change}"
        for change in real
    ]
    return f"{when}, {words.listed(told) or f'no {thing} clearly changed'}"


def periods(before: DayCount, after: DayCount) -> dict[str, str]:
    """Return each period in words, such as "90 days of winter", by its side."""

    def told(days: DayCount) -> str:
        chosen, count = days.selection, words.counted(days.counted, "day")
        if before.selection.but_season:
            return f"{count} of {chosen.season or 'other seasons'}"
        first, last = days.record
        season = f" of {chosen.season}" if chosen.season else ""
        return f"{count}{season} from {words.span(chosen.start or first, chosen.end or last)}"

    return {"before": told(before), "after": told(after)}


def change_row(
    rule: Any, names: Mapping[str, str], factor: Factor, endings: tuple[str, str]
) -> Component:
    """Return a row of the comparison as a clickable sentence. `endings` are from `sides`.

    The later period leads, if it has a count to give.
    """
    x, y, slot = rule["antecedent"], rule["consequent"], rule[factor]
    lead, other = SIDES[::-1] if rule["days_antecedent_after"] else SIDES
    ending = dict(zip(SIDES, endings, strict=True))
    together, tried, observed = (
        {side: rule[f"days_{count}_{side}"] for side in SIDES}
        for count in ("together", "antecedent", "observed")
    )
    text = claim(factor, slot, names[x], names[y], together[lead], tried[lead])
    text.append(f" {ending[lead]}. {ending[other].capitalize()}, ")
    if tried[other]:
        text += [html.Strong(f"{together[other]:,} of {tried[other]:,}"), "."]
    else:
        text.append(f"the {names[x]} was never on then.")
    about: list[Any] = [tag(rule["change"])]
    if rule["change"] in (Change.MORE_OFTEN, Change.LESS_OFTEN):  # The sentence cannot show that.
        now, was = (f"{together[side]:,} of {observed[side]:,}" for side in (lead, other))
        about.append(f"{now} observed, against {was}")
    opens = {"rule": f"{x},{y},{slot}", "period": lead}
    return row(text, about, rule[f"confidence_{lead}"], opens, "brief")


def choices(opposite: Callable[[Season], Season | None]) -> dict[str, str]:
    """Return the label of each comparison on offer. `opposite` gives a season's counterpart."""
    return {"earlier": "Later days with earlier"} | {
        each: f"{each.title()} with {opposite(each) or 'other seasons'}" for each in SEASONS
    }
