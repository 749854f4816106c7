"""Reads meter files into channels of power. `read` imports them, and `survey` previews that.

Both run these stages, which `houses` drives:

1. `files` lists the files in an upload's folders and archives.
2. `formats` recognises the format, and reads each series as times and values. `tables` does that
   for CSV, Excel and Parquet.
3. `base.buffer` sorts the readings by series and time, on disk if they are many.
4. `inference` settles each series' unit, step and kind, which makes it a `Sensor`.
5. `gridding` puts each sensor's readings on the time grid, and sums sensors into channels.

`open_fleet` runs them for many stored houses, each by its own conventions.
`split_weather` finds the files of temperature alone, which `read_weather` reads.
`events` reads files of demand-response events. `base.api` has the types that go in and come out.
"""

from .base.api import (
    Choices,
    OpenQuestion,
    PlainUnit,
    Question,
    Recording,
    Replacement,
    Report,
    Skipped,
    Source,
    Survey,
    SurveyedChannel,
    Unit,
)
from .events.periods import read_events, typed_event
from .fleets import Earlier, Fleet, open_fleet
from .reading import Guard, read
from .sorting import split_weather
from .surveying import survey
from .weather_files import WeatherFile, read_weather

__all__ = [
    "Choices",
    "Earlier",
    "Fleet",
    "Guard",
    "OpenQuestion",
    "PlainUnit",
    "Question",
    "Recording",
    "Replacement",
    "Report",
    "Skipped",
    "Source",
    "Survey",
    "SurveyedChannel",
    "Unit",
    "WeatherFile",
    "open_fleet",
    "read",
    "read_events",
    "read_weather",
    "split_weather",
    "survey",
    "typed_event",
]
