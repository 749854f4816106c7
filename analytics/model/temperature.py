"""A house's outdoor temperature: from a channel of its own, or from the weather that it shares."""

import numpy as np

from .arrays import Floats, ratio
from .channels import Kind
from .clock import HOURS, HourSlots, is_in_us
from .house import House

DAY_HOURS = 18  # With fewer known, a day's mean leans too far toward its night or its afternoon.
F_PER_C, FREEZING_F = 1.8, 32


def degree_unit(zone: str) -> str:
    """Return the unit in which temperatures are told in a time zone: "°F" or "°C"."""
    return "°F" if is_in_us(zone) else "°C"


def in_degrees(celsius: Floats, zone: str) -> Floats:
    """Return temperatures in a time zone's `degree_unit`."""
    return celsius * F_PER_C + FREEZING_F if is_in_us(zone) else celsius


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
    return daily_means(outdoor_celsius(house))


def daily_means(table: Floats) -> Floats:
    """Return the same from a table of days × 24."""
    hours = np.isfinite(table).sum(axis=1)
    return ratio(np.nansum(table, axis=1), np.where(hours >= DAY_HOURS, hours, 0))


def days_with_temperature(house: House) -> tuple[int, int]:
    """Return how many of a house's days with readings have a mean temperature, and of how many."""
    rows = [house.usage.keys.index(each.key) for each in house.watched]
    has_readings = house.usage.observed[rows].any(axis=(0, 2))
    return int(np.isfinite(daily_celsius(house))[has_readings].sum()), int(has_readings.sum())
