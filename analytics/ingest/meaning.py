"""What each column's numbers mean: their unit, their step, and how long each one holds.

The analyst's choice comes first, then the file's own word, then how the house read that channel
before, and only then the look of the readings. Whatever rests on the look is said.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..model.grid import Channel
from ..model.spelling import chosen, matched
from . import limits, names
from .api import Choices, Unit
from .looks import Look, find_steps, is_label, log_together, logs_changes, usual_gap
from .notes import Notes
from .spool import Spool
from .stream import DAY, SECOND, Column
from .units import find_units

_SAMPLE = 20_000
_PERIODS = " (today( s)?|daily|this month( s)?|monthly)$"  # of a counter that starts again


@dataclass(frozen=True)
class Feed:
    """A column, understood."""

    column: Column
    name: str
    unit: Unit
    row_seconds: float  # the usual time between rows
    change_only: bool
    is_mains: bool
    before: Channel | None
    time_is_end: bool = False
    is_unit_open: bool = False  # It has shown nothing but zeros, which fit any unit.
    is_summed: bool = False  # with other sources, into one channel

    @property
    def step(self) -> int:
        minutes = int(self.row_seconds / 60 + (0.5 if self.unit.endswith("Wh") else 0.2))
        return 1 if self.change_only else max(1, min(60, minutes))

    @property
    def is_counter(self) -> bool:
        return self.unit.endswith("counter")

    @property
    def memory(self) -> int:
        """The milliseconds of readings that the next append must be able to grid again.

        A counter's next rise reaches back, and a sum needs each of its sources over all that time.
        """
        return limits.LONGEST_RISE_SECONDS * 1000 * self.is_summed

    @property
    def scale(self) -> float:
        """From the source's numbers to watts, or for a counter to watt-hours."""
        scale = 1000 if self.unit.startswith("k") else 1
        return scale * 3600 / self.row_seconds if self.unit.endswith("Wh") else scale


def is_included(feed: Feed, choices: Choices) -> bool:
    known_as = feed.column.source, feed.name
    if chosen(dict.fromkeys(choices.leave_out, True), *known_as):
        return False
    wanted = chosen(dict.fromkeys(choices.only, True), *known_as)
    return bool(wanted or feed.is_mains or not choices.only)


def understand(
    columns: Sequence[Column], spool: Spool, notes: Notes
) -> tuple[list[Feed], dict[str, str]]:
    """The feeds among one house's columns, and why each of the others is ignored."""
    choices, looks, ignored = notes.choices, [], {}
    renamed = {each: chosen(choices.names, each.source) or "" for each in columns}
    called = {each: name.strip() or each.source for each, name in renamed.items()}
    before = matched(dict.fromkeys(called.values()), {each.name: each for each in notes.previous})
    for column, name in called.items():
        own = _source_of(before.get(name), column.source)
        look = Look(column, name, own, *spool.sample(column, _SAMPLE))
        if reason := _why_ignored(look, choices):
            ignored[column.source] = reason
        else:
            looks.append(look)
    _check_not_daily(looks, notes)
    fixed = [chosen(choices.units, each.column.source, each.name) for each in looks]
    units = find_units(looks, fixed, notes)
    steps = find_steps(looks, units)
    is_log = log_together(looks)
    feeds = [_feed(*each, is_log, notes) for each in zip(looks, units, steps, strict=True)]
    feeds = _without_coarse(_without_twins(feeds, notes, ignored), notes, ignored)
    read = {feed.column.source for feed in feeds}
    return feeds, {source: why for source, why in ignored.items() if source not in read}


def sources_of(channel: Channel) -> list[Channel]:
    """The channel, or each of the sources that it is the sum of."""
    summed = [replace(each, start=channel.start, end=channel.end) for each in channel.summed]
    return summed or [channel]


def _source_of(channel: Channel | None, source: str) -> Channel | None:
    """How the house read this source of a channel before."""
    if channel and channel.summed:
        return chosen({each.name: each for each in sources_of(channel)}, source) or channel
    return channel


def _why_ignored(look: Look, choices: Choices) -> str | None:
    if not len(look.values):
        return None if look.before and look.before.tail else look.column.ignored or "no readings"
    if chosen(choices.units, look.column.source, look.name):
        return None
    return look.column.ignored or (names.NO_READING if is_label(look) else None)


def _feed(look: Look, unit: Unit, seconds: float, is_log: bool, notes: Notes) -> Feed:
    column, choices = look.column, notes.choices
    is_mains = chosen(choices.mains, column.source, look.name)
    if is_mains is None:
        is_mains = column.is_mains
    known = (
        choices.change_only,
        column.change_only,
        look.before.change_only if look.before else None,
    )
    change_only = next((each for each in known if each is not None), None)
    if change_only is None and (
        change_only := "Wh" not in unit and (is_log or logs_changes(look, unit))
    ):
        notes.assume("Rows come only when a value changes, so each value holds until the next.")
    change_only = bool(change_only) and not unit.endswith("Wh")
    time_is_end = choices.time_is_end
    if time_is_end is None:
        time_is_end = column.time_is_end or bool(look.before and look.before.time_is_end)
    is_stated = column.unit or (look.before and look.before.unit)
    is_open = change_only and unit == "W" and not is_stated and not look.values.any()
    feed = Feed(
        column, look.name, unit, seconds, change_only, is_mains, look.before, time_is_end, is_open
    )
    if feed.step > 1 and unit != "state" and not feed.is_counter:
        edge = "ends" if time_is_end else "starts"
        notes.assume(f"Each row covers the {feed.step} minutes that its time {edge}.")
    return feed


def _without_twins(feeds: list[Feed], notes: Notes, ignored: dict[str, str]) -> list[Feed]:
    """A plug that reports power, energy and its switch is one appliance: keep the best of them."""

    def rank(unit: str, source: str) -> int:
        restarts = bool(re.search(_PERIODS, names.subject(source)))
        return 3 if unit == "state" else ("Wh" in unit) * (1 + restarts)

    def appliance(source: str) -> str:
        return re.sub(f"{_PERIODS}| (total|status|summation delivered)$", "", names.subject(source))

    known = [(rank(feed.unit, feed.column.source), feed.column.source) for feed in feeds]
    earlier = (each for channel in notes.previous for each in sources_of(channel))
    known += [(rank(each.unit, each.name), each.name) for each in earlier]
    best = {appliance(source): (place, source) for place, source in sorted(known, reverse=True)}
    kept, choices = [], notes.choices
    for feed in feeds:
        source = feed.column.source
        place, twin = best[appliance(source)]
        is_asked_for = chosen(choices.units, source) or source in choices.only or feed.before
        if rank(feed.unit, source) > place and source != twin and not is_asked_for:
            ignored[source] = f"the same appliance as {twin}"
        else:
            kept.append(feed)
    return kept


def _without_coarse(feeds: list[Feed], notes: Notes, ignored: dict[str, str]) -> list[Feed]:
    if notes.is_sample:  # Rows in no order look far apart until all of them have been read.
        return feeds
    coarse = [
        each
        for each in feeds
        if each.row_seconds > limits.STEP_SECONDS * 1.05 and not each.change_only
    ]
    if coarse and len(coarse) == len(feeds):
        raise _too_coarse(coarse[0].row_seconds)
    ignored |= {each.column.source: "coarser than hourly" for each in coarse}
    return [each for each in feeds if each not in coarse]


def _check_not_daily(looks: Sequence[Look], notes: Notes) -> None:
    """No answer about their unit would make daily totals fit, so none is asked for."""
    gaps = [np.diff(each.times) for each in looks if not each.column.change_only]
    is_daily = {usual_gap(each[each > 0]) for each in gaps} == {DAY}
    if is_daily and len(gaps) == len(looks) and not notes.is_sample:
        raise _too_coarse(DAY / SECOND)


def _too_coarse(seconds: float) -> InputError:
    hours = seconds / 3600
    apart = "a day apart (daily totals)" if 23 <= hours <= 25 else f"{hours:.3g} hours apart"
    return InputError(
        f"The rows are {apart}, which is too coarse to show what runs in each hour. "
        "Export readings that are hourly or finer."
    )
