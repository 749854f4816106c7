"""A slow second implementation of every measure of a rule, with sets, fractions and scipy."""

from collections import defaultdict
from datetime import date
from fractions import Fraction
from itertools import combinations
from math import erfc, sqrt

from scipy.stats import false_discovery_control, hypergeom

from analytics.clock import to_date

SLOT = {
    "hour": lambda day, hour: hour,
    "weekday": lambda day, hour: day.isoweekday(),
    "week": lambda day, hour: day.isocalendar().week,
    "month": lambda day, hour: day.month,
    "season": lambda day, hour: int("112223334441"[day.month - 1]),
}


def plain_rules(house, selected, factor):
    """{(antecedent, consequent, slot): {column: value}} for every rule with a day together."""
    keys, usage = [each.key for each in house.mined], house.usage
    seen, on, wh = defaultdict(set), defaultdict(set), {}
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
        for pair in combinations(keys, 2):
            joint = seen[pair[0], slot] & seen[pair[1], slot]
            both = on[pair[0], slot] & on[pair[1], slot]
            if (p := _p_value(joint, *(on[key, slot] & joint for key in pair))) is not None:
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


def _p_value(joint, x_on, y_on):
    strata = defaultdict(set)
    for day, hour in joint:
        strata[(day - date(1970, 1, 5)).days // 14, day.weekday() > 4, hour].add((day, hour))
    excess = variance = 0
    for stratum in strata.values():
        n, a, b = len(stratum), len(stratum & x_on), len(stratum & y_on)
        excess += len(stratum & x_on & y_on) - a * b / n
        variance += a * b * (n - a) * (n - b) / (n * n * (n - 1)) if n > 1 else 0
    if min(len(x_on), len(y_on)) < 5 or variance == 0:
        return None
    return erfc((excess - 0.5) / sqrt(2 * variance)) / 2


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
