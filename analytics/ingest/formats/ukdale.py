"""UK-DALE and REDD: a folder for each house, with labels.dat and channel_N.dat files.

Each line of a channel has seconds since 1970 and watts.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np

from ...model.channels import Gaps
from ...model.meter_words import Meter
from ...model.spelling import numbered
from ..base.context import ImportContext
from ..base.kind_words import clue
from ..base.series import EARLIEST, LATEST, SAMPLE_BYTES, Dataset, RawSeries, Readings
from ..files.lines import first_lines, sampled_lines, whole_lines
from ..files.listing import File
from ..tables.paths import HOUSE_IN_PATH
lazy from .scanners import timed_values

_BLOCK_BYTES = 3_000_000
_CHANNEL = re.compile(r"channel_(\d{1,6})\.dat|mains\.dat", re.IGNORECASE)
# REDD meters each 120 V leg of these apart.
_TWO_LEGS = re.compile("dryer|oven|heat|air_cond|stove|subpanel")


def find(files: Sequence[File], context: ImportContext) -> list[Dataset]:
    """Return a dataset for each folder of channel files, with a reader for each file."""
    houses: dict[PurePosixPath, dict[int, File]] = defaultdict(dict)
    for file in files:
        if match := _CHANNEL.fullmatch(file.path.name):
            houses[file.path.parent][int(match[1] or -1)] = file
    labels = {file.path.parent: file for file in files if file.path.name.lower() == "labels.dat"}
    names = numbered([folder.stem or "house" for folder in houses])
    sample_bytes = SAMPLE_BYTES // max(1, sum(map(len, houses.values())))
    return [
        _house_dataset(name, channels, _labels(labels.get(folder)), context, sample_bytes)
        for name, (folder, channels) in zip(names, houses.items(), strict=True)
    ]


def _labels(file: File | None) -> dict[int, str]:
    text = first_lines(file, 100_000).decode() if file else ""
    lines = (re.fullmatch(r"(\d{1,6})\s+(.+)", line.strip()) for line in text.splitlines())
    return {int(line[1]): line[2] for line in lines if line}


def _house_dataset(
    house: str,
    channels: dict[int, File],
    labels: dict[int, str],
    context: ImportContext,
    sample_bytes: int,
) -> Dataset:
    files = list(channels.values())
    in_redd = re.search(r"low_freq|(?<![a-z])redd(?![a-z])", str(files[0].path).lower())
    is_redd = bool(in_redd) or labels.get(1) == labels.get(2) == "mains"
    if not labels:
        context.assume(f"{house} has no labels.dat, so its channels go by their numbers.")
    # Every label is numbered, present or not, so that a later upload gets the same names.
    labels = {n: f"channel_{n}" if n >= 0 else "mains" for n in channels} | labels
    order = sorted(labels)
    names = dict(zip(order, numbered([labels[n] for n in order]), strict=True))
    gaps = Gaps.SAMPLED if is_redd else Gaps.OFF_AT_WALL
    readers = []
    for number, file in sorted(channels.items()):
        said = clue(names[number])  # UK-DALE's "solar" is a pump, so generation must show itself.
        is_mains = said.is_sure and said.meter is not Meter.GENERATION
        series = RawSeries(
            house, names[number], unit="W", is_mains=is_mains, gaps=gaps, change_only=False
        )
        readers.append(partial(_read, series, file, context, sample_bytes))
    merges = tuple(
        (names[a], names[b])
        for a, b in pairwise(sorted(channels))
        if is_redd and b == a + 1 and labels[a] == labels[b] and _TWO_LEGS.search(labels[a])
    )
    context.assume("Times are seconds since 1970 in UTC, and values are watts.")
    kind, zone = ("REDD", "America/New_York") if is_redd else ("UK-DALE", "Europe/London")
    size = sum(file.size for file in files)
    paths = [file.name for file in files]
    fallback = [] if HOUSE_IN_PATH.search(house) else [house]
    return Dataset(kind, zone, readers, paths, size, house, merges, fallback_names=fallback)


def _read(
    series: RawSeries, file: File, context: ImportContext, sample_bytes: int
) -> Iterator[Readings]:
    line, blocks = 1, whole_lines(file, _BLOCK_BYTES)
    if context.is_survey and file.size > sample_bytes:
        blocks, context.is_sample = sampled_lines(file, sample_bytes), True
    for block in blocks:
        times, watts, bad, lines = timed_values(np.frombuffer(block, np.uint8), EARLIEST, LATEST)
        context.count_rows(file.name, len(times) + len(bad), len(block))
        context.skip(file.name, "no plausible time and value", bad + line)
        line += lines
        yield Readings(times, {series: watts})
    context.check_skipped(file.name)
