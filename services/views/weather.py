"""What a run knows of the outdoor temperature."""

from dataclasses import dataclass, replace

from analytics.model.temperature import days_with_temperature, has_temperature
from services.houses.weather import StoredWeather, get_weather
from services.runs import Run


@dataclass(frozen=True)
class HouseWeather:
    """Where a house's temperature comes from, and how much of its record that covers."""

    stored: StoredWeather | None
    has_sensor: bool  # a channel of its own
    days_known: int  # those of `days` that have a mean temperature
    days: int  # with readings


def house_weather(run: Run) -> HouseWeather:
    """Return a run's sources of temperature."""
    stored = get_weather(run.weather) if run.weather else None
    has_sensor = has_temperature(replace(run.house, weather=None))
    return HouseWeather(stored, has_sensor, *days_with_temperature(run.house))
