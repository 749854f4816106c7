"""Reads the unit that a heading or a cell spells."""

import re
from typing import cast

from .api import Unit

_POWER = r"k(?:ilo)?[ -]?w(?:att)?s?|w(?:att)?s?"
UNIT = rf"(?:{_POWER})(?:[ ·.-]?h(?:ou)?r?s?)?"
_OTHER_UNITS = (
    r"m?vh?|volts?|m?ah?|amps?|k?var?h?|hz|pf|%|°\s?[cf].?h?|deg\s?[cf]|[$€£]|eur|usd|gbp"
)
_UNREAD_ENERGY_UNITS = r"mwh?|gwh?|[km]?j|btu"
_BRACKETED = re.compile(  # (kW), (Power, kW), (Wh per 15 min)
    rf"\s*[(\[{{\uff08]\s*(?:(?:in|avg|average|mean|power|energy)[.,]? )?({UNIT})"
    r"(?: avg| mean|(?: ?/ ?| per )(?:hh|half.hour|interval|period|row|\d* ?min\w*))?"
    r"\s*[)\]}\uff09]",
    re.IGNORECASE,
)
_SUFFIX = re.compile(rf"(?:^|[ _/,.:-]+(?:in )?)({UNIT})(?: \([\dA-C]\))?$", re.IGNORECASE)
_PREFIX = re.compile(r"^(kwh?|wh)[ _:-]+", re.IGNORECASE)
_WITHIN = re.compile(r"(?<!\d)[ _](kwh?)(?=[ _])", re.IGNORECASE)
_BRACKETED_OTHER = re.compile(
    rf"[(\[]\s*(?:{_OTHER_UNITS}|{_UNREAD_ENERGY_UNITS})\s*[)\]]", re.IGNORECASE
)


def unit_of(text: str) -> Unit | None:
    """Return the unit that the whole text spells, such as "kWh" for "kilowatt hours", or None."""
    if not re.fullmatch(UNIT, text := text.strip(" ()[]").lower()):
        return None
    return cast(Unit, "k" * text.startswith("k") + "W" + "h" * ("h" in text))


def split_unit(heading: str) -> tuple[str, Unit | None]:
    """Return a heading without its unit, and that unit or None: "TV (W)" gives "TV" and "W"."""
    for pattern in (_BRACKETED, _SUFFIX, _PREFIX, _WITHIN):
        if match := pattern.search(heading):
            return (heading[: match.start()] + heading[match.end() :]).strip(), unit_of(match[1])
    return heading.strip(), None


def has_other_unit(heading: str) -> bool:
    """Return whether a heading gives a unit that is not one of electric power or energy."""
    return bool(_BRACKETED_OTHER.search(heading))
