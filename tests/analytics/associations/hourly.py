"""Houses made straight from hourly states, which is far quicker than from minutes."""

from collections import defaultdict
from dataclasses import replace
from datetime import date

import numpy as np

from analytics.model.channels import Channel
from analytics.model.clock import MINUTES_A_DAY, to_day
from analytics.model.days import DaySelection
from analytics.model.house import Appliance, House, Role
from analytics.model.usage import Usage

MONDAY = date(2024, 1, 1)


def hourly_house(states, start=MONDAY, roles=None, part_of=None, timezone="UTC", wh=None):
    """From {key: days × 24 of 1, 0 or NaN}. An hour uses 100 Wh when on, and 1 Wh when off."""
    table = np.array(list(states.values()), float)
    days = range(to_day(start), to_day(start) + table.shape[1])
    known, on = ~np.isnan(table), table == 1
    energy = np.where(on, 100, known) if wh is None else wh * known
    minutes = ((60 * flags).astype(np.uint8) for flags in (known, on, known & ~on))
    appliances = tuple(
        Appliance(
            key,
            Channel(key, days.start * MINUTES_A_DAY, days.stop * MINUTES_A_DAY),
            10,
            (roles or {}).get(key, Role.APPLIANCE),
            (part_of or {}).get(key),
        )
        for key in states
    )
    usage = Usage(tuple(states), days, *minutes, energy.astype(np.float32))
    return House(timezone, appliances, (), usage, {})


def at_hours(daily, *hours):
    """One state a day, put in these hours. The other hours are off, or unknown with the day."""
    daily = np.array(daily, float)[:, None]
    return daily * np.isin(np.arange(24), hours)


def random_house(seed, days=None, appliances=4, gaps=True):
    """Shared habits that change on some day, gaps of hours and of days, and any first weekday."""
    rng = np.random.default_rng(seed)
    days = days or int(rng.integers(2, 110))
    shape = (appliances, days, 24)
    habit = rng.random((days, 24)) < rng.random(24)
    changed = np.arange(days)[:, None] > days - rng.integers(20, 35)
    follows = np.where(changed, *rng.random((2, appliances, 1, 24)))
    table = (habit & (rng.random(shape) < follows) | (rng.random(shape) < 0.03)).astype(float)
    table[:, rng.random(days) < 0.05] = 0
    if gaps:
        table[rng.random(shape) < 0.08] = np.nan
        table[rng.random(shape[:2]) < 0.05] = np.nan
    start = date.fromordinal(MONDAY.toordinal() - int(rng.integers(400)))
    states = {f"a{row}": each for row, each in enumerate(table)}
    return hourly_house(states, start, wh=rng.integers(1, 900, shape))


def row_of(table, antecedent, consequent, slot=None, factor="hour"):
    rows = table[(table.antecedent == antecedent) & (table.consequent == consequent)]
    [row] = (rows if slot is None else rows[rows[factor] == slot]).itertuples()
    return row


def pairs_of(table):
    return set(zip(table.antecedent, table.consequent, strict=True))


def strata_of(house):
    """The indices of the days at home in each 14-day block's weekdays, and in its weekend days."""
    groups = defaultdict(list)
    for row in np.flatnonzero(DaySelection().mask(house)):
        since_monday = house.usage.days[row] - 4
        groups[since_monday // 14, since_monday % 7 >= 5].append(row)
    return list(groups.values())


def shuffled_order(house, rng):
    """For each channel, the index of the day that takes each day's place within its stratum."""
    order = np.tile(np.arange(len(house.usage.days)), (len(house.appliances), 1))
    for rows in strata_of(house):
        order[:, rows] = rng.permuted(order[:, rows], axis=1)
    return order


def with_days_shuffled(house, rng):
    """The house with each channel's days shuffled within strata, so that no link is real."""
    return with_days_in(house, shuffled_order(house, rng))


def with_days_in(house, order):
    channels = np.arange(len(order))[:, None]
    tables = {name: table[channels, order] for name, table in house.usage.tables.items()}
    return replace(house, usage=replace(house.usage, **tables))
