"""Reads the unit that a heading or a cell spells."""

import re
from typing import cast
from unicodedata import normalize

from .api import Unit

_POWER = r"k(?:ilo)?[ -]?w(?:att)?s?|w(?:att)?s?"
UNIT = rf"(?:{_POWER})(?:[ ·.-]?h(?:ou)?r?s?)?"
# These are converted on reading. Their case matters, as mW and MW are nine powers of ten apart.
CONVERTED_UNIT = r"(?-i:[µμumMG]Wh?|[kMG]?J)"
_SI_PREFIXES = {"µ": 1e-6, "μ": 1e-6, "u": 1e-6, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9}
_JOULES_PER_WH = 3_600
_FUEL_UNITS = r"therms?|(?:k|mm?)?btu|[cm]cf|gal(?:lons?)?|m[3³]|ft[3³]|lit(?:er|re)s?"
_OTHER_UNITS = (
    r"m?vh?|volts?|m?ah?|amps?|k?var?h?|hz|pf|%|°\s?[cf].?h?|deg\s?[cf]|[$€£]|eur|usd|gbp|"
    rf"[mg]wh?|[km]?j|{_FUEL_UNITS}"
)

_BRACKETED = re.compile(  # (kW), (Power, kW), (Wh per 15 min)
    rf"\s*[(\[{{\uff08]\s*(?:(?:in|avg|average|mean|power|energy)[.,]? )?({UNIT}|{CONVERTED_UNIT})"
    r"(?: avg| mean|(?: ?/ ?| per )(?:hh|half.hour|interval|period|row|\d* ?min\w*))?"
    r"\s*[)\]}\uff09]",
    re.IGNORECASE,
)
_AGGREGATED = re.compile(  # kWh.first and W.mean, as Grafana names an InfluxDB query
    rf"(?:^|[ _/,.:-]+)({UNIT})\.(?:first|last|mean|median|sum|value|distinct)\b", re.IGNORECASE
)
_SUFFIX = re.compile(  # Without brackets, MW is as likely a microwave and J a room.
    rf"(?:^|[ _/,.:-]+(?:in )?)({UNIT}|(?-i:mWh?|MWh))(?: \([\dA-C]\))?$", re.IGNORECASE
)
_PREFIX = re.compile(r"^(kwh?|wh)(?:[ _:-]+|\.(?!\d))", re.IGNORECASE)
_WITHIN = re.compile(r"(?<!\d)[ _](kwh?)(?=[ _])", re.IGNORECASE)
_TAG = re.compile(r"^\{\w+: ?([^,]+)\}$")  # Grafana's {entity_id: fridge}
_OTHER_IN_HEADING = re.compile(
    rf"[(\[]\s*(?:{_OTHER_UNITS})\s*[)\]]|[ _.](?:{_FUEL_UNITS})$", re.IGNORECASE
)


def _bare(text: str) -> str:
    return normalize("NFKC", text).strip(" ()[].")


def unit_of(text: str) -> Unit | None:
    """Return the unit in which to read values in the one that the whole text spells, or None.

    That is "kWh" for "kilowatt hours", and "W" for "mW", whose values `scale_of` converts.
    """
    text = _bare(text)
    if re.fullmatch(CONVERTED_UNIT, text):
        return "W" if text.endswith("W") else "Wh"
    if not re.fullmatch(UNIT, text := text.lower()):
        return None
    return cast(Unit, "k" * text.startswith("k") + "W" + "h" * ("h" in text))


def scale_of(text: str) -> float:
    """Return the factor from the unit that the text spells to `unit_of` it: 0.001 for "mW"."""
    if not re.fullmatch(CONVERTED_UNIT, text := _bare(text)):
        return 1.0
    return _SI_PREFIXES.get(text[0], 1.0) / (_JOULES_PER_WH if text.endswith("J") else 1)


def split_spelled_unit(heading: str) -> tuple[str, str]:
    """Return a heading without its unit, and that unit as it is spelled, which may be ""."""
    for pattern in (_BRACKETED, _AGGREGATED, _SUFFIX, _PREFIX, _WITHIN):
        if match := pattern.search(heading):
            name = (heading[: match.start()] + heading[match.end() :]).strip()
            return _TAG.sub(r"\1", name), match[1]
    return heading.strip(), ""


def split_unit(heading: str) -> tuple[str, Unit | None]:
    """Return a heading without its unit, and that unit or None: "TV (W)" gives "TV" and "W"."""
    name, spelled = split_spelled_unit(heading)
    return name, unit_of(spelled)


def has_other_unit(heading: str) -> bool:
    """Return whether a heading gives a unit that is not one of electric power or energy."""
    return bool(_OTHER_IN_HEADING.search(heading))


def is_any_unit(text: str) -> bool:
    """Return whether the whole text is a unit of anything that meters measure."""
    return bool(unit_of(text)) or has_other_unit(f"({text})")
