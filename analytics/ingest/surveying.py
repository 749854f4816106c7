"""Previews an import by running it on a sample of anything large."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack

import numpy as np

from ..errors import InputError
from ..model import clock
from ..model.blocks import Block
from ..model.channels import Channel
from .base.api import Choices, Source, Survey, SurveyedChannel, SurveyedHouse
from .base.context import ImportContext
from .base.series import Dataset
from .base.zones import display_zone
from .gridding.assembly import GriddedHouse, assumptions, check_readings
from .gridding.gridder import Gridded
from .houses import FoundHouse, find_houses, of_house
from .inference.sensors import is_included

_LISTED_HOUSES = 2_000
_PREVIEWED_HOUSES, _MOST_PREVIEWED_HOUSES = 25, 200
_PREVIEW_POINTS = 96
_PREVIEW_MINUTES = 4 * clock.MINUTES_A_DAY


def survey(sources: Sequence[Source], choices: Choices, previous: Sequence[Channel] = ()) -> Survey:
    """Return what `read` would make of an upload, with its assumptions and open questions.

    The arguments are those of `read`. Houses and channels are listed whether chosen or not, but
    of many houses only some have their channels. Raises InputError if the files cannot be read.
    """
    context = ImportContext(choices, previous, is_survey=True, most_houses=_LISTED_HOUSES)
    with ExitStack() as stack:
        houses = find_houses(sources, context, stack)
        shown = _previewed(houses)
        found = _gridded(houses, shown, context)
    dataset, first = found[0]
    if len(found) == 1 and not (context.is_sample and first.gridded):
        check_readings(first)
    ignored = {source: why for _, house in found for source, why in house.ignored.items()}
    return Survey(
        format=dataset.format,
        timezone=display_zone(dataset, context),
        houses=tuple(_survey_house(house, own, choices) for own, house in found),
        is_sample=context.is_sample or len(shown) < len(houses),
        time_columns=dataset.time_columns,
        columns=dataset.columns,
        assumptions=assumptions(dataset, ignored, context),
        questions=tuple(context.questions.values()),
    )


def _previewed(houses: Sequence[FoundHouse]) -> set[str]:
    """The names of the first houses, and of some later ones that bring a channel of a new name."""
    names, seen = set[str](), set[str]()
    for each in houses:
        sources = {series.source for series in each.series}
        if len(names) < (_PREVIEWED_HOUSES if sources <= seen else _MOST_PREVIEWED_HOUSES):
            names.add(each.name)
            seen |= sources
    return names


def _gridded(
    houses: Sequence[FoundHouse], shown: Collection[str], context: ImportContext
) -> list[tuple[Dataset, GriddedHouse]]:
    """Each house with its dataset. One that is not shown, or would be left out, has no sensors."""
    gridded, refusals = {}, []
    for each in houses:
        try:
            if each.name in shown:
                gridded[each.name] = each.grid(context)
        except InputError as refusal:
            refusals.append(refusal)
            context.assume(f"Left out: {of_house(each.name, refusal)}")
    if not gridded:
        raise refusals[0]
    return [
        (each.dataset, gridded.get(each.name) or GriddedHouse(each.name, [], {}, []))
        for each in houses
    ]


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
