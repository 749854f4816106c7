"""What a replay comes to, in sentences and figures."""

from collections.abc import Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from analytics.flexibility.bills import Billing
from analytics.flexibility.impact import LoadImpact
from analytics.flexibility.plan import Plan, clock_time
from analytics.flexibility.replay import Action, Replay
from analytics.flexibility.tariffs import EXAMPLE_TARIFF
from analytics.model.end_uses import LoadClass
from components.base import words
from components.base.blocks import notice, plain_table, stat, stats, term
from components.base.units import kw, money

FEW_DAYS = 10  # with fewer, even the worst of them may not hold on 9 days in 10
NOTABLE_SHARE = 0.01
SAID_TIES = 2
SAID_HOURS = 4

MEANINGS = {
    "Mean reduction": "The mean kW that the plan takes out of the window, over the replayed days.",
    "Dependable": "The reduction to count on for 9 in 10 such days: the worst of ten replayed "
    "days, or the third worst of thirty. Away days are included.",
    "Rebound": "How much the highest half hour outside the window rises as load snaps back, on the "
    "average day. It is negative where that half hour falls.",
    "Saving": "What the plan saves on the replayed days, at the tariff's time-of-use prices.",
}


def sentence(replay: Replay, plan: Plan, names: Mapping[str, str]) -> list[Any]:
    """Return what the plan would have taken out of the peak, or why it takes nothing."""
    impact, doing = replay.impact, _doing(replay, plan, names)
    if not replay.appliances:
        return [f"Every appliance is fixed, so nothing leaves {plan.window}."]
    if not doing:
        why = _ties(replay, names) or "What could move has no load there to let go."
        return [f"Nothing leaves {plan.window}. {why}"]
    days = words.counted(len(impact.days), "peak day" if plan.days.peak else "day")
    return [
        f"Over {days}, {doing} would have taken ",
        html.Strong(kw(impact.mean_kw)),
        f" out of {plan.window}, of the {kw(impact.window_kw)} metered there.",
    ]


def details(replay: Replay, names: Mapping[str, str]) -> str:
    """Return the reduction by hour, why none is dependable, and the ties, if anything moves."""
    if not any(each.times for each in replay.appliances):
        return ""
    said = _by_hour(replay.impact), _undependable(replay), _ties(replay, names)
    return " ".join(filter(None, said))


def _doing(replay: Replay, plan: Plan, names: Mapping[str, str]) -> str:
    """Such as "cycling AC with Furnace at 50% and delaying Dryer", the largest reduction first."""
    moved: dict[Action, list[str]] = {}
    for part in (each for each in replay.appliances if each.times):
        system = " with ".join(names[key] for key in (part.bundle.key, *part.air_handlers))
        moved.setdefault(part.action, []).append(system)
    verbs = {
        Action.DELAYED: "delaying {}",
        Action.PAUSED: "pausing {}",
        Action.CYCLED: f"cycling {{}} at {plan.strategy.cycling}%",
    }
    return words.listed([verbs[each].format(words.some(moved[each], 2)) for each in moved])


def _by_hour(impact: LoadImpact) -> str:
    means = [each.mean_kw for each in impact.hours() if each.in_window]
    if len(means) > SAID_HOURS:
        return f"By hour, that is from {_kw_range(min(means), max(means))}."
    figures = words.listed([kw(each).removesuffix(" kW") for each in means])
    return f"By hour, that is {figures} kW." if len(means) > 1 else ""


def _undependable(replay: Replay) -> str:
    if replay.impact.dependable_kw > 0:
        return ""
    idle = int((replay.impact.reduction_kw <= 0).sum())
    is_cycled = any(part.action is Action.CYCLED for part in replay.appliances)
    why = (
        "too little ran for cycling to save any" if is_cycled else "nothing was on that could leave"
    )
    return f"None of it is dependable: on {idle:,} of those days, {why}."


def _kw_range(low: float, high: float) -> str:
    return f"{kw(low).removesuffix(' kW')} to {kw(high)}"


def _ties(replay: Replay, names: Mapping[str, str]) -> str:
    """What moves together and what is held back, the largest loads first."""
    said = []
    for part in sorted(replay.appliances, key=lambda each: -each.alone_kw):
        bundle = part.bundle
        if part.action is Action.HELD and part.alone_kw:
            needs = words.listed([names[key] for key in bundle.needs])
            said.append(f"A tie to {needs} holds back {names[bundle.key]} ({kw(part.alone_kw)}).")
        elif part.times and bundle.fixed:
            fixed = words.listed([names[key] for key in bundle.fixed])
            said.append(f"Uses of {names[bundle.key]} that go with {fixed} are not moved.")
        elif part.times and bundle.members:
            together = sorted(names[key] for key in (bundle.key, *bundle.members))
            said.append(f"{words.listed(together)} must move together.")
    return " ".join(list(dict.fromkeys(said))[:SAID_TIES])


def basis(replay: Replay, names: Mapping[str, str]) -> str:
    """Return which days were replayed and which were left out, in sentences."""
    days, estimated = len(replay.impact.days), replay.impact.estimated_share
    said = [f"A simulation on past data: {words.counted(days, 'day')} replayed, away days too."]
    if left_out := replay.days_with_data - days:
        worst = max(replay.appliances, key=lambda part: part.days_missing)
        said.append(
            f"{words.counted(left_out, 'day is', 'days are')} left out, as a meter of something "
            f"that can move was silent ({names[worst.bundle.key]} on {worst.days_missing:,})."
        )
    if estimated >= NOTABLE_SHARE:
        said.append(
            "Where other meters were silent or the record ends, their usual load stands in: "
            f"{words.percent(estimated)} of the energy."
        )
    if days < FEW_DAYS:
        said.append("That is too few days to rely on the dependable figure.")
    return " ".join(said)


def figures(impact: LoadImpact, billing: Billing) -> Component:
    """Return cards for the mean and dependable reductions, the rebound and the saving."""
    rebound, tariff, days = impact.rebound, billing.tariff, len(impact.days)
    counted, above = words.counted(days, "day"), (impact.reduction_kw > 0).sum()
    reached = (impact.reduction_kw >= impact.dependable_kw).sum()
    dependably = (
        f"Reached on {reached:,} of {counted}"
        if impact.dependable_kw > 0
        else f"Nothing on {days - above:,} of {counted}"
    )
    saving = billing.savings(impact).sum()
    caveat = ", at made-up prices" if tariff == EXAMPLE_TARIFF else ""
    shown = {
        "Mean reduction": (kw(impact.mean_kw), f"Above 0 on {above:,} of {counted}"),
        "Dependable": (kw(impact.dependable_kw), dependably),
        "Rebound": (kw(rebound.kw), f"To {kw(rebound.peak_kw)}, at {clock_time(rebound.at)}"),
        "Saving": (money(saving, tariff.currency), f"Over {counted}{caveat}"),
    }
    return stats(*(stat(term(name, MEANINGS[name]), *each) for name, each in shown.items()))


def hours(impact: LoadImpact, zone: str) -> Component:
    """Return a table of the reduction in each hour of the window and just after, with its range."""
    rows = [
        [
            f"{clock_time(each.start)} to {clock_time(each.end)}"
            + ", after" * (not each.in_window),
            kw(each.load_kw),
            kw(each.mean_kw),
            _kw_range(each.low_kw, each.high_kw),
        ]
        for each in impact.hours()
    ]
    headings = [f"Hour ({zone})", "As it was", "Reduction", "Range on 8 days in 10"]
    return plain_table("The reduction hour by hour", headings, rows)


def peaks(impact: LoadImpact) -> str:
    """Return on how many single days the plan makes a new peak."""
    rebound, days = impact.rebound, words.counted(len(impact.days), "day")
    return f"The plan makes a new peak on {rebound.days_with_new_peak:,} of {days}."


def warnings(replay: Replay, plan: Plan) -> list[Component]:
    """Return notices about the replay, such as whether the plan meets its target."""
    impact, rebound, said = replay.impact, replay.impact.rebound, []
    if plan.target_kw is not None:
        when = "on 9 days in 10" if plan.dependably else "on average"
        target = f"The target of {kw(plan.target_kw)} {when}"
        kept = sum(part.action is Action.KEPT for part in replay.appliances)
        reached = impact.dependable_kw if plan.dependably else impact.mean_kw
        met = f"{target} is met, and {words.counted(kept, 'appliance')} can be left alone."
        if not replay.reaches_target:
            said.append(notice(f"{target} is out of reach: {kw(reached)} at most.", problem=True))
        else:
            said.append(notice(met if kept else f"{target} is met, with all that can move."))
    if rebound.is_new_peak:
        peak = (
            f"The plan makes a new peak at {clock_time(rebound.at)}: {kw(rebound.peak_kw)} on "
            f"the average day, whose highest half hour was {kw(impact.peak_kw)}."
        )
        said.append(notice(f"{peak} {_cure(plan)}"))
    return said


def _cure(plan: Plan) -> str:
    if plan.resume is not None:
        return "Resume in the quiet hours to spread it out."
    if plan.strategy.release == 0 and any(
        each.load_class is LoadClass.INTERRUPTIBLE for each in plan.classes.values()
    ):
        return "A staggered release may lower it."
    return "Longer delays, shorter pauses or a target may lower it."


def no_day(plan: Plan) -> str:
    """Return why no day can be replayed, and what would give one."""
    if any(not each.is_fixed for each in plan.classes.values()):
        return (
            f"On none of the chosen days is {plan.window} metered for everything that can move. "
            "Choose other hours or days, or make an appliance with little data fixed."
        )
    return f"On none of the chosen days is {plan.window} metered. Choose other hours or days."


def habits(replay: Replay, billing: Billing) -> list[Any]:
    """Return a comparison of moving appliances in bundles and one by one, with no target."""
    ways = {"In bundles": replay.with_ties, "One by one": replay.without_ties}
    figures = {
        way: (each.mean_kw, each.dependable_kw, billing.savings(each).sum())
        for way, each in ways.items()
    }
    cost = [alone - tied for tied, alone in zip(*figures.values(), strict=True)]
    rows = [
        [way, kw(mean), kw(dependable), money(saving, billing.tariff.currency)]
        for way, (mean, dependable, saving) in [*figures.items(), ("Cost of habits", cost)]
    ]
    text = "Respecting this household’s habits costs nothing in this window."
    if round(cost[0], 3):
        text = (
            f"Respecting this household’s habits {'costs' if cost[0] > 0 else 'gains'} "
            f"{kw(abs(cost[0]))}, against moving its appliances one by one."
        )
    headings = ["Moved", "Mean reduction", "Dependable", "Saving"]
    table = plain_table("The cost of habits", headings, rows) if any(cost) else None
    return [html.P(text, className="answer"), table]
