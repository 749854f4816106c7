"""A house's outdoor temperature: from a channel of its own, or from the weather that it shares."""

import numpy as np

from .arrays import Floats, ratio
from .channels import Kind
from .clock import HOURS, HourSlots
from .house import House

DAY_HOURS = 18  # With fewer known, a day's mean leans too far toward its night or its afternoon.


def has_temperature(house: House) -> bool:
    """Return whether any outdoor temperature is known for a house."""
    return bool(house.weather) or any(each.kind is Kind.TEMPERATURE for each in house.appliances)


def outdoor_celsius(house: House, days: range | None = None) -> Floats:
    """Return a table of days × 24 of the °C in each local hour, NaN where unknown.

    The days are the house's own unless others are given, such as tomorrow. The house's own sensor
    comes first, and shared weather fills in the rest.
    """
    days = house.usage.days if days is None else days
    table = np.full((len(days), HOURS), np.nan)
    hours = HourSlots.of(days, house.timezone)
    for each in (each for each in house.appliances if each.kind is Kind.TEMPERATURE):
        steps = house.readings.in_steps(each.key, hours.start, hours.end, hours.longest_step)
        table = np.where(np.isnan(table), hours.mean(*steps), table)
    if house.weather:
        table = np.where(np.isnan(table), house.weather.by_local_hour(days, house.timezone), table)
    return table


def daily_celsius(house: House) -> Floats:
    """Return the mean °C of each of a house's days, NaN where too few of its hours are known."""
    table = outdoor_celsius(house)
    hours = np.isfinite(table).sum(axis=1)
    return ratio(np.nansum(table, axis=1), np.where(hours >= DAY_HOURS, hours, 0))


def weather_gap(house: House) -> list[str]:
    """Return a sentence on the days with readings that have no temperature, if there are any."""
    has_readings = house.usage.observed.any(axis=(0, 2))
    missing = int((has_readings & np.isnan(daily_celsius(house))).sum())
    return [f"Days with no temperature: {missing:,} of {has_readings.sum():,}."] * bool(missing)
