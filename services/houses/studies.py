"""Studies: the programme and the summed use of a group that is too large for a request."""

import hashlib
import os
import pickle
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile
from typing import IO, cast

import numpy as np

from analytics.analyses.programme_settings import SizingSettings
from analytics.analyses.settings import Settings
from analytics.analyses.sizing import size_programme
from analytics.analyses.subject import Subject
from analytics.model.house import House
from analytics.model.json_values import from_json, pack_json, unpack_json
from analytics.portfolio.programme import Programme
from analytics.prediction.day_ahead.group import Member as Hours
from analytics.prediction.day_ahead.group import SummedUse
from db.models import Json
from services.houses import groups, study_batches
from services.houses.groups import Group, GroupChoice
from services.houses.opening import opener, pins_of
from services.houses.study_slots import Slot
from services.jobs.attempts import Attempt
from services.jobs.records import Job
from services.runtime.cache import remembered

KIND = "study"
VERSION = 2  # Raise it when the numbers change, or their form does.


@dataclass(frozen=True)
class _Order:
    group_id: str
    settings: Json


@dataclass(frozen=True)
class _Summed:
    """A SummedUse in plain values."""

    timezone: str
    first_day: int
    kw: list[list[float]]
    celsius: list[list[float]]
    event_days: tuple[int, ...]
    houses: int
    left_out: int

    @classmethod
    def of(cls, use: SummedUse) -> _Summed:
        whole = use.whole
        tables = whole.kw.tolist(), whole.celsius.tolist()
        return cls(
            whole.timezone, whole.first_day, *tables, whole.event_days, use.houses, use.left_out
        )


@dataclass(frozen=True)
class Study:
    """All that the Portfolio asks of a group's runs."""

    programme: Programme
    summed: _Summed | None

    @property
    def summed_use(self) -> SummedUse | None:
        if (each := self.summed) is None:
            return None
        kw, celsius = np.array(each.kw), np.array(each.celsius)
        hours = Hours(each.timezone, each.first_day, kw, celsius, each.event_days)
        return SummedUse(hours, each.houses, each.left_out)


class _SpooledHours:
    """Houses' hourly use, kept in a file. Adding it up takes passes that then open no house."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._offsets = file, dict[str, int]()

    def add(self, house_id: str, house: House) -> None:
        if house_id not in self._offsets:
            self._offsets[house_id] = self._file.seek(0, os.SEEK_END)
            pickle.dump(Hours.of(house), self._file)

    def get(self, house_id: str) -> Hours:
        self._file.seek(self._offsets[house_id])
        return cast(Hours, pickle.load(self._file))


def key_of(settings: Settings) -> str:
    """The version, and a digest of those of the settings that a study depends on."""
    sizing = SizingSettings.taken_from(settings)
    spelt = sizing.all_values() | {"peak_days": str(sizing.group_peak)}
    return f"{VERSION}-{hashlib.sha256(repr(sorted(spelt.items())).encode()).hexdigest()[:16]}"


def get(group: Group, settings: Settings) -> Study | None:
    """The stored study, if there is one."""
    slot = Slot(group.id, key_of(settings))
    return _load(slot) if slot.is_filled() else None


@remembered(most=4)
def _load(slot: Slot) -> Study:
    return unpack_json(Study, slot.read())


def job(group: Group, settings: Settings) -> Job | None:
    """The latest job for this study, whatever became of it."""
    return Slot(group.id, key_of(settings)).job()


def request(group: Group, settings: Settings) -> Job:
    """Pin the group, and queue its study unless that is on its way."""
    order = _Order(groups.pin(group), SizingSettings.taken_from(settings).all_values())
    title = f"Programme for {len(group.members):,} houses"
    return Slot(group.id, key_of(settings)).request(KIND, title, order)


def perform(attempt: Attempt) -> None:
    """The job's task. It holds one house at a time, and a few kB for each of the others."""
    order = from_json(_Order, attempt.job.params)
    choice, settings = GroupChoice(group=order.group_id), SizingSettings.parse(order.settings)
    pins = pins_of(groups.members(choice).sample())
    subject_of = opener(pins)
    in_batches = partial(study_batches.replayed, attempt, pins, settings)
    replayer = in_batches if len(pins) > study_batches.HOUSES else None
    with TemporaryFile() as file:
        hours = _SpooledHours(file)

        def noted(house_id: str) -> Subject:
            hours.add(house_id, (subject := subject_of(house_id)).house)
            return subject

        programme = size_programme(list(pins), noted, settings, attempt.progress, replayer)
        attempt.progress("Adding up their use", 0)
        use = SummedUse.of(list(pins), hours.get)
    data = pack_json(Study(programme, _Summed.of(use) if use else None))
    Slot(order.group_id, key_of(settings)).fill(attempt, data)
