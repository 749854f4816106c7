"""Meter files to the minute grid: `survey` takes a quick look, and `read` imports."""

from .api import (
    ChannelReport,
    Choices,
    OpenQuestion,
    Option,
    PlainUnit,
    Question,
    Recording,
    Report,
    Skipped,
    Source,
    Survey,
    SurveyedChannel,
    SurveyedHouse,
    Unit,
)
from .reading import read
from .surveying import survey

__all__ = [
    "ChannelReport",
    "Choices",
    "OpenQuestion",
    "Option",
    "PlainUnit",
    "Question",
    "Recording",
    "Report",
    "Skipped",
    "Source",
    "Survey",
    "SurveyedChannel",
    "SurveyedHouse",
    "Unit",
    "read",
    "survey",
]
