"""What the name of a series tells: its subject, and whether it is electricity at all."""

import re
from functools import lru_cache

from .unit_names import UNIT, has_other_unit, split_unit

# Why a column is ignored
NOT_POWER, NO_READING, TEXT = "not in W, kW, Wh or kWh", "not a reading", "text"
FUEL, TEMPERATURE = "not electricity", "a temperature"

# Words that say what is measured, but not of which appliance.
_GENERIC = re.compile(
    rf"{UNIT}|power|energy|values?|val|readings?|state|consum\w*|usage|load|demand|active|real|mean|"
    r"avg|average|sensor|switch|binary|electric(ity|al)?|leistung|verbrauch|wert|energie|"
    r"puissance|valeur|potencia|valor|vermogen|verbruik|registado|ativa|cumulative|counter|meter|"
    r"instant(aneous)?|wattage|apower"
)
_DEVICE_WORDS = {"switch", "sensor", "state", "binary"}
_ENERGY_WORDS = {"energy", "today", "daily", "month", "monthly", "summation"}
_OTHER_QUANTITIES = re.compile(
    r"(.* )?(volts?|voltage|leg\dv|(min|max) v|amps|amperage|current|frequency|factor|reactive|"
    r"apparent|humidity|rssi|linkquality|signal( strength)?|cost|price|tariff|"
    r"illuminance|lux|co2|intensity|irradiance|radiation|\w*strahlung|[gd][hn]i|uptime|spannung|"
    r"tension|frequenz|set ?point|(apparent|reactive) (power|energy))"
    r"( [abcfv]| l?\d+| m[av]| hz| deg\w*| (in|out)(side|door)s?| pct| eur| gbp| usd)*|"
    r"(.* )?(battery level|battery|power mw|pressure)|visibility|[vi]rms|va|var|pf|hz|"
    r"rh( \w+)?|wind ?(speed|bearing|gust|dir\w*)|cloud cover|t?dew ?point|precip\w*( .*)?|"
    r"(rain|snow)(fall)?( mm)?|uv index|"
    r".* (mm ?hg|hpa|mbar|kg|lb)"
)
# Gas alone is a fuel, but a gas oven or a gas boiler is metered for its electricity.
_FUELS = re.compile(
    r"\b(natural ?gas|propane|fuel oil|site energy|therms?|(k|mm?)?btu|[cm]cf|m³|gallons|"
    r"lit(re|er)s)\b"
)
_CUBIC_METRES = re.compile(r"[ _(\[]m3(?![^\W_])|(?i:(gas|water)\W?_?m3)")  # M3 is a meter or a car
_ONLY_FUEL = re.compile(r"(total )?((erd)?ga[sz](verbrauch|verbruik)?)( total| use| used)?")
_TEMPERATURE = re.compile(
    r"temp|\w*temp[eé]ratu+r[ea]?|dry ?bulb|celsius|fahrenheit|t(?= ?(out|ext|amb))|tout|oat"
)
_OUTDOORS = re.compile(
    r"out(side|doors?)?|tout|oat|ext(erior|ernal|[eé]rieure?)?|estern[ao]|"
    r"au(ss|ß)en\w*|buiten\w*|weather"
)
_NOT_THE_AIR = {"apparent", "feels", "dew", "wet", "wetbulb", "water", "coil", "flow", "zone"}
_ANY_PLACE = re.compile(r"air|amb(ient)?|site|dry|bulb|deg\w*|[cf]|2m|hourly")
_DEGREES = re.compile(
    r"(?i)(?:°|º|\bdeg(?:rees?)?)[ _]?([cf])|[ _.(\[]([cf])(?:[)\]]|$)|\b(fahr|cels)"
)
_MONEY = re.compile(r"(price|cost|tariff|rate)( (eur|gbp|usd|p|ct?|per))+ kwh")
_OTHER_SUMMARIES = re.compile(r"(l\d )?(min|max)(imum)?|(.* )?yesterday|self|eigenverbrauch")
_BOOKKEEPING = re.compile(
    r"(.* )?(id|serial|flag|quality)|issues|index( level \d)?|unnamed( \d+)?|row|no|nr|#|unix|"
    r"epoch|year|month|week|season|day|hour( of day)?|minute|(is )?(weekday|weekend|holiday)|"
    r"day ?of ?week|duration|interval|contador|mpan|dst|estimated|valid|(utc )?offset|occupan\w+"
)
_NO_DEVICE = re.compile(  # Home Assistant's kinds of entity that draw no power
    r"(automation|script|update|(input_)?number|counter|zone|person|sun|weather|climate)\.\w+|"
    r"binary_sensor\.(\w+_)?(door|window|contact|opening|motion|occupancy|presence|leak|moisture|"
    r"smoke|tamper|battery(_low)?|connectivity|problem|update(_available)?)(_sensor)?(_\d+)?"
)
_SMALL_APPLIANCES = re.compile(
    r"(.* )?(lamps?|lights?|bulb|led|router|modem|tv|i?phone|tablet|laptop|speaker|radio)( .*)?"
)


def words(name: str) -> list[str]:
    """Return a name's words in lower case: "kettlePower_W" gives kettle, power and w."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|PV)", " ", name)
    return re.findall(r"[^\W_]+|#", spaced.lower())


@lru_cache(maxsize=4096)
def subject(name: str) -> str:
    """Return a name without generic words: "kettle" for sensor.kettle_power, and "" for Power."""
    plain = re.sub(r"(?i)current(?=[ _](power|consum))", "", name)
    return " ".join(word for word in words(plain) if not _GENERIC.fullmatch(word))


def is_plain_total(name: str) -> bool:
    """Return whether a heading such as Consumption, beside named appliances, is their total."""
    return len(name) > 3 and not subject(name) and _DEVICE_WORDS.isdisjoint(words(name))


def is_small_appliance(name: str) -> bool:
    """Return whether a name is that of something that never draws a kilowatt, such as a lamp."""
    return bool(_SMALL_APPLIANCES.fullmatch(subject(name)))


def suggests_energy(name: str) -> bool:
    """Return whether a name has a word such as "energy" or "daily", and not "power"."""
    return not _ENERGY_WORDS.isdisjoint(words(name)) and "power" not in words(name)


def suggests_state(name: str) -> bool:
    """Return whether a name has a word such as "status" or "switch"."""
    return not {"status", "state", "switch", "on"}.isdisjoint(words(name))


def degrees_of(name: str) -> str | None:
    """Return "°C" or "°F" if a temperature's name gives its unit."""
    match = _DEGREES.search(name)
    return match and f"°{(match[1] or match[2] or match[3])[0].upper()}"


def is_outdoors(name: str) -> bool:
    """Return whether a name has a word such as "outside", and is not of an appliance's part."""
    said = words(name)
    return any(map(_OUTDOORS.fullmatch, said)) and _NOT_THE_AIR.isdisjoint(said)


def names_a_place(name: str) -> bool:
    """Return whether a temperature's name says what it is of, as "kitchen_temp" does."""
    said = subject(name).split()
    return not all(_TEMPERATURE.fullmatch(each) or _ANY_PLACE.fullmatch(each) for each in said)


def may_be_thermometer(name: str) -> bool:
    """Return whether a name is as short as "T1", which could as well be a tariff's or a plug's."""
    return bool(re.fullmatch(r"(?i)t_?\d{1,2}", name))


def why_ignored(heading: str) -> str | None:
    """Return why a heading shows its column to be no load, or None if it may be one."""
    plain = " ".join(words(heading))
    if plain.startswith(("returned ", "reactive ")) or _NO_DEVICE.fullmatch(heading):
        return NO_READING
    if _OTHER_SUMMARIES.fullmatch(subject(heading)):
        return NO_READING
    if _MONEY.fullmatch(plain):
        return NOT_POWER
    if (
        _FUELS.search(plain)
        or _CUBIC_METRES.search(heading)
        or _ONLY_FUEL.fullmatch(subject(heading))
    ):
        return FUEL
    if split_unit(heading)[1]:
        return None
    if _is_temperature(heading):
        return TEMPERATURE
    if has_other_unit(heading) or _OTHER_QUANTITIES.fullmatch(plain):
        return NOT_POWER
    return NO_READING if _BOOKKEEPING.fullmatch(plain) else None


def _is_temperature(heading: str) -> bool:
    """Whether it is named so or is in degrees, but is not the power of a "temp controller"."""
    said = words(heading)
    is_named = re.search(rf"\b({_TEMPERATURE.pattern})\b", " ".join(said))
    return bool(is_named or re.search("[°º]", heading)) and {"power", "energy"}.isdisjoint(said)
