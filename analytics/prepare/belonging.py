"""Checks an append before it lands: what it would change, and whether it is this house's at all."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from ..ingest import Recording, Replacement
from ..model import clock
from ..model.arrays import Floats
from ..model.channels import Kind
from ..model.house import House
from ..model.spans import Spans
from ..model.spelling import listed
from .conventions import Conventions, check_zone
from .levels import house_factor, single_factor
from .overlap import Overlap, overlap
from .source_ids import is_same_id

_CLOCK_SLACK_MINUTES = 2 * clock.MINUTES_A_DAY  # A wrong zone, or today's rows written ahead.
_FAR_YEARS = 3  # of silence between the record and the upload
_NEW_PER_SHARED = 3  # More new channels than this, for each in common, are another house's.
_NEW_PLUG_MINUTES = 31 * clock.MINUTES_A_DAY  # A plug's own file comes from about the same time.
_IN_USE_W = 5  # An hour's mean under this is standby or noise.
_STATE_W = 600  # An on/off channel counts as such a load, so one minute on is an hour in use.
_CLEAR_CHANGE = 0.25  # of an hour's power, of a day's energy and of a day's hours in use
_CORRECTED_HOURS = 2  # A day on which no more hours change was corrected, not exchanged.
_COMPARED_HOURS = 6  # Fewer hours of a day cannot tell one house from another.
_CORRECTED_DAYS = 2  # So many may be exchanged, among more that stay as they were.


class Cause(StrEnum):
    """The ways in which an upload may not belong to a house."""

    SOURCE_ID = "source_id"
    CHANNELS = "channels"
    FUTURE = "future"
    FAR = "far"
    UNIT = "unit"
    READINGS = "readings"
    ZONE = "zone"


@dataclass(frozen=True)
class Objection:
    """One reason why an upload does not seem to belong."""

    cause: Cause
    text: str


@dataclass(frozen=True)
class AppendCheck:
    """What an append would do to a house. It is stored as JSON."""

    new_days: tuple[date, ...]  # on which the house has no observed hour yet
    filled_days: tuple[date, ...]  # on which it has some, and would get more
    new_channels: tuple[str, ...]
    replaced: tuple[Replacement, ...]
    objections: tuple[Objection, ...]  # none, if it belongs


def check_append(
    house: House,
    conventions: Conventions,
    recording: Recording,
    keys: Mapping[str, str],
    now: int,
) -> AppendCheck:
    """Return what an upload would add to a house and replace in it, and why it may not belong.

    `keys` has the key of each uploaded channel by its name, as `match_keys` gives them. `now` is
    the present minute.
    """
    channels = {each.name: each for each in recording.channels}
    found = {
        name: overlap(house, keys[name], channel, recording.blocks)
        for name, channel in channels.items()
    }
    shared = {name: each for name, each in found.items() if keys[name] in house.usage.keys}
    powered = {name: each for name, each in shared.items() if channels[name].has_power}
    scales = dict.fromkeys(powered, 1) | {n: _STATE_W for n in shared if channels[n].is_state}
    replaced = tuple(
        _replacement(name, each, name in powered)
        for name, each in shared.items()
        if each.replaced_minutes.any()
    )
    wrong_unit, source_id = _wrong_unit(house, powered, keys), conventions.source_id
    texts = {
        Cause.SOURCE_ID: _other_id(source_id, recording.source_id),
        Cause.CHANNELS: _other_channels(house, recording, list(shared), source_id),
        **dict(_wrong_dates(house, recording, now)),
        Cause.UNIT: wrong_unit,
        Cause.READINGS: None if wrong_unit else _other_readings(shared, scales, replaced),
        Cause.ZONE: check_zone(house, conventions, recording).conflict,
    }
    gaining = {day for each in found.values() for day in each.days[each.new_minutes > 0].tolist()}
    had = set(np.array(house.usage.days)[house.usage.observed.any(axis=(0, 2))].tolist())
    return AppendCheck(
        new_days=tuple(map(clock.to_date, sorted(gaining - had))),
        filled_days=tuple(map(clock.to_date, sorted(gaining & had))),
        new_channels=tuple(name for name in found if name not in shared),
        replaced=replaced,
        objections=tuple(Objection(cause, text) for cause, text in texts.items() if text),
    )


def _replacement(name: str, found: Overlap, has_power: bool) -> Replacement:
    days = found.days[found.replaced_minutes > 0]
    before, after = (
        float(wh.sum()) / 1000 if has_power else None for wh in (found.before_wh, found.after_wh)
    )
    first, last = clock.to_date(days[0]), clock.to_date(days[-1])
    return Replacement(name, first, last, int(found.replaced_minutes.sum()), before, after)


def _other_id(own: str | None, uploaded: str | None) -> str | None:
    if own and uploaded and not is_same_id(own, uploaded):
        return f"The files are of house '{uploaded}', but this house's were of '{own}'."
    return None


def _other_channels(
    house: House, recording: Recording, shared: Sequence[str], source_id: str | None
) -> str | None:
    # Neighbours have the same weather, so a temperature tells nothing either way.
    meters = [each for each in recording.channels if each.kind is not Kind.TEMPERATURE]
    new = [each.name for each in meters if each.name not in shared]
    common = len(meters) - len(new)
    if len(new) <= _NEW_PER_SHARED * common:
        return None
    has_own_id = source_id and recording.source_id and is_same_id(source_id, recording.source_id)
    if has_own_id and len(shared) == len(house.appliances):  # The rest were fitted later.
        return None
    apart = max(meters[0].start - house.end, house.start - meters[0].end)
    if len(meters) == 1 and apart <= _NEW_PLUG_MINUTES:
        return None
    return (
        f"The files have {f'only {common}' if common else 'no'} channel{'s' * (common > 1)} in "
        f"common with the house, and would add {len(new):,} to its {len(house.appliances):,}: "
        f"{listed(new)}."
    )


def _wrong_dates(house: House, recording: Recording, now: int) -> Iterator[tuple[Cause, str]]:
    def day(minute: int) -> date:
        return clock.to_local(minute, house.timezone).date()

    meters = [each for each in recording.channels if each.kind is not Kind.TEMPERATURE]
    end = max((each.end for each in meters), default=house.end)  # Weather may be a forecast.
    if house.end <= now + _CLOCK_SLACK_MINUTES < end:
        yield Cause.FUTURE, f"The readings run to {day(end - 1)}, which is in the future."
        return
    spans = [
        (first, last)
        for each in recording.channels
        for first, last, *_ in each.stretches or [(each.start, each.end)]
    ]
    far = _FAR_YEARS * 365 * clock.MINUTES_A_DAY
    for first, last in Spans.of([(house.start, house.end), *spans], far):
        if (apart := max(first - house.end, house.start - last)) > 0:
            years = round(apart / (365 * clock.MINUTES_A_DAY))
            text = (
                f"The readings from {day(first)} to {day(last - 1)} are {years} years from the "
                f"house's record, which runs from {day(house.start)} to {day(house.end - 1)}."
            )
            yield Cause.FAR, text


def _wrong_unit(
    house: House, powered: Mapping[str, Overlap], keys: Mapping[str, str]
) -> str | None:
    by_key = {keys[name]: each for name, each in powered.items()}
    factors = {"The readings": house_factor(house, by_key)} | {
        f"The readings of '{name}'": single_factor(house, keys[name], each)
        for name, each in powered.items()
    }
    for subject, factor in factors.items():
        if factor:
            times, way = (factor, "higher") if factor > 1 else (1 / factor, "lower")
            return (
                f"{subject} are about {float(f'{times:.1g}'):,.0f} times {way} than those stored, "
                "so the unit of one or the other seems to be wrong."
            )
    return None


def _other_readings(
    shared: Mapping[str, Overlap], scales: Mapping[str, int], replaced: Sequence[Replacement]
) -> str | None:
    if not scales:
        return None
    exchanged, compared = _exchanged_days([(shared[name], scales[name]) for name in scales])
    if len(exchanged) <= min(_CORRECTED_DAYS, (compared - 1) // 2) or not len(exchanged):
        return None
    first, last = clock.to_date(exchanged[0]), clock.to_date(exchanged[-1])
    when = f"{first}" if first == last else f"{len(exchanged):,} days from {first} to {last}"
    said = f"The readings are unlike those stored for {when}, as another house's would be."
    if not replaced:
        return said
    most = max(replaced, key=lambda each: abs((each.kwh_after or 0) - (each.kwh_before or 0)))
    return f"{said} They would replace {most.summary}."


def _exchanged_days(channels: Sequence[tuple[Overlap, int]]) -> tuple[NDArray[np.int64], int]:
    """Return the days on which most channels in use change clearly, and how many were compared.

    A day that was stored with nothing in use is left out, as loggers fill gaps with zeros.
    """
    days = np.unique(np.concatenate([each.days for each, _ in channels]))
    sums = np.array([_day_sums(each, scale, days) for each, scale in channels])
    hours, had_use, in_use, changed, moved_wh, larger_wh = sums.transpose(1, 0, 2)
    differs = (changed > _CLEAR_CHANGE * in_use) & (moved_wh > _CLEAR_CHANGE * larger_wh)
    is_most = 2 * differs.sum(axis=0) > (in_use > 0).sum(axis=0)
    compared = had_use.any(axis=0)
    is_large = (changed.sum(axis=0) > _CORRECTED_HOURS) & (hours.max(axis=0) >= _COMPARED_HOURS)
    return days[compared & is_most & is_large], int(compared.sum())


def _day_sums(found: Overlap, scale: int, days: NDArray[np.int64]) -> list[Floats]:
    """Return sums over each day's hours that both sides have, as `_exchanged_days` names them."""
    old, new = (np.nan_to_num(each) * scale for each in (found.stored_w, found.uploaded_w))
    larger, moved = np.maximum(abs(old), abs(new)), abs(new - old) * (found.differing_minutes > 0)
    in_use = larger > _IN_USE_W
    changed = in_use & (moved > _CLEAR_CHANGE * larger)
    hourly = ~np.isnan(found.stored_w), abs(old) > _IN_USE_W, in_use, changed, moved, larger
    at = days.searchsorted(found.days)
    return [np.bincount(at, each, len(days)).astype(np.float64) for each in hourly]
