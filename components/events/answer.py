"""What events delivered, in sentences."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from math import isnan
from typing import Any

from dash import html

from analytics.events.appliances import REST, Share
from analytics.events.baselines.ranges import Reduction
from analytics.events.baselines.record import SNAPBACK_HOURS
from analytics.events.delivery import Delivery, times
from analytics.events.measuring import Measured
from components.base import words
from components.base.units import kw

NO_EVENTS = (
    "An event is a time at which homes were asked, or priced, to change their use. Once an analyst "
    "adds some, this page shows what each delivered against a baseline, and what came back after."
)
_NOISE = "It is within noise: days with no event stray as far."
_CLEAR = "It is more than the noise on days with no event."
_NO_RANGE = "There are too few like days with no event to tell that from noise."


def ranged(amount: Reduction, unit: str = "kW") -> str:
    """Return an amount with its range, such as "1.20 kW (0.80 to 1.50)", or a dash."""
    if isnan(amount.kw):
        return words.DASH
    return f"{_figure(amount.kw, amount)} {unit}{_range(amount)}"


def _subject(events: Sequence[Measured], found: Delivery, zone: str) -> str:
    """Return the words that open the answer, which say what events it is about."""
    names = {each.event.name for each in events}
    name = f" “{names.pop()}”" if len(names) == 1 and events[0].event.name else ""
    if len(events) == 1:
        return f"In the{name} event of {events[0].event.described(zone)}"
    return f"Over {found.events:,}{name} event{'s' * (found.events != 1)}"


def answer(events: Sequence[Measured], found: Delivery, zone: str, is_group: bool) -> list[Any]:
    """Return the reduction with its range, and whether it can be told from noise."""
    if not found.events:
        one = f"The event of {events[0].event.described(zone)} cannot be"
        which = one if len(events) == 1 else "None of these events can be"
        return [f"{which} measured: {words.listed(sorted({each.why_not for each in events}))}."]
    change, side = _sided(found.reduction)
    own, expected = found.a_participant(change), found.expected_kw / found.participants
    share = f", or {own.kw / expected:.1%} of {kw(expected)}" if expected > 0 else ""
    total = f"{ranged(change)} in all, " * (found.participants > 1)
    in_all = f" That is {total}from {_houses(found.participants)}." * is_group
    verdict = _NO_RANGE if isnan(own.low_kw) else _CLEAR if own.is_clear else _NOISE
    return [
        f"{_subject(events, found, zone)}, use was ",
        html.Strong(f"{_figure(own.kw, own)} kW{' a participant' * is_group} {side} its baseline"),
        f"{_range(own)}{share}.{in_all} {verdict}",
    ]


def aftermath(found: Delivery, is_group: bool) -> str:
    """Return the snapback and the net energy, as far as they are known."""
    each, told = " a participant" * is_group, []
    if not isnan(found.snapback.kw):
        change, side = _sided(times(found.a_participant(found.snapback), -1))
        lead = "Snapback" if side == "above" else "No snapback is seen"
        told.append(
            f"{lead}: in the {SNAPBACK_HOURS} hours after, use was {ranged(change)}{each} {side} "
            f"its baseline{_doubt(change)}."
        )
    if found.whole_events:
        net, side = _sided(found.net)
        among = f" That is over the {found.whole_events:,} events whose snapback is seen whole."
        told.append(
            f"With the hours before and after, an event {'saved' if side == 'below' else 'added'} "
            f"{ranged(net, 'kWh')}{' in all' * is_group}{_doubt(net)}."
            + among
            * (found.whole_events < found.events)
        )
    return " ".join(told)


def by_appliance(shares: Sequence[Share], name: Callable[[str], str], planned: float) -> list[Any]:
    """Return which load delivered most, where its load went, and what the plan expected."""
    total, *loads = shares
    plan = f" The plan expected {kw(planned)} in all." if abs(planned) > 0 else ""
    sign = -1 if total.reduction.is_clear and total.reduction.kw < 0 else 1
    top = max((each for each in loads if each.key != REST), key=lambda e: sign * e.reduction.kw)
    amount, whose = times(top.reduction, sign), html.Strong(name(top.key))
    if not amount.kw > 0:
        return [f"No metered load used {'less' if sign > 0 else 'more'} than its baseline.{plan}"]
    if not amount.is_clear:
        doubt = f", {ranged(amount)}, but that is within noise.{plan}"
        return [f"The largest {'reduction' if sign > 0 else 'increase'} was in ", whose, doubt]
    moved = f"{'fell' if total.reduction.kw > 0 else 'rose'} by {kw(abs(total.reduction.kw))}"
    told = f" most: {ranged(amount)}, where all use {moved}.{_went(top)}{plan}"
    return [whose, f" {'delivered' if sign > 0 else 'added'}{told}"]


def _went(share: Share) -> str:
    if not share.cut_kwh > 0:
        return ""
    extra = {"before": share.before_kwh, "after": share.after_kwh}
    parts = [f"{words.amount(kwh)} was used {when}" for when, kwh in extra.items() if kwh >= 0.005]
    unseen = share.cut_kwh - sum(max(kwh, 0) for kwh in extra.values())
    parts.append(f"{words.amount(unseen)} was not seen again" if unseen > 0 else "none was saved")
    return f" Of its {words.amount(share.cut_kwh)} kWh an event, {words.listed(parts)}."


def _sided(reduction: Reduction) -> tuple[Reduction, str]:
    """Return a reduction as a positive amount, and the side of the baseline that use was on."""
    return (reduction, "below") if reduction.kw >= 0 else (times(reduction, -1), "above")


def _doubt(amount: Reduction) -> str:
    return "" if amount.is_clear or isnan(amount.low_kw) else ", which is within noise"


def _houses(mean: float) -> str:
    return f"{'about ' * (abs(mean - round(mean)) > 1e-6)}{words.counted(round(mean), 'house')}"


def _figure(value: float, amount: Reduction) -> str:
    """Write one end of an amount. All have the same decimals, and a tiny one keeps its sign."""
    size = max(abs(each) for each in astuple(amount) if not isnan(each))
    return f"{value:,.{2 if size >= 0.1 else 3 if size >= 0.02 else 4}f}".replace("-", "−")


def _range(amount: Reduction) -> str:
    if isnan(amount.low_kw):
        return ""
    return f" ({_figure(amount.low_kw, amount)} to {_figure(amount.high_kw, amount)})"
