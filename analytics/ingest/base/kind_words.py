"""How far a series' name is evidence of what it meters."""

import re
from functools import lru_cache
from typing import NamedTuple

from ...model.meter_words import METER_WORDS, Meter, meter_named, spaced
from .names import subject, words


class Clue(NamedTuple):
    """What a name suggests. It is sure if nothing else is named, as a pump is in "solar pump"."""

    meter: Meter | None = None
    is_sure: bool = False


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


@lru_cache(maxsize=4096)
def clue(name: str) -> Clue:
    """Return what a name says: "CH2-Main Power" is surely a total, and "Main bedroom" may be."""
    text = spaced(subject(name))
    if _UTILITY_METER.search(" ".join(words(name))):
        text = re.sub(r"\b(p 1|smart|utility)\b", "grid", text)
    meter = meter_named(text)
    if meter in (None, Meter.PHASE):
        return Clue(meter)
    return Clue(meter, bool(_ALL_KNOWN.fullmatch(f"{text} ") or _NEVER_OF_A_LOAD.search(text)))
