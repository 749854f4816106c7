"""The rows in which classes are edited, and the bundles with their ties."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from analytics.associations.factors import occasion
from analytics.flexibility.plan import LONGEST_WINDOW, SLOT_MINUTES, Plan, clock_time
from analytics.flexibility.replay import Action, ApplianceResult
from analytics.flexibility.ties import Tie
from analytics.model.end_uses import Flexibility, LoadClass
from components.base import words
from components.base.blocks import aria
from components.base.units import duration, kw
from components.controls.day_controls import options

Names = Mapping[str, str]
Bind = Callable[..., dict[str, Any]]

PEAK_LENGTHS = {
    f"{each / 60:g}": duration(each)
    for each in range(SLOT_MINUTES, LONGEST_WINDOW + 1, SLOT_MINUTES)
}
WAITS = (15, 30, 45, 60, 90, 120, 180, 240, 300, 360, 480, 600, 720)
SHARES_MADE_UP = (0, 25, 50, 75, 90, 100, 110, 125, 150)


def class_row(
    key: str, chosen: Flexibility, reason: str, result: list[Any], names: Names, bind: Bind
) -> Component:
    """Return the row that edits an appliance's class, with its reason and its `result`.

    `bind` gives a select its id and value, from "key/field".
    """
    values = {
        "kind": chosen.load_class,
        "minutes": chosen.minutes,
        "made_up": chosen.payback_percent,
    }

    def select(field: str, label: str, choices: dict[str, str], shown: bool = True) -> Component:
        box = dmc.Select(
            **bind(f"{key}/{field}", value=str(values[field])),
            data=options(choices),
            **aria(f"{label} of {names[key]}"),
        )
        return html.Div(box, hidden=not shown, className=field)

    def numbers(usual: Iterable[int], own: int, label: Callable[[int], str]) -> dict[str, str]:
        return {str(each): label(each) for each in sorted({*usual, own})}

    pauses = chosen.load_class is LoadClass.INTERRUPTIBLE
    wait = "pause" if pauses else "delay"
    waits = numbers(WAITS, chosen.minutes, lambda each: f"{wait.title()} up to {duration(each)}")
    shares = numbers(SHARES_MADE_UP, chosen.payback_percent, lambda each: f"{each}% made up")
    selects = [
        select("kind", "Class", {each.value: each.title() for each in LoadClass}),
        select("minutes", f"Longest {wait}", waits, not chosen.is_fixed),
        select("made_up", "Energy made up", shares, pauses),
    ]
    about = html.Div([html.Strong(names[key]), html.Div(reason, className="quiet")])
    cells = [about, html.Div(selects, className="class-controls"), html.Div(result)]
    return html.Div(cells, className="class-row", key=key)


def result(part: ApplianceResult, names: Names) -> list[Any]:
    """Return what became of an appliance in the replay, as a headline and a line of detail."""
    alone = f"Alone it would give {kw(part.alone_kw)}."
    needs = words.listed([names[key] for key in part.bundle.needs])
    times = f"{words.counted(part.times, 'time')}, usually for {duration(part.median_wait)}."
    system = "".join(f" {names[key]} pauses with it." for key in part.air_handlers)
    headline, detail = {
        Action.DELAYED: (kw(part.mean_kw), f"Delayed {times}"),
        Action.PAUSED: (kw(part.mean_kw), f"Paused {times}{system}"),
        Action.CYCLED: (kw(part.mean_kw), f"Cycled on {words.counted(part.times, 'day')}.{system}"),
        Action.HELD: ("Stays", f"It needs {needs}. {alone} Its tie is under Bundles."),
        Action.KEPT: ("Stays", "The target is met without it."),
        Action.IDLE: ("Stays", alone if part.alone_kw else "It has no load there to let go."),
    }[part.action]
    return [html.Strong(headline), html.Div(detail, className="quiet")]


def bundle_box(
    part: ApplianceResult,
    ties: Mapping[str, list[Tie]],
    untied: Collection[str],
    link: Callable[[Tie], str],
    names: Names,
    bind: Bind,
) -> Component:
    """Return a bundle's box, with a switch and links for each tie.

    `ties` holds each pair's rules by the pair's name in a link, `untied` names the pairs that
    are switched off, and `link` gives the address of a tie's rule. `bind` gives a switch its id
    and state, from "pair/bundle".
    """
    bundle = part.bundle
    title = " + ".join(names[key] for key in (bundle.key, *bundle.members))
    is_free = ties.keys() <= set(untied)
    fate = "Moves together, keeping its order and spacing."
    if bundle.needs:
        fate = f"Stays, as it needs {words.listed([names[key] for key in bundle.needs])}."
    elif not part.times:
        what = "limits" if is_free else "limits and ties"
        fate = f"Stays: its {what} let none of its uses leave the window."
        if part.action is Action.KEPT:
            fate = "Stays, as the target is met without it."
    elif bundle.fixed:
        fixed = words.listed([names[key] for key in bundle.fixed])
        fate = f"Moves, except for the uses of {names[bundle.key]} that go with {fixed}."
    elif is_free:
        fate = "Moves by itself, as its ties are broken."
    elif not bundle.members:
        fate = "Moves by itself, unless an appliance that is tied to it is running."
    rows = []
    for pair, rules in ties.items():
        both = words.listed(sorted(names[key] for key in rules[0].pair))
        switch = dmc.Switch(
            **bind(f"{pair}/{bundle.key}", checked=pair not in untied), **aria(f"Tie {both}")
        )
        links = [dcc.Link(_rule(tie, names), href=link(tie)) for tie in rules]
        ignored = html.Div("Broken, so the plan ignores this:", className="quiet")
        rows.append(
            html.Div(
                [switch, html.Div([ignored, *links] if pair in untied else links)], className="tie"
            )
        )
    parts = [html.Strong(title), html.Div(fate, className="quiet"), *rows]
    return html.Div(parts, className="bundle")


def _rule(tie: Tie, names: Names) -> str:
    x, y = names[tie.x], names[tie.y]
    count = f"{tie.held:,} of {tie.cases:,}"
    if tie.hour is not None:
        return f"{occasion('hour', tie.hour)}, when {x} is on, so is {y}: {count} days"
    return f"{y} starts during or soon after {x}: {count} uses of {names[tie.counted]}"


def class_text(chosen: Flexibility) -> str:
    """Return what a plan lets an appliance do, such as "waits up to 2 h"."""
    if chosen.is_fixed:
        return "fixed"
    if chosen.load_class is LoadClass.SCHEDULABLE:
        return f"waits up to {duration(chosen.minutes)}"
    return f"pauses up to {duration(chosen.minutes)}, makes up {chosen.payback_percent}%"


def plan_clauses(plan: Plan, names: Names) -> list[str]:
    """Return a clause for a plan's time to resume, if it has one, and for each broken tie."""
    resuming = [] if plan.resume is None else [f"resuming at {clock_time(plan.resume)}"]
    pairs = (sorted(names[key] for key in pair) for pair in plan.broken)
    return [*resuming, *(f"{' and '.join(pair)} untied" for pair in pairs)]
