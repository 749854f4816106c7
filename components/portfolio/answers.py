"""A programme, a target and a group's peak, in words."""

from dataclasses import astuple
from typing import Any

from dash import html

from analytics.flexibility.plan import EventWindow
from analytics.model.arrays import ratio
from analytics.model.clock import HOURS, to_date
from analytics.model.peak_days import PeakDays
from analytics.portfolio.demand import GroupDemand
from analytics.portfolio.programme import Programme, Reduction
from analytics.portfolio.resampling import Estimate
from analytics.portfolio.target import Selection
from components.base import words
from components.base.units import kw

KW_A_MW = 1000


def zone_of(programme: Programme) -> str:
    """Return the zone of a programme's hours, for an axis."""
    return programme.timezones[0] if len(programme.timezones) == 1 else "each house’s own"


def shed(
    programme: Programme, total: Reduction, window: EventWindow, peak: PeakDays, enrolment: int
) -> list[Any]:
    """Return the sentences that size a programme, for one participant and for all."""
    houses = programme.participants
    days = peak.described(len(programme.days)).partition(" from")[0]
    if not programme.end_uses:
        whose = words.counted(len(houses), "house")
        return [f"Nothing would be shed from {window} on {days}, in {whose}."]
    estimated = sum(each.is_estimated and bool(each.moved) for each in houses)
    is_all = estimated == sum(bool(each.moved) for each in houses)
    how = "an estimated " if is_all else "a partly estimated " if estimated else ""
    one, every = _with_interval(total.mean), _with_interval(total.mean.times(enrolment))
    scaled = (
        [f" {enrolment:,} such houses would shed ", *every, "."]
        if enrolment == len(houses)
        else [f" If they are like these {len(houses):,}, {enrolment:,} would shed ", *every, "."]
    )
    first = [f"A participant sheds {how}", *one, f" from {window}, on {days}."]
    return first + scaled * (enrolment > 1)


def snapback(programme: Programme, total: Reduction, window: EventWindow) -> str:
    """Return sentences on the share of the load that is shed, and on the snapback."""
    houses = programme.participants
    load_kw = sum(each.window_kw for each in houses) / len(houses)
    shedding = f"{sum(bool(each.moved) for each in houses):,} of {len(houses):,}"
    share = f"{words.percent(total.mean.kw / load_kw)} of" if load_kw > 0 else "against"
    text = f"That is {share} a metered {kw(load_kw)} a house, and {shedding} shed something."
    hour, rise = total.snapback(window)
    if rise.kw <= 0:
        return text
    value, interval = _with_interval(rise)
    return f"{text} The snapback is {value.children}{interval} in the hour from {words.hour(hour)}."


def _with_interval(estimate: Estimate) -> list[Any]:
    is_large = estimate.kw >= KW_A_MW
    values = astuple(estimate.times(1 / KW_A_MW if is_large else 1))
    digits = 3 if values[0] < 0.2 else 2 if values[0] < 10 else 1 if values[0] < 100 else 0
    mean, low, high = (f"{each:z,.{digits}f}".replace("-", "−") for each in values)
    return [html.Strong(f"{mean} {'MW' if is_large else 'kW'}"), f" ({low} to {high})"]


def chosen(selection: Selection) -> list[Any]:
    """Return the sentences that say which houses a target takes, and how they then did."""
    target, days = f"{selection.target_kw:,g} kW", len(selection.days)
    if not selection.houses:
        return [f"The target of {target} is out of reach: no house sheds anything."]
    houses = html.Strong(f"{len(selection.houses):,} of {selection.candidates:,} houses")
    met = html.Strong(f"{selection.is_met.sum()} of {days} days")
    if selection.is_reached:
        lead = [f"The target of {target} takes ", houses, "."]
    else:
        most = f" that shed promise only {kw(selection.promised_kw)} on 9 days in 10."
        lead = [f"The target of {target} cannot be promised: the ", houses, most]
    return [*lead, " In a test, the choice meets it on ", met, "."]


def scored(selection: Selection, names: list[str], peak: PeakDays) -> str:
    """Return sentences on what the chosen houses shed, and on how the choice is tested."""
    days = peak.described(len(selection.days)).partition(" from")[0]
    promise = f" They promise {kw(selection.promised_kw)} on 9 days in 10." * selection.is_reached
    text = (
        f"{words.some(names)}.{promise} The test scores each of {days} on the houses that would be "
        f"chosen without it, which shed {kw(selection.test_kw.mean())} on average."
    )
    stand_in = " Where a house’s own load made a day a peak, another of its days stands in."
    is_shared = all(set(each.days) <= set(selection.days.tolist()) for each in selection.houses)
    return text if is_shared else text + stand_in


def coincident_peak(demand: GroupDemand) -> list[Any]:
    """Return the sentences on a group's highest hour."""
    day, hour = divmod(demand.peak_hour, HOURS)
    metered = f", with {demand.peak_houses:,} metered" * (demand.peak_houses < demand.houses)
    factor = words.percent(ratio(demand.peak_kw, demand.own_peaks_kw))
    return [
        f"The coincident peak of {words.counted(demand.houses, 'house')} is ",
        html.Strong(f"{words.amount(demand.peak_kw)} kW"),
        f", in the hour from {words.hour(hour)} on {words.day(to_date(day))}{metered}. That is "
        f"{kw(demand.peak_kw / demand.peak_houses)} a house, and {factor} of their own peaks "
        f"added up ({words.amount(demand.own_peaks_kw)} kW).",
    ]
