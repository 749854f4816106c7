"""Measured events as bytes to store, without pickle."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple, fields
from typing import Any

import numpy as np

from ..model.events import Event
from ..model.packing import pack, unpack
from .baselines.estimate import METHODS, Baseline
from .baselines.record import Window
from .measuring import Measured
from .timing import PARTS, Timing

_TABLES = [each.name for each in fields(Baseline) if each.name not in ("window", "correlation")]


def pack_series(series: Mapping[str, Sequence[Measured]]) -> bytes:
    """Return the bytes of each series' events: their facts as JSON, then their arrays in turn."""
    arrays: list[Any] = []

    def facts_of(each: Measured) -> list[Any]:
        model = each.baselines.get("model")
        common = model and (astuple(model.window), model.correlation)
        if common:
            arrays.extend(getattr(each.baselines[by], name) for by in METHODS for name in _TABLES)
            arrays.extend(table[part] for table in vars(each.timing).values() for part in PARTS)
        days, houses = (each.days.start, each.days.stop), sorted(each.houses)
        return [astuple(each.event), each.call[1], days, each.called, houses, each.why_not, common]

    facts = json.dumps({key: list(map(facts_of, own)) for key, own in series.items()})
    numbered = {str(at): each for at, each in enumerate(arrays)}
    return pack(facts=np.frombuffer(facts.encode(), np.uint8), **numbered)


def unpack_series(packed: bytes) -> dict[str, list[Measured]]:
    """Return what `pack_series` gave these bytes for."""
    arrays = iter(unpack(packed).values())
    facts = json.loads(next(arrays).tobytes())

    def measured(facts: list[Any]) -> Measured:
        event, zone, days, called, houses, why_not, common = facts
        known = (Event(*event), zone), range(*days), called, frozenset(houses)
        if not common:
            return Measured(*known, why_not=why_not)
        window, correlation = Window(*common[0]), common[1]
        baselines = {
            by: Baseline(window, correlation=correlation, **{at: next(arrays) for at in _TABLES})
            for by in METHODS
        }
        timing = Timing(*({part: next(arrays) for part in PARTS} for _ in fields(Timing)))
        return Measured(*known, baselines, timing, why_not)

    return {key: list(map(measured, own)) for key, own in facts.items()}
