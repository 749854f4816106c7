"""A slow second implementation of every measure of a rule, with sets, fractions and scipy."""

from collections import Counter, defaultdict
from datetime import date
from fractions import Fraction
from itertools import combinations
from math import erfc, sqrt

import numpy as np
from scipy.stats import false_discovery_control, hypergeom

from analytics.model.clock import to_date

SLOT = {
    "hour": lambda day, hour: hour,
    "weekday": lambda day, hour: day.isoweekday(),
    "week": lambda day, hour: day.isocalendar().week,
    "month": lambda day, hour: day.month,
    "season": lambda day, hour: int("112223334441"[day.month - 1]),
}


def plain_rules(house, selected, factor):
    """{(antecedent, consequent, slot): {column: value}} for every rule with a day together."""
    keys, usage = [each.key for each in house.loads], house.usage
    seen, on, wh = defaultdict(set), defaultdict(set), {}
    sizes = defaultdict(Counter)
    for at in selected.nonzero()[0]:
        day = to_date(usage.days[at])
        for slot in {SLOT[factor](day, hour) for hour in range(24)}:
            sizes[slot][_stratum(day)] += 1
    for key in keys:
        row = usage.keys.index(key)
        for at in selected.nonzero()[0]:
            day = to_date(usage.days[at])
            for hour in range(24):
                slot = SLOT[factor](day, hour)
                if usage.known_minutes[row, at, hour] >= 30:
                    seen[key, slot].add((day, hour))
                    if usage.on_minutes[row, at, hour]:
                        on[key, slot].add((day, hour))
                        wh[key, day, hour] = float(usage.energy_wh[row, at, hour])

    rules, p_values = {}, {}
    for slot in {slot for _, slot in seen}:
        top = max(len(on[key, slot]) for key in keys)
        deviations = {key: _deviations(seen[key, slot], on[key, slot]) for key in keys}
        for pair in combinations(keys, 2):
            joint = seen[pair[0], slot] & seen[pair[1], slot]
            both = on[pair[0], slot] & on[pair[1], slot]
            effect = _design_effect(*(deviations[key] for key in pair), sizes[slot])
            if (p := _p_value(joint, *(on[key, slot] & joint for key in pair), effect)) is not None:
                p_values[frozenset(pair), slot] = p
            if not both:
                continue
            status = _status(sorted({day for day, _ in joint}), {day for day, _ in both})
            for x, y in (pair, pair[::-1]):
                a, b = len(on[x, slot] & joint), len(on[y, slot] & joint)
                x_share, y_share = (Fraction(len(on[key, slot]), top) for key in (x, y))
                ftu = Fraction(len(both), top) * (x_share**2 + y_share**2) / 2
                rules[x, y, slot] = {
                    "days_together": len(both),
                    "days_antecedent": a,
                    "days_consequent": b,
                    "days_observed": len(joint),
                    "confidence": float(Fraction(len(both), a)),
                    "lift": float(Fraction(len(both), a) / Fraction(b, len(joint))),
                    "ftu": float(ftu),
                    "ftu_antecedent": float(x_share**3),
                    "utility_confidence": float(min(1, ftu / x_share**3)),
                    "first_day": min(both)[0].isoformat(),
                    "last_day": max(both)[0].isoformat(),
                    "energy_kwh": sum(wh[key, *when] for key in pair for when in both) / 1000,
                    "status": status,
                }
    q_values = dict(zip(p_values, false_discovery_control(list(p_values.values())), strict=True))
    for (x, y, slot), rule in rules.items():
        rule["q_value"] = q_values.get((frozenset((x, y)), slot), 1)
    return rules


def _stratum(day):
    return (day - date(1970, 1, 5)).days // 14, day.weekday() > 4


def _deviations(seen, on):
    """For each stratum, the sums of products of deviations between each two clock hours."""
    states = defaultdict(dict)
    for day, hour in seen:
        states[_stratum(day), hour][day] = (day, hour) in on
    tables = defaultdict(lambda: np.zeros((14, 24)))
    for (stratum, hour), by_day in states.items():
        for day, state in by_day.items():
            tables[stratum][day.toordinal() % 14, hour] = state - sum(by_day.values()) / len(by_day)
    return {stratum: table.T @ table for stratum, table in tables.items()}


def _design_effect(x, y, sizes):
    products = [x[at] * y[at] / (sizes[at] - 1) for at in x.keys() & y.keys() if sizes[at] > 1]
    by_hours = sum(map(np.trace, products))
    return max(1, np.sum(products) / by_hours) if by_hours else 1


def _p_value(joint, x_on, y_on, effect):
    strata = defaultdict(set)
    for day, hour in joint:
        strata[_stratum(day), hour].add((day, hour))
    excess = variance = 0
    for stratum in strata.values():
        n, a, b = len(stratum), len(stratum & x_on), len(stratum & y_on)
        excess += len(stratum & x_on & y_on) - a * b / n
        variance += a * b * (n - a) * (n - b) / (n * n * (n - 1)) if n > 1 else 0
    if min(len(x_on), len(y_on)) < 5 or variance == 0:
        return None
    return erfc((excess / effect - 0.5) / sqrt(2 * variance / effect)) / 2


def _status(observed, held):
    if len(observed) < 56:
        return "too short to tell"
    recent, earlier = (len(held.intersection(days)) for days in (observed[-28:], observed[:-28]))
    if recent == 0 and Fraction(earlier, len(observed) - 28) * 28 >= 5:
        return "expired"
    chances = hypergeom.pmf(range(29), len(observed), len(held), 28)
    if chances[: recent + 1].sum() < 0.01:
        return "fading"
    return "new" if chances[recent:].sum() < 0.01 else "steady"
