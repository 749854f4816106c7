"""Previews an import by running it on a sample of anything large."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from ..model import clock
from ..model.blocks import Block
from ..model.channels import Channel
from .base.api import Choices, Source, Survey, SurveyedChannel, SurveyedHouse
from .base.context import ImportContext
from .base.series import Dataset
from .base.zones import display_zone
from .gridding.assembly import GriddedHouse, assumptions, check_readings
from .gridding.gridder import Gridded
from .houses import find_houses
from .inference.sensors import is_included

_PREVIEW_POINTS = 96
_PREVIEW_MINUTES = 4 * clock.MINUTES_A_DAY


def survey(sources: Sequence[Source], choices: Choices, previous: Sequence[Channel] = ()) -> Survey:
    """Return what `read` would make of an upload, with its assumptions and open questions.

    The arguments are those of `read`. Every house and channel is listed, chosen or not. Raises
    InputError if the files cannot be read.
    """
    context = ImportContext(choices, previous, is_survey=True)
    with ExitStack() as stack:
        found = [
            (each.dataset, each.grid(context)) for each in find_houses(sources, context, stack)
        ]
    dataset, first = found[0]
    if len(found) == 1 and not (context.is_sample and first.gridded):
        check_readings(first)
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
    spans = [span for each in house.gridded for span in each.covered.spans]
    return SurveyedHouse(
        house.name,
        tuple(_survey_channel(each, choices) for each in fullest.values()),
        min((span[0] for span in spans), default=0),
        max((span[1] for span in spans), default=0),
        dataset.merges,
        house.ignored,
    )


def _survey_channel(gridded: Gridded, choices: Choices) -> SurveyedChannel:
    sensor = gridded.sensor
    # The preview is of the first days of the month that holds the most.
    watts = Block.unpack(max(gridded.blocks.values(), key=len)).watts
    known = np.flatnonzero(~np.isnan(watts))
    watts = watts[known[0] : known[known < known[0] + _PREVIEW_MINUTES][-1] + 1]
    points = np.arange(len(watts)) * min(_PREVIEW_POINTS, len(watts)) // len(watts)
    sums, counts = np.bincount(points, np.nan_to_num(watts)), np.bincount(points, ~np.isnan(watts))
    means = (round(float(s / n), 2) if n else None for s, n in zip(sums, counts, strict=True))
    return SurveyedChannel(
        source=sensor.series.source,
        name=sensor.name,
        unit=sensor.unit,
        step_seconds=sensor.row_seconds,
        is_mains=sensor.is_mains,
        change_only=sensor.change_only,
        included=is_included(sensor, choices),
        preview=tuple(means),
        kind=sensor.kind,
    )
