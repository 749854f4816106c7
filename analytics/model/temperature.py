"""A house's outdoor temperature: from a channel of its own, or from the weather that it shares."""

import numpy as np

from .arrays import Floats
from .channels import Kind
from .clock import HOURS, HourSlots
from .house import House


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
