"""The analyses of a group's programme: its size, its hours, its houses and a target."""

from dataclasses import astuple

import pandas as pd

from ..model.clock import to_date
from ..portfolio.programme import Programme, Reduction
from ..portfolio.resampling import DECIMALS
from ..portfolio.target import FEWEST_DAYS, Selection, select
from .group import GroupSubject, Notes, group_analysis
from .programme_notes import notes_of
from .programme_settings import ProgrammeSettings, SizingSettings, TargetSettings

NO_TRIAL = f"A target needs a house with readings on {FEWEST_DAYS} of the peak days or more."
_INTERVAL = ["reduction_kw", "low_kw", "high_kw"]


def selection_of(group: GroupSubject, settings: TargetSettings) -> Selection | None:
    """Return the houses that are chosen for the target, if one is set and can be tried."""
    return select(group.programme(settings), settings.target) if settings.target else None


def enrolment_of(group: GroupSubject, settings: ProgrammeSettings) -> int:
    """Return the participants that a programme is scaled to: by default, the group's own."""
    return settings.enrolment or round(group.scale * len(group.programme(settings).participants))


def _by_end_use(found: Programme) -> list[Reduction]:
    return [found.total, *found.end_uses] if found.total else []


def _sizes(parts: list[Reduction], name: str, settings: SizingSettings) -> pd.DataFrame:
    rows = [
        (
            each.name,
            each.houses,
            *astuple(each.mean),
            max(rise.kw, 0),
            hour if rise.kw > 0 else None,
        )
        for each in parts
        for hour, rise in [each.snapback(settings.window)]
    ]
    columns = [name, "houses", *_INTERVAL, "snapback_kw", "snapback_hour"]
    return pd.DataFrame(rows, columns=columns).astype({"snapback_hour": "Int64"})


def _enrolled(frame: pd.DataFrame, count: int) -> pd.DataFrame:
    names = "enrolled_kw", "enrolled_low_kw", "enrolled_high_kw"
    scaled = ((count * frame[each].astype(float)).round(DECIMALS) for each in _INTERVAL)
    return frame.assign(**dict(zip(names, scaled, strict=True)))


@group_analysis(ProgrammeSettings, notes_of)
def programme(group: GroupSubject, settings: ProgrammeSettings) -> pd.DataFrame:
    """Size a demand-response programme: the kW that a participant sheds on the group's peak days.

    Each house is replayed as in `flexibility`. One with only a whole-house meter sheds its
    estimated heating and cooling. One with nothing to shed counts as 0 kW.

    Returns
    -------
    DataFrame
        A row for (total), and for each `end_use`, which add up to it. `houses` contribute to it.
        `reduction_kw` is the mean over all homes in the window, and `low_kw` and `high_kw` are its
        90% interval. `snapback_kw` is the largest rise afterwards, in the hour from
        `snapback_hour`. `enrolled_kw`, with its interval, is scaled to the enrolment.
    """
    found = group.programme(settings)
    return _enrolled(_sizes(_by_end_use(found), "end_use", settings), enrolment_of(group, settings))


@group_analysis(ProgrammeSettings, notes_of)
def programme_hours(group: GroupSubject, settings: ProgrammeSettings) -> pd.DataFrame:
    """Give a programme's kW a participant hour by hour.

    Returns
    -------
    DataFrame
        A row for each `end_use`, led by (total), and each local `hour` from 0 to 23. The figures
        are those of `programme`, and are negative where load returns.
    """
    found = group.programme(settings)
    rows = [
        (each.name, hour, *astuple(estimate))
        for each in _by_end_use(found)
        for hour, estimate in enumerate(each.hours)
    ]
    frame = pd.DataFrame(rows, columns=["end_use", "hour", *_INTERVAL])
    return _enrolled(frame, enrolment_of(group, settings))


@group_analysis(SizingSettings, notes_of)
def programme_shapes(group: GroupSubject, settings: SizingSettings) -> pd.DataFrame:
    """Give a programme's kW a participant among the houses of each load shape, for targeting.

    Returns
    -------
    DataFrame
        A row for each `shape`: morning, daytime, evening or night, by when a house's average day
        is highest, or flat. The figures are those of `programme`, over its own `houses`.
    """
    return _sizes(group.programme(settings).shapes, "shape", settings)


@group_analysis(TargetSettings, notes_of)
def programme_houses(group: GroupSubject, settings: TargetSettings) -> pd.DataFrame:
    """List a programme's participants, and those that are chosen for a target.

    Returns
    -------
    DataFrame
        A row for each `house`, the most kW first. `reduction_kw` and `load_kw` are its means in
        the window on its `dates`. `estimated` marks a whole-house meter, `end_uses` lists what
        sheds, and `chosen` tells whether it is in the set for the target.
    """
    selection = selection_of(group, settings)
    chosen = {each.id for each in selection.houses} if selection else set()
    houses = sorted(group.programme(settings).participants, key=lambda each: -each.mean_kw)
    rows = [
        (
            group.names[each.id],
            *(round(kw, DECIMALS) for kw in (each.mean_kw, each.window_kw)),
            each.shape,
            each.is_estimated,
            ", ".join(each.moved),
            each.id in chosen,
            ",".join(str(to_date(day)) for day in each.days),
        )
        for each in houses
    ]
    figures = ["house", "reduction_kw", "load_kw", "shape", "estimated", "end_uses"]
    return pd.DataFrame(rows, columns=[*figures, "chosen", "dates"])


def _target_notes(group: GroupSubject, settings: TargetSettings) -> Notes:
    notes, cautions = notes_of(group, settings)
    if selection_of(group, settings) is None:
        cautions.append(NO_TRIAL if settings.target else "No target is set.")
    return notes, cautions


@group_analysis(TargetSettings, _target_notes)
def programme_target(group: GroupSubject, settings: TargetSettings) -> pd.DataFrame:
    """Test the choice of houses for a kW target, on each peak day in turn.

    Returns
    -------
    DataFrame
        A row for each peak `date`. The `houses` are chosen without that day, `reduction_kw` is what
        they shed together in its window, and `met` tells whether that reaches the target.
    """
    columns = ["date", "houses", "reduction_kw", "met"]
    if (found := selection_of(group, settings)) is None:
        return pd.DataFrame(columns=columns)
    dates = [str(to_date(each)) for each in found.days]
    values = dates, found.test_houses, found.test_kw.round(DECIMALS), found.is_met
    return pd.DataFrame(dict(zip(columns, values, strict=True)))
