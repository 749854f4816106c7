"""Computes a house's summary for the portfolio."""

import numpy as np

from ..associations.pairs.table import clear_links
from ..describe.use import TOTAL, Use, average_use, peak_hour, use_of
from ..flexibility.load_history import LoadHistory
from ..model.clock import HOURS, to_date
from ..model.days import EVERY_DAY, watched_rows
from ..model.house import House, Role
from ..model.peak_days import PeakDays, window_mean
from ..prediction.day_ahead.outlook import house_outlooks
from .links import main_finding, typed_links
from .programme import Participant
from .shapes import shape_of
from .summary import Details, Figures, HouseSummary, Peak

WEEK = 7  # Predictability needs one to learn from and one to score, with both types of day.


def summarise(history: LoadHistory, own: Participant | None) -> HouseSummary:
    """Return a house's summary. `own` is what it sheds on its own peak days, if that is known."""
    house, usage = history.house, history.house.usage
    end_uses = {each.key: each.end_use for each in house.loads}
    types = {key: each.rule_type for key, each in end_uses.items() if each and each.rule_type}
    share, predicted_days = _predictability(house)
    use = use_of(house)
    profile_kw = average_use(house, use, EVERY_DAY) / 1000
    shape = shape_of(profile_kw)
    figures = Figures(
        first_day=to_date(usage.days[0]),
        last_day=to_date(usage.days[-1]),
        timezone=house.timezone,
        coverage=float(usage.observed[watched_rows(house)].mean()),
        appliances=len(house.loads),
        pairs=clear_links(history.pair_counts) if house.loads else None,
        shape=shape,
        daily_kwh=float(profile_kw.sum()) if shape else None,
        mean_kw=own.mean_kw if own else None,
        dependable_kw=own.dependable_kw if own else None,
        window_kw=own.window_kw if own else None,
        moved=", ".join(own.moved) if own else None,
        predictability=share,
        predicted_days=predicted_days,
    )
    details = Details(
        profile_kw=profile_kw.round(4).tolist() if np.isfinite(profile_kw).any() else [],
        types=[name for key, name in types.items() if house[key].role is Role.APPLIANCE],
        links=typed_links(history, types),
        finding=main_finding(history),
        peak=_peak(house, use),
    )
    return HouseSummary(figures, details)


def _predictability(house: House) -> tuple[float | None, int]:
    """Return 1 − Σ|load − forecast| / Σ load in the event window, and the days that were scored.

    The share is at least 0, and None with too few days.
    """
    first = house.usage.days.start + WEEK
    made, window = house_outlooks(house, [TOTAL], first)[TOTAL].forecast, PeakDays().window
    load, error = (
        window_mean(kw, window) for kw in (made.actual_kw, made.actual_kw - made.forecast_kw)
    )
    scored = np.isfinite(error) & ~made.unlearnt
    days, total = int(scored.sum()), float(load[scored].sum())
    if days < WEEK or total <= 0:
        return None, days
    return max(0.0, 1 - float(np.abs(error[scored]).sum()) / total), days


def _peak(house: House, use: Use) -> Peak | None:
    if (found := peak_hour(use)) is None:
        return None
    return Peak(found[1] / 1000, house.usage.days.start * HOURS + found[0], bool(use.meters.totals))
