"""Computes a house's summary for the portfolio."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..associations.activations import Activity
from ..describe.use import TOTAL, Use, average_use, peak_hour, use_of
from ..flexibility.bills import Billing, Supply
from ..flexibility.impact import LoadImpact
from ..flexibility.load_history import LoadHistory
from ..flexibility.plan import Plan
from ..flexibility.replay import replay
from ..flexibility.tariffs import EXAMPLE_TARIFF
from ..model.clock import HOURS
from ..model.days import EVERY_DAY
from ..model.house import House, Role
from ..model.peak_days import PeakDays, window_mean
from ..model.temperature import daily_celsius
from ..prediction.day_ahead.group import Member
from ..prediction.day_ahead.outlook import house_outlooks
from ..progress import Progress, silent
from .links import main_finding, typed_links
from .summary import HouseSummary, Peak, RecentHours

RECENT_DAYS = 730  # so that a forecast has learnt from each season before its backtest
WEEK = 7  # Predictability needs one to learn from and one to score, with both types of day.


def summarise(house: House, progress: Progress = silent) -> HouseSummary:
    """Return a house's summary under the default plan and limits. This reads every minute."""
    history = LoadHistory.of(house, Activity.of(house, progress))
    end_uses = {each.key: each.end_use for each in house.loads}
    types = {key: each.rule_type for key, each in end_uses.items() if each and each.rule_type}

    progress("Mining rules", 0)
    links, finding = typed_links(history, types), main_finding(history)

    progress("Replaying the default plan", 0)
    replayed = replay(history, Plan(broken=house.broken_ties)) if house.loads else None
    moved = [each.bundle.key for each in replayed.appliances if each.times] if replayed else []
    share, predicted_days = _predictability(house)
    use = use_of(house)
    profile_kw = average_use(house, use, EVERY_DAY) / 1000
    flexibility = _flexibility_fields(history, replayed.impact if replayed else None)
    days = (
        flexibility["first_day"]
        - house.usage.days.start
        + np.arange(len(flexibility["reduction_kw"]))
    )
    return HouseSummary(
        **flexibility,
        use_kw=PeakDays("highest").measure(house)[days],
        celsius=daily_celsius(replace(house, weather=None))[days],
        moved=list(dict.fromkeys(types.get(key, house[key].name) for key in moved)),
        predictability=share,
        predicted_days=predicted_days,
        profile_kw=profile_kw.round(4).tolist() if np.isfinite(profile_kw).any() else [],
        types=[name for key, name in types.items() if house[key].role is Role.APPLIANCE],
        links=links,
        recent=_recent_hours(house),
        finding=finding,
        peak=_peak(house, use),
    )


def _predictability(house: House) -> tuple[float, int]:
    """Return 1 − Σ|load − forecast| / Σ load in the event window, and the days that were scored.

    The share is at least 0, and NaN with too few days.
    """
    first = house.usage.days.start + WEEK
    made, window = house_outlooks(house, [TOTAL], first)[TOTAL].forecast, PeakDays().window
    load, error = (
        window_mean(kw, window) for kw in (made.actual_kw, made.actual_kw - made.forecast_kw)
    )
    scored = np.isfinite(error) & ~made.unlearnt
    days, total = int(scored.sum()), float(load[scored].sum())
    if days < WEEK or total <= 0:
        return np.nan, days
    return max(0.0, 1 - float(np.abs(error[scored]).sum()) / total), days


def _recent_hours(house: House) -> RecentHours:
    whole = Member.of(replace(house, weather=None))  # Stored weather changes with no new run.
    older = max(len(whole.kw) - RECENT_DAYS, 0)
    celsius = whole.celsius[older:] if np.isfinite(whole.celsius).any() else whole.celsius[:0]
    return RecentHours(whole.first_day + older, whole.kw[older:], celsius)


def _flexibility_fields(history: LoadHistory, impact: LoadImpact | None) -> dict[str, Any]:
    """Return the summary's fields from a replay, which are NaN if no day could be replayed."""
    names = "dependable_kw", "mean_kw", "window_kw", "rebound_kw", "saving_a_day"
    if impact is None:
        return {"first_day": 0, "reduction_kw": np.zeros(0)} | dict.fromkeys(names, np.nan)
    days = impact.days - impact.days[0]
    reduction = np.full(days[-1] + 1, np.nan)
    reduction[days] = impact.reduction_kw
    billing = Billing.of(history, Supply.of(history), EXAMPLE_TARIFF, EVERY_DAY)
    return {
        "first_day": int(impact.days[0]),
        "reduction_kw": reduction,
        "dependable_kw": impact.dependable_kw,
        "mean_kw": impact.mean_kw,
        "window_kw": impact.window_kw,
        "rebound_kw": impact.rebound.kw,
        "saving_a_day": float(billing.savings(impact).mean()),
    }


def _peak(house: House, use: Use) -> Peak | None:
    if (found := peak_hour(use)) is None:
        return None
    return Peak(found[1] / 1000, house.usage.days.start * HOURS + found[0], bool(use.meters.totals))
