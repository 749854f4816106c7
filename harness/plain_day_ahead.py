"""The day-ahead model as docs/tomorrow.md describes it, worked out afresh for each day."""

import numpy as np

HOURS = range(24)
FADING = 0.5 ** (np.arange(24) / 3)


def plain_forecast(kw, first_day, degrees=None):
    """Return the tables of a Forecast by name, for a record of under 45 days."""
    weekday = (np.arange(len(kw)) + first_day + 3) % 7
    floor = np.array([[np.nanmin(kw[:day], initial=0)] for day in range(len(kw))])
    mean = np.maximum(expected(kw, weekday, degrees), floor)
    low, median, high = np.maximum(percentiles(kw, mean), floor)
    ten_day = np.full(kw.shape, np.nan)
    for day, hour in np.ndindex(kw.shape):
        like = kw[:day, hour][(weekday[:day] > 4) == (weekday[day] > 4)]
        if len(like := like[~np.isnan(like)]):
            ten_day[day, hour] = like[-10:].mean()
    ends = {"low_kw": np.minimum(low, mean), "high_kw": np.maximum(high, mean)}
    return {"forecast_kw": mean, "median_kw": median, "ten_day_kw": ten_day, **ends}


def recent(table, half_life, groups=None):
    """Weighted means of the earlier known rows of days × 24 × columns."""
    means = np.full(table.shape, np.nan)
    for day, hour in np.ndindex(table.shape[:2]):
        rows = table[:day, hour][slice(None) if groups is None else groups[:day] == groups[day]]
        if len(rows := rows[~np.isnan(rows[:, 0])]):
            weights = 0.5 ** (np.arange(len(rows))[::-1] / half_life)
            means[day, hour] = weights @ rows / weights.sum()
    return means


def smooth(table):
    result = np.full(table.shape, np.nan)
    for day, hour in np.ndindex(table.shape):
        near = [h for h in HOURS if abs(h - hour) < 3 and not np.isnan(table[day, h])]
        if weights := [3 - abs(h - hour) for h in near]:
            result[day, hour] = table[day, near] @ weights / sum(weights)
    return result


def ridge(x, y, half_life, penalty):
    result = np.zeros(x.shape)
    for day in range(len(y)):
        days, hours = np.nonzero(~np.isnan(y[:day]))
        rows, fits = x[days, hours], []
        for block in range(6):
            share = np.array([{0: 1, 1: 0.4}.get(abs(h // 4 - block), 0.03) for h in HOURS])
            weights = 0.5 ** ((day - 1 - days) / half_life) * share[hours] / share.sum()
            gram = (rows.T * weights) @ rows + penalty * np.eye(x.shape[2])
            fits.append(np.linalg.solve(gram, (rows.T * weights) @ y[days, hours]))
        for column, values in enumerate(np.transpose(fits)):
            result[day, :, column] = np.interp(HOURS, np.arange(1.5, 24, 4), values)
    return result


def expected(load, weekday, degrees):
    table = load[..., None] if degrees is None else np.dstack([load, degrees])
    like, weeks, extra = recent(table, 10, weekday > 4), recent(table, 42), []
    means = [like, recent(table, 0.3), recent(table, 2.5), weeks, recent(table, 6, weekday)]
    if degrees is not None:
        slopes = ridge(degrees - like[..., 1:], load - like[..., 0], 180, 50)
        moves = [(slopes * (degrees - each[..., 1:])).sum(axis=2) for each in means]
        means = [each + move[..., None] for each, move in zip(means, moves, strict=True)]
        extra = [np.nan_to_num(moves[0])]
    like, yesterday, days, weeks, same = (each[..., 0] for each in means)
    like, same = (np.where(np.isnan(each), weeks, each) for each in (like, same))
    odd, ones = np.nan_to_num(yesterday - weeks), np.ones(24)
    x = [days - like, weeks - like, same - like, smooth(yesterday - like), smooth(like) - like]
    x += [np.outer(odd[:, first:].mean(axis=1), ones) for first in (0, 20)]
    x = np.dstack([*x, np.outer(odd[:, 23], FADING), *extra])
    error, squares, scale = load - like, [], np.ones((len(load), 1))
    for day, row in enumerate(error):
        if not np.isnan(row).all():
            squares.insert(0, np.nanmean(row**2))
            weights = 0.5 ** (np.arange(len(squares)) / 7)
            scale[day] = max(np.average(squares, weights=weights) ** 0.5, 0.001)
    return like + (ridge(x / scale[..., None], error / scale, 90, 2) * x).sum(axis=2)


def analogues(root, centre, spread, level):
    """Each hour's weighted percentile of its analogues, less its own centre."""
    result = np.zeros(root.shape)
    for day, hour in np.argwhere(~np.isnan(centre + spread)):
        days, hours = np.nonzero(~np.isnan(root + centre)[:day])
        is_near = (days >= day - 35) & (abs(hours - hour) <= 1)
        if is_near.any():
            days, hours = days[is_near], hours[is_near]
            apart = centre[day, hour] - centre[days, hours]
            weights = 0.5 ** ((day - days + (hour - hours) / 24) / 20)
            weights /= (1 + (apart / max(1.25 * spread[day, hour], 0.001)) ** 2) ** 2
            moved = root[days, hours] + 0.4 * apart - centre[day, hour]
            result[day, hour] = np.quantile(moved, level, weights=weights, method="inverted_cdf")
    return result


def percentiles(kw, mean):
    root, centre = (np.sign(each) * np.abs(each) ** 0.5 for each in (kw, mean))
    spread = smooth(recent(np.abs(root - centre)[..., None], 8)[..., 0])
    change = centre - smooth(recent(root[..., None], 9)[..., 0])
    result = np.full((3, *kw.shape), np.nan)
    first = {0.1: (0.8, -0.5, -0.1, 0.1), 0.5: (0.7, -0.1, 0.1, 0.2), 0.9: (0.5, 0.8, 0, 0.4)}
    for found, (level, weights) in zip(result, first.items(), strict=True):
        own = analogues(root, centre, spread, level)
        for day in range(1, len(kw)):
            carried = np.nan_to_num(root[day - 1, 23] - centre[day]) * FADING
            x = np.column_stack([own[day], spread[day], change[day], carried])
            found[day] = centre[day] + x @ weights
            miss = root[day] - found[day]
            if (known := ~np.isnan(miss)).any():
                gradient = (level - (miss[known] < 0)) @ x[known]
                weights = weights + 0.15 * gradient / np.sqrt(24 * (x[known] ** 2).sum())
    return np.sort(result * np.abs(result), axis=0)
