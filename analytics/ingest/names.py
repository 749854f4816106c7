"""What a heading says: the name, the unit, and whether it is mains or no load at all."""

import re
from functools import lru_cache
from typing import cast

from analytics.ingest.api import Unit

# Why a column is ignored
NO_POWER, NO_READING, TEXT = "not in W, kW, Wh or kWh", "not a reading", "text"

_POWER = r"k(?:ilo)?[ -]?w(?:att)?s?|w(?:att)?s?"
UNIT = rf"(?:{_POWER})(?:[ ·.-]?h(?:ou)?r?s?)?"
_OTHER = r"m?v|volts?|m?a|amps?|k?va|k?varh?|k?vah|hz|pf|%|°\s?[cf]|deg\s?[cf]|[$€£]|eur|usd|gbp"
_SCALED = r"mwh?|gwh?|[km]?j|btu"
_BRACKETED = re.compile(
    rf"\s*[(\[{{\uff08]\s*(?:in |avg\.? |mean )?({UNIT})\s*[)\]}}\uff09]", re.IGNORECASE
)
_SUFFIX = re.compile(rf"(?:^|[ _/,.:-]+(?:in )?)({UNIT})$", re.IGNORECASE)
_PREFIX = re.compile(r"^(kwh?|wh)[ _:-]+", re.IGNORECASE)
_NOT_POWER = re.compile(rf"[(\[]\s*(?:{_OTHER}|{_SCALED})\s*[)\]]", re.IGNORECASE)

# Words that say what is measured, but not of which appliance.
_GENERIC = re.compile(
    rf"{UNIT}|power|energy|value|val|reading|state|consum\w*|usage|load|demand|active|real|mean|"
    r"avg|average|sensor|switch|binary|electric(ity|al)?|leistung|verbrauch|wert|energie|"
    r"puissance|valeur|potencia|valor|vermogen|verbruik|registado|ativa|cumulative|counter|meter|"
    r"instant(aneous)?|wattage|apower"
)
_MAINS = re.compile(
    r"(.* )?(mains|aggregated?|whole (house|home)|(house|home) (overall|total))( .*)?|"
    r"(total|main|grid|net|use|gen|generation|solar|pv|house|home|household|site|import|export|"
    r"imported|exported|production|panel|smart|overall|global|gesamt|sum|phase|leg|[abc]|l?\d| )+"
)
_NEEDS_MORE = re.compile(r"(panel|smart|phase|leg|[abc]|l?\d| )+")
_MEASURES = re.compile(
    r"(.* )?(volts?|voltage|leg\dv|(min|max) v|amps|amperage|current|frequency|factor|reactive|"
    r"apparent|temp|temperature|humidity|rssi|linkquality|signal|cost|price|tariff|illuminance|co2|"
    r"intensity|irradiance)( [abc]| l?\d+)?|(.* )?(battery level|battery)|pressure|visibility|"
    r"wind (speed|bearing)|cloud cover|dew point|precip .*"
)
_BOOKKEEPING = re.compile(
    r"(.* )?(id|serial|flag|quality)|issues|index|unnamed( \d+)?|row|no|nr|#|unix|epoch|year|month|"
    r"day|hour|minute|weekday|weekend|holiday|day of week|duration|interval|contador|mpan|dst|"
    r"estimated|valid|(utc )?offset"
)


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W_]+|#", spaced.lower())


def unit_of(text: str) -> Unit | None:
    """The unit that this text, and nothing more, spells."""
    if not re.fullmatch(UNIT, text := text.strip(" ()[]").lower()):
        return None
    return cast(Unit, "k" * text.startswith("k") + "W" + "h" * ("h" in text))


def split_unit(heading: str) -> tuple[str, Unit | None]:
    for pattern in (_BRACKETED, _SUFFIX, _PREFIX):
        if match := pattern.search(heading):
            return (heading[: match.start()] + heading[match.end() :]).strip(), unit_of(match[1])
    return heading.strip(), None


@lru_cache(maxsize=4096)
def subject(name: str) -> str:
    """A name without its generic words: "kettle" for sensor.kettle_power, and "" for Power."""
    plain = re.sub(r"(?i)current(?=[ _](power|consum))", "", name)
    return " ".join(word for word in words(plain) if not _GENERIC.fullmatch(word))


def is_mains(name: str) -> bool:
    return bool(_MAINS.fullmatch(core := subject(name))) and not _NEEDS_MORE.fullmatch(core)


def says_energy(name: str) -> bool:
    said = set(words(name))
    return bool(said & {"energy", "today", "daily", "summation"}) and "power" not in said


def why_ignored(heading: str) -> str | None:
    """Why a column is no load, going by its heading alone."""
    plain = " ".join(words(heading))
    if plain.startswith(("returned ", "reactive ")):
        return NO_READING
    if split_unit(heading)[1]:
        return None
    if _NOT_POWER.search(heading) or _MEASURES.fullmatch(plain):
        return NO_POWER
    return NO_READING if _BOOKKEEPING.fullmatch(plain) else None
