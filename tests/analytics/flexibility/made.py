"""Small houses for replays."""

import numpy as np

from analytics.associations.activations import Activity
from analytics.flexibility.bills import Billing, Supply
from analytics.flexibility.load_history import LoadHistory
from analytics.flexibility.tariffs import EXAMPLE_TARIFF
from analytics.model.channels import Gaps
from analytics.model.days import EVERY_DAY
from analytics.model.end_uses import Flexibility, LoadClass
from harness.houses import house_of

DAY = 1440


def delay(minutes):
    return Flexibility(LoadClass.SCHEDULABLE, minutes)


def pause(minutes, payback_percent=100):
    return Flexibility(LoadClass.INTERRUPTIBLE, minutes, payback_percent)


def daily(hour, minutes, watts, on=range(7), days=8):
    """The same run on some days. `hour` may differ by day."""
    series = np.zeros(days * DAY)
    for day in on:
        start = day * DAY + round(60 * (hour[day] if np.ndim(hour) else hour))
        series[start : start + minutes] = watts
    return series


def history_of(house):
    return LoadHistory.of(house, Activity.of(house))


def billing_of(history, tariff=EXAMPLE_TARIFF, days=EVERY_DAY):
    return Billing.of(history, Supply.of(history), tariff, days)


def made(series, facts=None, **options):
    facts = {name: {"gaps": Gaps.EXACT} | (facts or {}).get(name, {}) for name in series}
    return history_of(house_of(series, facts=facts, **options))


def habits():
    """Twelve weeks: the dryer follows the washer, the iron the dryer, and the car needs nothing."""
    rng = np.random.default_rng(0)
    hour, on = rng.uniform(17, 17.5, 84), np.flatnonzero(rng.random(84) < 0.3)
    return {
        "washer": daily(hour, 60, 900, on, 84),
        "dryer": daily(hour + 1.5, 45, 2400, on, 84),
        "iron": daily(hour + 4, 20, 1000, on[::4], 84),
        "ev": daily(18, 60, 3000, range(84), 84),
    }
