"""Previews an import by running it on a sample of anything large."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from ..model import clock
from ..model.grid import Block, Channel, stretches
from .api import Choices, Source, Survey, SurveyedChannel, SurveyedHouse
from .gridding.assembly import assumptions, check_appliances
from .gridding.minutes import Gridded
from .houses import GriddedHouse, gridded_houses, with_valid_zones
from .meaning import is_included
from .notes import Notes
from .stream import Layout
from .zones import shown_zone

_PREVIEW_POINTS = 96
_PREVIEW_MINUTES = 4 * clock.MINUTES_A_DAY


def survey(sources: Sequence[Source], choices: Choices, previous: Sequence[Channel] = ()) -> Survey:
    """Return what `read` would make of an upload, with its assumptions and open questions.

    The arguments are those of `read`. Every house and channel is listed, chosen or not. Raises
    InputError if the files cannot be read.
    """
    notes = Notes(with_valid_zones(choices), previous, is_survey=True)
    with ExitStack() as stack:
        found = list(gridded_houses(sources, notes, stack))
    layout, first = found[0]
    if len(found) == 1 and not (notes.is_sample and first.gridded):
        check_appliances(first.name, [each.feed for each in first.gridded], first.ignored, notes)
    ignored = {source: why for _, house in found for source, why in house.ignored.items()}
    return Survey(
        format=layout.format,
        timezone=shown_zone(layout, notes),
        houses=tuple(_survey_house(house, own, choices) for own, house in found),
        is_sample=notes.is_sample,
        time_columns=layout.time_columns,
        columns=layout.columns,
        assumptions=assumptions(layout, ignored, notes),
        questions=tuple(notes.questions.values()),
    )


def _survey_house(house: GriddedHouse, layout: Layout, choices: Choices) -> SurveyedHouse:
    fullest: dict[str, Gridded] = {}
    for each in house.gridded:
        source = each.feed.column.source
        if each.blocks and (source not in fullest or each.readings > fullest[source].readings):
            fullest[source] = each
    ends = [
        (each, pick(each.blocks)) for each in house.gridded if each.blocks for pick in (min, max)
    ]
    spans = [_known_minutes(each, month)[1] for each, month in ends]
    return SurveyedHouse(
        house.name,
        tuple(_survey_channel(each, choices) for each in fullest.values()),
        min((span[0] for span in spans), default=0),
        max((span[1] for span in spans), default=0),
        layout.merges,
        house.ignored,
    )


def _known_minutes(gridded: Gridded, month: int) -> tuple[np.ndarray, tuple[int, int]]:
    """A month's minutes from the first known one to the last, and their span."""
    watts, offset = Block.unpack(gridded.blocks[month]).watts, clock.month_start(month)
    starts, ends = stretches(~np.isnan(watts))
    return watts[starts[0] : ends[-1]], (offset + int(starts[0]), offset + int(ends[-1]))


def _survey_channel(gridded: Gridded, choices: Choices) -> SurveyedChannel:
    feed = gridded.feed
    watts, _ = _known_minutes(gridded, max(gridded.blocks, key=lambda m: len(gridded.blocks[m])))
    watts = watts[: np.flatnonzero(~np.isnan(watts[:_PREVIEW_MINUTES]))[-1] + 1]
    points = np.arange(len(watts)) * min(_PREVIEW_POINTS, len(watts)) // len(watts)
    sums, counts = np.bincount(points, np.nan_to_num(watts)), np.bincount(points, ~np.isnan(watts))
    return SurveyedChannel(
        source=feed.column.source,
        name=feed.name,
        unit=feed.unit,
        step_seconds=feed.row_seconds,
        is_mains=feed.is_mains,
        change_only=feed.change_only,
        included=is_included(feed, choices),
        preview=tuple(
            round(float(s / n), 2) if n else None for s, n in zip(sums, counts, strict=True)
        ),
    )
