"""The hour-by-hour explorer and the large loads that meet, as sentences and short tables."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from analytics.associations.factors import slots_text
from analytics.model.clock import HOURS
from components.base import words
from components.base.blocks import changer, chips, folded, plain_table

SHOWN_APPLIANCES, SHOWN_MEETINGS = 8, 5


def when(hours: Sequence[int]) -> str:
    """Return the start of a sentence about some clock hours, such as "At 17–20 h"."""
    return f"At {slots_text('hour', hours)}" if 0 < len(hours) < HOURS else "Over the whole day"


def stepper(hours: Sequence[int]) -> Component:
    """Return buttons for the hour before these, and the hour after."""
    before, after = (hours[0] - 1) % HOURS, (hours[-1] + 1) % HOURS
    return chips(
        changer(f"← {slots_text('hour', [before])}", {"hour": str(before)}),
        changer(f"{slots_text('hour', [after])} →", {"hour": str(after)}),
    )


def load_sentence(
    hours: Sequence[int],
    is_busiest: bool,
    kw: float | None,
    on: pd.DataFrame,
    names: Mapping[str, str],
) -> str:
    """Return how much is drawn in these hours, and by what most of all."""
    start = when(hours) + (", the busiest hour," if is_busiest else "")
    if on.empty:
        return f"{start} no appliance was observed on these days."
    if not on["hours_on"].any():
        rest = f" They drew {_kw(kw)} kW on standby." if kw else ""
        return f"{start} no appliance was ever on.{rest}"
    first = on.iloc[0]
    name, part, whole = names[first["appliance"]], first["hours_on"], first["hours_observed"]
    if kw is None:
        return f"{start} {name} is on most often: {part:,} of {whole:,} {_unit(hours).lower()}."
    return (
        f"{start} the metered appliances draw {_kw(kw)} kW on average. "
        f"The largest is {name}, with {_kw(first['mean_kw'])} kW."
    )


def on_table(
    on: pd.DataFrame, hours: Sequence[int], names: Mapping[str, str], steady: Collection[str]
) -> list[Any]:
    """Return the table of what is on. All but the largest loads are folded away.

    `steady` has the keys of the loads that are always on at one level.
    """
    powers = _known(on, {"kw_when_on": "kW when on", "mean_kw": "Mean kW"})
    headings = ["On", _unit(hours), *powers.values()]
    rows = [
        [
            names[row["appliance"]],
            "Always, steady"
            if row["appliance"] in steady
            else _share(row["hours_on"], row["hours_observed"]),
            *(_kw(row[each]) for each in powers),
        ]
        for row in on.to_dict("records")
    ]
    rest = rows[SHOWN_APPLIANCES:]
    more = folded(f"{len(rest)} more", plain_table("What else is on", headings, rest))
    return [plain_table("What is on", headings, rows[:SHOWN_APPLIANCES]), more if rest else None]


def together_table(
    pairs: pd.DataFrame, hours: Sequence[int], names: Mapping[str, str]
) -> Component:
    """Return the table of what is on together, with the proven links marked."""
    if pairs.empty:
        return html.P("No two appliances were on together in this time.", className="quiet")
    powers = _known(pairs, {"kw_together": "kW"})
    rows = [
        [
            _both(names[row["first"]], names[row["second"]]),
            _share(row["hours_together"], row["hours_observed"]),
            *(_kw(row[each]) for each in powers),
            _verdict(row),
        ]
        for row in pairs.to_dict("records")
    ]
    headings = ["On together", _unit(hours), *powers.values(), "Link"]
    return plain_table("What is on together", headings, rows)


def meeting_title(step: int) -> str:
    """Return the heading of the large loads, for readings that are `step` minutes long."""
    return f"Large loads {_at_once(step)}"


def meeting_sentence(table: pd.DataFrame, hours: Sequence[int], step: int) -> str:
    """Return the likeliest high peak of two large loads, from the table of `coincidence`."""
    first = table.iloc[0]
    if not first["days_together"]:
        return f"{when(hours)}, no two large loads were seen to run {_at_once(step)}."
    kw, reach = words.amount(first["peak_kw"]), "reach" if step == 1 else "average"
    return (
        f"{when(hours)}, {first['first']} and {first['second']} run {_at_once(step)} on "
        f"{_days(first)}, and then {reach} {kw}\N{NO-BREAK SPACE}kW."
    )


def meeting_table(table: pd.DataFrame, step: int) -> Component | None:
    """Return the leading rows of that table, or None if no two loads met."""
    rows = [
        [
            _both(row["first"], row["second"]),
            _days(row),
            f"{words.percent(row['chance_low'])} to {words.percent(row['chance_high'])}",
            "{} ({} to {})".format(
                *(words.amount(row[each]) for each in ("peak_kw", "peak_low_kw", "peak_high_kw"))
            ),
            words.amount(row["highest_kw"]),
        ]
        for row in table[table["days_together"] > 0].head(SHOWN_MEETINGS).to_dict("records")
    ]
    kw = "Peak kW" if step == 1 else f"{step}-minute kW"
    headings = ["Loads", "Meet on", "95% interval", f"{kw} (8 days in 10)", "Highest kW"]
    return plain_table(meeting_title(step), headings, rows) if rows else None


def _at_once(step: int) -> str:
    if step == 1:
        return "at the same time"
    return "in the same " + {30: "half hour", 60: "hour"}.get(step, f"{step} minutes")


def _known(table: pd.DataFrame, headings: Mapping[str, str]) -> dict[str, str]:
    """The headings of those columns that have a value. On/off data has no kW."""
    return {column: text for column, text in headings.items() if table[column].notna().any()}


def _both(first: str, second: str) -> Component:
    """A name may hold a + or an "and" of its own, so the joining word is set apart."""
    return html.Span([first, html.Span(" with ", className="quiet"), second])


def _verdict(row: Mapping[Any, Any]) -> Component:
    if row["is_linked"] and not row["weak"]:
        return html.Strong("Proven")
    return html.Span("Weak" if row["is_linked"] else "Unproven", className="quiet")


def _unit(hours: Sequence[int]) -> str:
    return "Days" if len(hours) == 1 else "Hours"


def _share(part: int, whole: int) -> str:
    return (
        f"{part:,}\N{NO-BREAK SPACE}of\N{NO-BREAK SPACE}{whole:,} ({words.percent(part / whole)})"
    )


def _days(row: Any) -> str:
    days = f"{row['days_together']:,} of {words.counted(row['days_observed'], 'day')}"
    return f"{days} ({words.percent(row['chance'])})"


def _kw(value: float | None) -> str:
    if value is None or math.isnan(value):
        return words.DASH
    return "< 0.01" if 0 < value < 0.005 else f"{value:,.2f}"
