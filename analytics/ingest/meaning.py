"""What each column's numbers mean: their unit, their step, and how long each one holds.

The analyst's choice comes first, then the file's own word, then how the house read that channel
before, and only then the look of the readings. Whatever rests on the look is said.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar, cast

import numpy as np

from analytics.errors import InputError
from analytics.grid import Channel
from analytics.ingest import limits, names
from analytics.ingest.api import Choices, Unit
from analytics.ingest.looks import Look, climbs, counts_up, find_steps, is_total, logs_changes
from analytics.ingest.spool import Spool
from analytics.ingest.stream import Column, Notes, listed

T = TypeVar("T")
_SAMPLE = 20_000
_PLAINLY_WATTS = 40  # No house draws this many kW, and nearly every appliance as many watts.
_UNITS = {"kW": "kW", "kWh": "kWh per row", "W": "W", "Wh": "Wh per row"}


@dataclass(frozen=True)
class Feed:
    """A column, understood."""

    column: Column
    name: str
    unit: Unit
    seconds: float  # between rows
    change_only: bool
    is_mains: bool
    is_reversed: bool  # a clamp put on the wrong way round, which reads a load as negative
    before: Channel | None

    @property
    def step(self) -> int:
        minutes = int(self.seconds / 60 + (0.5 if self.unit.endswith("Wh") else 0.2))
        return 1 if self.change_only else max(1, min(60, minutes))

    @property
    def is_counter(self) -> bool:
        return self.unit.endswith("counter")

    @property
    def scale(self) -> float:
        """From the source's numbers to watts, or for a counter to watt-hours."""
        scale = (1000 if self.unit.startswith("k") else 1) * (-1 if self.is_reversed else 1)
        return scale * 3600 / self.seconds if self.unit.endswith("Wh") else scale


def chosen(choices: Mapping[str, T], *known_as: str) -> T | None:
    """A choice made for a channel under any of its names, in any letter case."""
    loose = {key.strip().casefold(): value for key, value in choices.items()}
    found = (choices.get(name, loose.get(name.casefold())) for name in known_as)
    return next((each for each in found if each is not None), None)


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
    previous = {each.name: each for each in notes.previous}
    for column in columns:
        name = (chosen(choices.names, column.source) or "").strip() or column.source
        look = Look(column, name, chosen(previous, name), *spool.sample(column, _SAMPLE))
        if reason := _why_ignored(look, choices):
            ignored[column.source] = reason
        else:
            looks.append(look)
    units = _units(looks, notes)
    steps = find_steps(looks, units)
    feeds = [_feed(*each, notes) for each in zip(looks, units, steps, strict=True)]
    feeds = _without_coarse(_without_twins(feeds, choices, ignored), notes, ignored)
    read = {feed.column.source for feed in feeds}
    return feeds, {source: why for source, why in ignored.items() if source not in read}


def _why_ignored(look: Look, choices: Choices) -> str | None:
    if not len(look.values):
        return None if look.before and look.before.tail else look.column.ignored or "no readings"
    if chosen(choices.units, look.column.source, look.name):
        return None
    is_label = not look.column.unit and look.values.min() == look.values.max() > limits.WATTS
    return look.column.ignored or (names.NO_READING if is_label and not look.before else None)


def _units(looks: Sequence[Look], notes: Notes) -> list[Unit]:
    fixed = [chosen(notes.choices.units, each.column.source, each.name) for each in looks]
    stated = [unit or _stated(each, notes) for unit, each in zip(fixed, looks, strict=True)]
    bare = [each for each, unit in zip(looks, stated, strict=True) if not unit]
    guess = _guess(bare, notes) if bare else "W"
    units = [unit or guess for unit in stated]

    energy = [at for at, unit in enumerate(units) if unit.endswith("Wh") and not fixed[at]]
    votes = {at: counts_up(looks[at], notes) for at in energy}
    # A column that hardly changes could be either, so it goes by those that do.
    sure = {at: votes[at] for at in energy if np.count_nonzero(np.diff(looks[at].values)) > 10}
    if len(set(sure.values())) == 1 and not notes.previous:
        votes = dict.fromkeys(energy, next(iter(sure.values())))
    mostly = list(votes.values()).count(True) > list(votes.values()).count(False)
    counters = [at for at, vote in votes.items() if (mostly if vote is None else vote)]
    for at in counters:
        units[at] = cast(Unit, f"{units[at]} counter")
    for group, meaning in (
        (counters, "running totals"),
        ([at for at in energy if at not in counters], "the energy of each row's interval"),
    ):
        if group:
            notes.assume(f"Read as {meaning}: {listed([looks[at].name for at in group])}.")
    return units


def _stated(look: Look, notes: Notes) -> Unit | None:
    before = look.before.unit.removesuffix(" counter") if look.before else ""
    unit = look.column.unit or notes.choices.unit or cast(Unit, before)
    if look.column.change_only and not look.column.unit and "power" in names.words(look.name):
        unit = unit if unit in ("W", "kW", "state") else cast(Unit, "")
    elif look.column.change_only and not look.column.unit and "Wh" not in unit and is_total(look):
        # A change log mixes kinds of sensor, so no one unit can be meant for them all.
        notes.assume("Running totals that give no unit are in kWh.")
        return "kWh"
    if before and not (look.column.unit or notes.choices.unit):
        notes.assume("Where the file gives no unit, a channel is read in the one it had before.")
    return unit or None


def _guess(bare: Sequence[Look], notes: Notes) -> Unit:
    """One unit for all the columns that give none."""
    values = np.abs(np.concatenate([each.values for each in bare]))
    sources = [each.column.source for each in bare]
    which = listed(sources)
    if values.any() and np.isin(values, (0, 1)).all():
        notes.assume(f"Only 0 and 1 appear, so these are off and on: {which}.")
        return "state"
    rising = [each for each in bare if climbs(each.values)]
    if 2 * len(rising) > len(bare) or all(map(names.says_energy, sources)):
        text = f"The file gives no unit for what looks like energy: {which}."
        return cast(Unit, notes.ask("unit", text, {"kWh": "kWh", "Wh": "Wh", "W": "W", "kW": "kW"}))
    is_whole = (values == values.round()).all()
    if is_whole or np.quantile(values[values > 0], 0.999) >= _PLAINLY_WATTS:
        notes.assume(f"The file gives no unit, and the values look like watts: {which}.")
        small = [each.name for each in bare if 0 < each.values.max(initial=0) < _PLAINLY_WATTS]
        if small and bare[0].column.change_only:
            notes.assume(f"These stay so low that they may be in kW instead: {listed(small)}.")
        return "W"
    text = f"The file gives no unit for {which}, and values up to {values.max():g} could be in any."
    return cast(Unit, notes.ask("unit", text, _UNITS))


def _feed(look: Look, unit: Unit, seconds: float, notes: Notes) -> Feed:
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
    if change_only is None and (change_only := logs_changes(look, unit)):
        notes.assume("Rows come only when a value changes, so each value holds until the next.")
    change_only = bool(change_only) and not unit.endswith("Wh")
    feed = Feed(column, look.name, unit, seconds, change_only, is_mains, False, look.before)
    if feed.step > 1 and unit != "state" and not feed.is_counter:
        edge = "ends" if column.time_is_end else "starts"
        notes.assume(f"Each row covers the {feed.step} minutes that its time {edge}.")
    loads = look.values[np.abs(look.values * feed.scale) > 20]
    if not is_mains and len(loads) and (loads < 0).mean() > 0.95 and len(np.unique(loads)) > 1:
        notes.assume(f"{look.name} is negative under load, so its sign was turned round.")
        return replace(feed, is_reversed=True)
    return feed


def _without_twins(feeds: list[Feed], choices: Choices, ignored: dict[str, str]) -> list[Feed]:
    """A plug that reports power, energy and its switch is one appliance: keep the best of them."""

    def rank(feed: Feed) -> int:
        return 2 if feed.unit == "state" else int("Wh" in feed.unit)

    def appliance(feed: Feed) -> str:
        return re.sub(" (today( s)?|total|daily)$", "", names.subject(feed.column.source))

    best = {appliance(feed): feed for feed in sorted(feeds, key=rank, reverse=True)}
    kept = []
    for feed in feeds:
        twin, source = best[appliance(feed)], feed.column.source
        is_asked_for = chosen(choices.units, source) or source in choices.only or feed.before
        if rank(feed) > rank(twin) and source != twin.column.source and not is_asked_for:
            ignored[source] = f"the same appliance as {twin.name}"
        else:
            kept.append(feed)
    return kept


def _without_coarse(feeds: list[Feed], notes: Notes, ignored: dict[str, str]) -> list[Feed]:
    if notes.is_sample:  # Rows in no order look far apart until all of them have been read.
        return feeds
    coarse = [
        each for each in feeds if each.seconds > limits.STEP_SECONDS * 1.05 and not each.change_only
    ]
    if coarse and len(coarse) == len(feeds):
        hours = coarse[0].seconds / 3600
        apart = "a day apart (daily totals)" if 23 <= hours <= 25 else f"{hours:.3g} hours apart"
        raise InputError(
            f"The rows are {apart}, which is too coarse to show what runs in each hour. "
            "Export readings that are hourly or finer."
        )
    ignored |= {each.column.source: "coarser than hourly" for each in coarse}
    return [each for each in feeds if each not in coarse]
