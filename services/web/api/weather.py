"""Stored weather. Its files arrive with a house's, in the field `weather`."""

from datetime import date

from pydantic import BaseModel, Field

from analytics.analyses.settings import Key, Many, Settings
from services.houses import weather
from services.houses.weather import StoredFile, StoredWeather
from services.runs import WeatherVersion
from services.web.api.houses import JobStatus
from services.web.api.routes import endpoint


class WeatherEntry(BaseModel):
    id: str
    name: str
    version: int = Field(description="It rises with each file that is added or taken back")
    houses: int = Field(description="How many have it now")
    first_day: date = Field(description="In UTC, as is the last")
    last_day: date
    files: list[StoredFile]

    @classmethod
    def of(cls, stored: StoredWeather) -> WeatherEntry:
        first, last = stored.celsius.dates("UTC")
        return cls(**vars(stored), first_day=first, last_day=last)


class AllWeather(BaseModel):
    weather: list[WeatherEntry]


class Give(Settings):
    houses: Many[Key] = Field((), description="The ids of the houses")


class Withdraw(Settings):
    version: int | None = Field(None, description="If it is not the latest, nothing is done")


@endpoint("GET", "/weather")
def get_all_weather() -> AllWeather:
    """List the stored weather."""
    return AllWeather(weather=[WeatherEntry.of(each) for each in weather.list_weather()])


@endpoint("POST", "/weather/<weather_id>/houses", status=202)
def post_weather_houses(weather_id: str, form: Give) -> JobStatus:
    """Give a stored weather to houses. Each gets a run, which can be undone."""
    return JobStatus.of(weather.request_giving(weather.find_weather(weather_id).id, form.houses))


@endpoint("POST", "/weather/<weather_id>/undo", status=201)
def post_weather_undo(weather_id: str, form: Withdraw) -> WeatherEntry:
    """Take back the file that was added last. Name the `version`, so a retry undoes no more."""
    stored = weather.find_weather(weather_id)
    weather.withdraw_file(WeatherVersion(stored.id, form.version or stored.version))
    return WeatherEntry.of(weather.find_weather(stored.id))
