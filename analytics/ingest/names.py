"""What a heading says: the name, the unit, and whether it is mains or no load at all."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from analytics.ingest.api import Unit

# Why a column is ignored
NO_POWER, NO_READING, TEXT = "not in W, kW, Wh or kWh", "not a reading", "text"

_POWER = r"k(?:ilo)?[ -]?w(?:att)?s?|w(?:att)?s?"
UNIT = rf"(?:{_POWER})(?:[ ·.-]?h(?:ou)?r?s?)?"
_OTHER = r"m?vh?|volts?|m?ah?|amps?|k?var?h?|hz|pf|%|°\s?[cf].?h?|deg\s?[cf]|[$€£]|eur|usd|gbp"
_SCALED = r"mwh?|gwh?|[km]?j|btu"
_BRACKETED = re.compile(
    rf"\s*[(\[{{\uff08]\s*(?:in |avg\.? |mean )?({UNIT})\s*[)\]}}\uff09]", re.IGNORECASE
)
_SUFFIX = re.compile(rf"(?:^|[ _/,.:-]+(?:in )?)({UNIT})(?: \(\d\))?$", re.IGNORECASE)
_PREFIX = re.compile(r"^(kwh?|wh)[ _:-]+", re.IGNORECASE)
_WITHIN = re.compile(r"(?<!\d)[ _](kwh?)(?=[ _])", re.IGNORECASE)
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
    r"whe|mhe|"
    r"(total|main|grid|net|use|gen|generation|solar|pv|house|home|household|site|import|export|"
    r"imported|exported|production|battery|panel|smart|overall|global|gesamt|sum|phase|leg|[abc]|"
    r"l?\d| )+"
)
_NEEDS_MORE = re.compile(r"(panel|smart|phase|leg|[abc]|l?\d| )+")
_MEASURES = re.compile(
    r"(.* )?(volts?|voltage|leg\dv|(min|max) v|amps|amperage|current|frequency|factor|reactive|"
    r"apparent|temp|temperature|humidity|rssi|linkquality|signal|cost|price|tariff|illuminance|co2|"
    r"intensity|irradiance|uptime|(apparent|reactive) (power|energy))( [abc]| l?\d+)?|"
    r"(.* )?(battery level|battery)|pressure|visibility|"
    r"wind (speed|bearing)|cloud cover|dew point|precip .*"
)
_BOOKKEEPING = re.compile(
    r"(.* )?(id|serial|flag|quality)|issues|index|unnamed( \d+)?|row|no|nr|#|unix|epoch|year|month|"
    r"day|hour|minute|weekday|weekend|holiday|day of week|duration|interval|contador|mpan|dst|"
    r"estimated|valid|(utc )?offset"
)
_SMALL = re.compile(
    r"(.* )?(lamps?|lights?|bulb|led|router|modem|tv|i?phone|tablet|laptop|speaker|radio)( .*)?"
)

# Headings that only a manual explains: one that marks such a table, and what each useful one means.
_DIALECTS = {
    "DPF": {"P": "Power (W)"},  # AMPds
    "a_total_act_energy": {"([abc])_total_act_energy": r"Mains \1 (Wh)"},  # Shelly Pro 3EM
    "total_act_energy": {"total_act_energy": "Energy (Wh)"},  # Shelly Pro EM
    "Global_active_power": {  # the UCI household data set
        "Global_active_power": r"\g<0> (kW)",
        r"Sub_metering_\d": r"\g<0> (Wh)",
    },
}


def in_plain_words(header: Sequence[str]) -> dict[int, str]:
    """The headings that may be of readings, by their place."""
    marks = (each for each in _DIALECTS if each in header)
    meanings = _DIALECTS.get(next(marks, ""), {"(?s).*": r"\g<0>"})
    return {
        at: match.expand(meaning)
        for at, heading in enumerate(header)
        for pattern, meaning in meanings.items()
        if (match := re.fullmatch(pattern, heading))
    }


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W_]+|#", spaced.lower())


def unit_of(text: str) -> Unit | None:
    """The unit that this text, and nothing more, spells."""
    if not re.fullmatch(UNIT, text := text.strip(" ()[]").lower()):
        return None
    return cast(Unit, "k" * text.startswith("k") + "W" + "h" * ("h" in text))


def split_unit(heading: str) -> tuple[str, Unit | None]:
    for pattern in (_BRACKETED, _SUFFIX, _PREFIX, _WITHIN):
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


def is_small(name: str) -> bool:
    """Whether it names something that never draws a kilowatt."""
    return bool(_SMALL.fullmatch(subject(name)))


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
