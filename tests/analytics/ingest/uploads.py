"""Small uploads for the readers' tests, and ways to look at what came of them."""

import io
import tempfile
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import xlsxwriter

from analytics.ingest import Choices, Source, read, survey
from analytics.model.blocks import read_minutes
from analytics.prepare.appending import new_house

START = datetime(2024, 1, 15, tzinfo=UTC)
FIRST = int(START.timestamp()) // 60
KETTLE = [0, 0, 2000.5, 1500, 0, 0, 0, 0] * 15
FRIDGE = [80, 81.5, 0, 0, 0] * 24


def at(minutes, spelling="%Y-%m-%d %H:%M:%S", start=START):
    when = start + timedelta(minutes=minutes)
    return spelling(when) if callable(spelling) else when.strftime(spelling)


def table(columns=None, step=1, spelling="%Y-%m-%d %H:%M:%S", start=START, time="time", sep=","):
    """A wide table's lines."""
    columns = columns or {"kettle": KETTLE, "fridge": FRIDGE}
    rows = enumerate(zip(*columns.values(), strict=True))
    lines = [sep.join([at(n * step, spelling, start), *map(str, row)]) for n, row in rows]
    return [sep.join([time, *columns]), *lines]


def workbook(**sheets):
    """A workbook of sheets that are given as lines."""
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for row, line in enumerate(lines):
                sheet.write_row(row, 0, line.split(","))
    return buffer.getvalue()


def to_bytes(content):
    if isinstance(content, dict):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, inner in content.items():
                archive.writestr(zipfile.ZipInfo(name), to_bytes(inner), zipfile.ZIP_DEFLATED)
        return buffer.getvalue()
    text = "\n".join(content) + "\n" if isinstance(content, list) else content
    return text.encode() if isinstance(text, str) else text


def uploaded(work, content, name="data.csv"):
    """Lines, text, bytes, or a dict of those for a zip, stored under a name that says nothing."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "f81d4fae")
        path.write_bytes(to_bytes(content))
        return work([Source(path, name)])


def read_all(content, name="data.csv", previous=(), **choices):
    return uploaded(lambda s: list(read(s, Choices(**choices), previous=previous)), content, name)


def read_one(content, name="data.csv", previous=(), **choices):
    [recording] = read_all(content, name, previous, **choices)
    return recording


def look_at(content, name="data.csv", **choices):
    return uploaded(lambda sources: survey(sources, Choices(**choices)), content, name)


def channel(recording, name):
    return next(each for each in recording.channels if each.name == name)


def names(recording):
    return [each.name for each in recording.channels]


def reported(recording, name):
    return next(each for each in recording.report.channels if each.name == name)


def stored(recording, name):
    """The channel's stored minutes, from its first to its last."""
    span = channel(recording, name)
    return read_minutes(recording.blocks, name, span.start, span.end)


def seen(recording, name):
    """The channel's minutes as the analyses see them."""
    house = new_house(recording.channels, recording.blocks, recording.timezone)
    [appliance] = [each for each in house.appliances if each.name == name]
    return house.watts(appliance.key, appliance.channel.start, appliance.channel.end)


def kwh(recording, name):
    return float(np.nansum(seen(recording, name))) / 60_000


def assert_clean(recording):
    """The recording is that of the default table."""
    assert sorted(names(recording)) == ["fridge", "kettle"]
    for name, watts in {"kettle": KETTLE, "fridge": FRIDGE}.items():
        assert channel(recording, name).start == FIRST
        np.testing.assert_allclose(stored(recording, name), watts, rtol=1e-6)
