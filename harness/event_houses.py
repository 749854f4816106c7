"""Simulated houses with events, into which cuts of known size are put."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analytics.model.events import Event
from harness.houses import MONDAY, house_of
from harness.real_data import real_file

DAY = 1440


def event_on(day, start=17, hours=3, name=""):
    """An event on a day counted from MONDAY, at an hour in UTC."""
    first = MONDAY + day * DAY + round(60 * start)
    return Event(first, first + round(60 * hours), name)


def steady(watts, days=42, noise=0.1, seed=0):
    """Watts by the minute, with noise in each half hour, as a frozen meter is an outage."""
    halves = watts + noise * np.random.default_rng(seed).standard_normal(days * 48)
    return np.repeat(halves, 30)


def changed(watts, events, during=0, after=0, before=0):
    """Add so many watts during each event, and in the hour after it and the hour before."""
    watts = watts.copy()
    for each in events:
        start, end = each.start - MONDAY, each.end - MONDAY
        watts[start:end] += during
        watts[end : end + 60] += after
        watts[start - 60 : start] += before
    return watts


def house_with(events, series, **options):
    """The house of {name: watts by the minute} with these events. "mains" is its total."""
    facts = options.pop("facts", {})
    if "mains" in series:
        facts = facts | {"mains": {"kind": "total", **facts.get("mains", {})}}
    return replace(house_of(series, facts=facts, **options), events=tuple(sorted(events)))


def write_cut_smartstar(folder, events=10, share=0.6):
    """Write the real Smart* home with a simulated cut in its AC, and the file of those events.

    They last from 19:00 to 22:00 on every second one of the hottest weekdays. Half of what is cut
    returns in the two hours after. Returns both paths, and the mean kW that was cut.
    """
    rows = pd.read_csv(real_file("smartstar/HomeB-meter1_2014.csv.gz"))
    times = pd.to_datetime(rows["Date & Time"])
    days, hours, cooling = times.dt.normalize(), times.dt.hour, rows["AC [kW]"].copy()
    weather = pd.read_csv(real_file("smartstar/weather_2014.csv.gz"))
    daily = weather.temperature.groupby(pd.to_datetime(weather.time, unit="s").dt.floor("D")).mean()
    chosen = daily[daily.index.day_of_week < 5].nlargest(2 * events).index[::2].sort_values()
    is_cut = days.isin(chosen) & hours.between(19, 21)
    cut = share * cooling * is_cut
    returning = cut.groupby(days).transform("sum") / 2 / 4 * (hours >= 22)
    for column in ("AC [kW]", "Grid [kW]", "use [kW]"):
        rows[column] += returning - cut
    rows.to_csv(readings := folder / "smartstar.csv", index=False)
    lines = (f"{day:%Y-%m-%d} 19:00,{day:%Y-%m-%d} 22:00,simulated cut\n" for day in chosen)
    (calendar := folder / "smartstar_events.csv").write_text("start,end,name\n" + "".join(lines))
    return readings, calendar, cut[is_cut].mean()


def write_realigned_london(folder):
    """Write the London readings and events of January to June 2013, lined up. Returns both paths.

    The file's load runs 184 days and a half hour behind its times and temperatures: that is the
    one lag at which it steps as prices change. The events are on the local clock, not in UTC.
    """
    rows = pd.read_csv(real_file("meters/london_mean_home.csv.gz"))
    rows["total (kWh)"] = rows["total (kWh)"].shift(-(184 * 48 + 1))
    rows.dropna(subset="total (kWh)").to_csv(readings := folder / "london.csv", index=False)
    events = pd.read_csv(real_file("meters/london_events.csv")).replace(r"\+00:00", "", regex=True)
    events[events.end < "2013-07"].to_csv(calendar := folder / "london_events.csv", index=False)
    return readings, calendar
