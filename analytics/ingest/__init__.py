"""Meter files to the minute grid: `survey` takes a quick look, and `read` imports."""

from analytics.ingest.api import (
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
from analytics.ingest.reading import read
from analytics.ingest.surveying import survey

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
