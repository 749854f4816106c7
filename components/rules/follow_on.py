"""Follow-on rules as sentences, as columns, and as a chart of their delays."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go
from dash import html
from dash.development.base_component import Component

from analytics.associations.follow_on.rules import FollowOnLimits
from analytics.model.spans import Times
from components.base import words
from components.base.units import duration
from components.charts.figures import ACCENT, MUTED, figure
from components.controls.grid import Column, out_of
from components.rules.findings import notable_tag, row, tag
from components.rules.measures import MEASURES, pair_columns

Rule = Any  # a row of the follow-on table
Names = Mapping[str, str]

_BINS = 24
_WIDTHS = (1, 2, 5, 10, 15, 30, 60)  # minutes

COLUMNS = {
    each.field: each
    for each in (
        *pair_columns("After this", "this starts"),
        Column(
            "consequent_share",
            "Uses that follow",
            "percent",
            hint="The share of the second’s uses that start during the first, or soon after it.",
            width=76,
        ),
        Column("following", "Following", "count", width=88),
        Column("consequent_activations", "Of uses", "count", hint="The second’s", width=64),
        Column(
            "chance",
            "By chance",
            "percent",
            hint="The same share, with the second’s uses moved to the same time on like days.",
            width=64,
        ),
        Column(
            "antecedent_share",
            "Uses followed",
            "percent",
            hint="The share of the first’s uses that the second follows.",
            width=76,
        ),
        Column("followed", "Followed", "count", width=84),
        Column("antecedent_activations", "Of first’s uses", "count", width=84),
        Column(
            "median_delay",
            "Median delay (min)",
            "count",
            hint="From the end of the first. Below 0, the first was still on.",
            width=88,
        ),
        MEASURES["q_value"],
        MEASURES["status"],
    )
}

LISTED = [
    *(COLUMNS[each] for each in ("antecedent", "consequent", "consequent_share")),
    *out_of(replace(COLUMNS["following"], width=112), COLUMNS["consequent_activations"]),
    *(COLUMNS[each] for each in ("chance", "antecedent_share")),
    *out_of(replace(COLUMNS["followed"], width=112), COLUMNS["antecedent_activations"]),
    *(COLUMNS[each] for each in ("median_delay", "q_value", "status")),
]


def named_columns(x: str, y: str) -> dict[str, Column]:
    """Return COLUMNS for one rule, with titles that say whose uses each share counts."""
    titles = {
        "consequent_share": f"{y}’s uses that follow",
        "chance": f"{y}’s uses, by chance",
        "antecedent_share": f"{x}’s uses that are followed",
    }
    return COLUMNS | {field: replace(COLUMNS[field], title=each) for field, each in titles.items()}


def _is_proven(rule: Rule) -> bool:
    return bool(rule["q_value"] <= FollowOnLimits().max_q)


def sentence(rule: Rule, names: Names, within: int) -> list[Any]:
    """Return a rule as a sentence, by the larger of its two shares. `within` is in minutes."""
    x, y = (html.Strong(names[rule[side]]) for side in ("antecedent", "consequent"))
    share, soon = words.percent(rule["confidence"]), f"within {duration(within)}"
    if rule["antecedent_share"] > rule["consequent_share"]:
        count = html.Strong(f"{rule['followed']:,} of {rule['antecedent_activations']:,}")
        return [f"{share} of the ", x, "’s uses are followed by the ", y, f" {soon}: ", count, "."]
    count = html.Strong(f"{rule['following']:,} of {rule['consequent_activations']:,}")
    chance = f". By chance, {words.percent(rule['chance'])}."
    return [f"{share} of the ", y, f"’s uses start {soon} of the ", x, ": ", count, chance]


def _other_side(rule: Rule, names: Names) -> str:
    """The share that the sentence leaves out."""
    if rule["antecedent_share"] > rule["consequent_share"]:
        return (
            f"{rule['following']:,} of the {names[rule['consequent']]}’s "
            f"{rule['consequent_activations']:,} uses follow "
            f"({words.percent(rule['consequent_share'])}; "
            f"by chance, {words.percent(rule['chance'])})"
        )
    return (
        f"{rule['followed']:,} of the {names[rule['antecedent']]}’s "
        f"{rule['antecedent_activations']:,} uses are followed"
    )


def usual_delay(rule: Rule, x: str) -> str:
    """Return a rule's median delay as a phrase, such as "5 min after the Washer ends"."""
    if 0 <= (delay := rule["median_delay"]) < 1:
        return f"as the {x} ends"
    return f"while the {x} is on" if delay < 0 else f"{duration(delay)} after the {x} ends"


def finding_row(rule: Rule, names: Names, within: int) -> Component:
    """Return a rule as a sentence that opens its evidence. `within` is in minutes."""
    about = [
        None if _is_proven(rule) else tag("unproven"),
        notable_tag(rule["status"]),
        f"{_other_side(rule, names)} · typically {usual_delay(rule, names[rule['antecedent']])}",
    ]
    change = {"follow": [rule["antecedent"], rule["consequent"]]}
    look = "" if _is_proven(rule) else "candidate"
    return row(sentence(rule, names, within), about, rule["confidence"], change, look)


def delay_chart(delays: Times, within: int, x: str) -> dict[str, Any]:
    """Return a histogram of minutes after `x` ends, up to `within`. Negative ones share a bar."""
    width = next((each for each in _WIDTHS if each * _BINS >= within), _WIDTHS[-1])
    counts = np.bincount(delays[delays >= 0] // width, minlength=within // width + 1)
    starts = width * np.arange(len(counts))
    after = go.Bar(
        x=starts + width / 2,
        y=counts,
        width=0.9 * width,
        name="After it",
        marker={"color": ACCENT},
        customdata=np.column_stack([starts, np.minimum(starts + width - 1, within)]),
        hovertemplate="%{customdata[0]} to %{customdata[1]} min: %{y:,} uses<extra></extra>",
    )
    during = go.Bar(
        x=[-width],
        y=[int((delays < 0).sum())],
        width=0.9 * width,
        name=f"While the {x} was on",
        marker={"color": MUTED},
        hovertemplate="While it was on: %{y:,} uses<extra></extra>",
    )
    return figure(
        during,
        after,
        height=210,
        barmode="overlay",
        xaxis={"title": f"Minutes after the {x} ends", "fixedrange": True, "showgrid": False},
        yaxis={"title": "Uses", "fixedrange": True, "dtick": 1 if len(delays) < 12 else None},
    )
