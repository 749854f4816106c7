"""How far a series' name is evidence of what it meters."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...model.end_uses import end_use_of
from ...model.meter_words import METER_WORDS, Meter, meter_named, spaced
from .names import subject, words


class Clue(NamedTuple):
    """What a name suggests. It is sure if nothing else is named, as a pump is in "solar pump"."""

    meter: Meter | None = None
    is_sure: bool = False
    is_device: bool = False  # It names an appliance, so it is a load whatever its readings.
    is_place: bool = False  # It names part of a house, so it is not the whole.


# Words that tell one such meter from another, or say nothing more of it.
_QUALIFIERS = (
    r"\d+|[abclt]|ch|ct|channel|north|south|east|west|roof|array|panels?|whole|feed|of|from|all|"
    r"circuits|smart|out"
)
_ALL_KNOWN = re.compile(rf"(({'|'.join(METER_WORDS.values())}|{_QUALIFIERS}) )+")
_NEVER_OF_A_LOAD = re.compile(
    r"\b(mains|aggregated?|whole (house|home)|(house|home) (overall|total)|pv$|solar generation)\b"
)
_UTILITY_METER = re.compile(r"\b(p1|smart|utility) meter\b")
_DEVICES = re.compile(r"\b(pump|heater|diverter|charger|alarm|router|modem|server|nas|rack)s?\b")
_PLACES = re.compile(
    r"\b(kitchen|\w*room|office|desk|strip|garage|shed|basement|floor|(up|down)stairs)\b"
)
_LEFT_ASIDE = re.compile(r"\b(incl|excl|with|minus).*")  # as in "mains without the car"


@lru_cache(maxsize=4096)
def clue(name: str) -> Clue:
    """Return what a name says: "CH2-Main Power" is surely a total, and "Main bedroom" may be."""
    text = spaced(subject(name))
    if _UTILITY_METER.search(" ".join(words(name))):
        text = re.sub(r"\b(p 1|smart|utility)\b", "grid", text)
    meter = meter_named(text)
    if meter:  # An inverter's AC is no air conditioner.
        text = re.sub(r"\bac\b ?", "", _LEFT_ASIDE.sub("", text)).strip()
    if end_use_of(text if meter else name) or _DEVICES.search(text):
        return Clue(is_device=True)
    is_plain = _ALL_KNOWN.fullmatch(f"{text} ") or _NEVER_OF_A_LOAD.search(text)
    is_sure = meter not in (None, Meter.PHASE) and bool(is_plain)
    return Clue(meter, is_sure, is_place=bool(_PLACES.search(text)))
