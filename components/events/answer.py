"""What events delivered, in sentences."""

from collections.abc import Callable, Sequence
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
_NOISE = "That cannot be told from noise: days with no event stray as far from their baselines."
_CLEAR = "That is more than the noise on days with no event."
_NO_RANGE = "There are too few like days with no event to tell that from noise."


def ranged(amount: Reduction, unit: str = "kW") -> str:
    """Return an amount with its range, such as "1.20 kW (0.80 to 1.50)", or a dash."""
    return words.DASH if isnan(amount.kw) else f"{_figure(amount.kw)} {unit}{_range(amount)}"


def subject(events: Sequence[Measured], found: Delivery, zone: str) -> str:
    """Return the words that open the answer, which say what events it is about."""
    names = {each.event.name for each in events}
    name = f" “{names.pop()}”" if len(names) == 1 and events[0].event.name else ""
    if len(events) == 1:
        return f"In the{name} event of {events[0].event.described(zone)}"
    return f"Over {found.events:,}{name} event{'s' * (found.events != 1)}"


def answer(events: Sequence[Measured], found: Delivery, zone: str, is_group: bool) -> list[Any]:
    """Return the reduction with its range, and whether it can be told from noise."""
    if not found.events:
        which = "This event cannot be" if len(events) == 1 else "None of these events can be"
        return [f"{which} measured: {words.listed(sorted({each.why_not for each in events}))}."]
    change, side = _sided(found.reduction)
    own, expected = found.a_participant(change), found.expected_kw / found.participants
    share = f", or {own.kw / expected:.1%} of {kw(expected)}" if expected > 0 else ""
    in_all = f" That is {ranged(change)} in all, from {_houses(found.participants)}." * is_group
    verdict = _NO_RANGE if isnan(own.low_kw) else _CLEAR if own.is_clear else _NOISE
    return [
        f"{subject(events, found, zone)}, use was ",
        html.Strong(f"{kw(own.kw)}{' a participant' * is_group} {side} its baseline"),
        f"{_range(own)}{share}. {verdict}{in_all}",
    ]


def aftermath(found: Delivery, is_group: bool) -> str:
    """Return the snapback and the net energy, as far as they are known."""
    each, told = " a participant" * is_group, []
    if not isnan(found.snapback.kw):
        change, side = _sided(times(found.a_participant(found.snapback), -1))
        told.append(
            f"Snapback: in the {SNAPBACK_HOURS} hours after, use was {ranged(change)}{each} {side} "
            f"its baseline{_doubt(change)}."
        )
    if found.whole_events:
        net, side = _sided(found.net)
        among = f" (of the {found.whole_events:,} whose snapback is seen whole)"
        told.append(
            f"With the hours before and after, an event{among * (found.whole_events < found.events)}"
            f" {'saved' if side == 'below' else 'added'} {ranged(net, 'kWh')}"
            f"{' in all' * is_group}{_doubt(net)}."
        )
    return " ".join(told)


def by_appliance(shares: Sequence[Share], name: Callable[[str], str], planned: float) -> list[Any]:
    """Return which load delivered most, where its load went, and what the plan expected."""
    total, *loads = shares
    plan = "" if isnan(planned) else f" The plan expected {kw(planned)} in all."
    sign = -1 if total.reduction.is_clear and total.reduction.kw < 0 else 1
    clear = [
        each
        for each in loads
        if each.key != REST and each.reduction.is_clear and sign * each.reduction.kw > 0
    ]
    if not clear:
        return [f"No metered appliance’s share can be told from noise.{plan}"]
    top = max(clear, key=lambda each: sign * each.reduction.kw)
    amount, whole = times(top.reduction, sign), sign * total.reduction.kw
    return [
        html.Strong(name(top.key)),
        f" {'delivered' if sign > 0 else 'added'} most: {ranged(amount)}, where all use "
        f"{'fell' if total.reduction.kw > 0 else 'rose'} by {kw(abs(whole))}.{_went(top)}{plan}",
    ]


def _went(share: Share) -> str:
    if not share.cut_kwh > 0:
        return ""
    before, after = max(share.before_kwh, 0), max(share.after_kwh, 0)
    return (
        f" Of its {words.amount(share.cut_kwh)} kWh an event, it used {words.amount(before)} "
        f"before and {words.amount(after)} after."
    )


def _sided(reduction: Reduction) -> tuple[Reduction, str]:
    """Return a reduction as a positive amount, and the side of the baseline that use was on."""
    return (reduction, "below") if reduction.kw >= 0 else (times(reduction, -1), "above")


def _doubt(amount: Reduction) -> str:
    return "" if amount.is_clear or isnan(amount.low_kw) else ", which is within noise"


def _houses(mean: float) -> str:
    return f"{'about ' * (abs(mean - round(mean)) > 1e-6)}{words.counted(round(mean), 'house')}"


def _figure(value: float) -> str:
    return kw(value).removesuffix(" kW")


def _range(amount: Reduction) -> str:
    if isnan(amount.low_kw):
        return ""
    return f" ({_figure(amount.low_kw)} to {_figure(amount.high_kw)})"
