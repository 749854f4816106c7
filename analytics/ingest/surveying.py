"""Previews an import by running it on a sample of anything large."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from ..model import clock
from ..model.blocks import Block
from ..model.channels import Channel
from ..model.spans import true_spans
from .base.api import Choices, Source, Survey, SurveyedChannel, SurveyedHouse
from .base.context import ImportContext
from .base.series import Dataset
from .base.zones import display_zone
from .gridding.assembly import assumptions, check_appliances
from .gridding.gridder import Gridded
from .houses import GriddedHouse, gridded_houses, with_valid_zones
from .inference.sensors import is_included

_PREVIEW_POINTS = 96
_PREVIEW_MINUTES = 4 * clock.MINUTES_A_DAY


def survey(sources: Sequence[Source], choices: Choices, previous: Sequence[Channel] = ()) -> Survey:
    """Return what `read` would make of an upload, with its assumptions and open questions.

    The arguments are those of `read`. Every house and channel is listed, chosen or not. Raises
    InputError if the files cannot be read.
    """
    context = ImportContext(with_valid_zones(choices), previous, is_survey=True)
    with ExitStack() as stack:
        found = list(gridded_houses(sources, context, stack))
    dataset, first = found[0]
    if len(found) == 1 and not (context.is_sample and first.gridded):
        check_appliances(
            first.name, [each.sensor for each in first.gridded], first.ignored, context
        )
    ignored = {source: why for _, house in found for source, why in house.ignored.items()}
    return Survey(
        format=dataset.format,
        timezone=display_zone(dataset, context),
        houses=tuple(_survey_house(house, own, choices) for own, house in found),
        is_sample=context.is_sample,
        time_columns=dataset.time_columns,
        columns=dataset.columns,
        assumptions=assumptions(dataset, ignored, context),
        questions=tuple(context.questions.values()),
    )


def _survey_house(house: GriddedHouse, dataset: Dataset, choices: Choices) -> SurveyedHouse:
    fullest: dict[str, Gridded] = {}
    for each in house.gridded:
        source = each.sensor.series.source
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
        dataset.merges,
        house.ignored,
    )


def _known_minutes(gridded: Gridded, month: int) -> tuple[np.ndarray, tuple[int, int]]:
    """A month's minutes from the first known one to the last, and their span."""
    watts, offset = Block.unpack(gridded.blocks[month]).watts, clock.month_start(month)
    starts, ends = true_spans(~np.isnan(watts))
    return watts[starts[0] : ends[-1]], (offset + int(starts[0]), offset + int(ends[-1]))


def _survey_channel(gridded: Gridded, choices: Choices) -> SurveyedChannel:
    sensor = gridded.sensor
    watts, _ = _known_minutes(gridded, max(gridded.blocks, key=lambda m: len(gridded.blocks[m])))
    watts = watts[: np.flatnonzero(~np.isnan(watts[:_PREVIEW_MINUTES]))[-1] + 1]
    points = np.arange(len(watts)) * min(_PREVIEW_POINTS, len(watts)) // len(watts)
    sums, counts = np.bincount(points, np.nan_to_num(watts)), np.bincount(points, ~np.isnan(watts))
    return SurveyedChannel(
        source=sensor.series.source,
        name=sensor.name,
        unit=sensor.unit,
        step_seconds=sensor.row_seconds,
        is_mains=sensor.is_mains,
        change_only=sensor.change_only,
        included=is_included(sensor, choices),
        preview=tuple(
            round(float(s / n), 2) if n else None for s, n in zip(sums, counts, strict=True)
        ),
    )
