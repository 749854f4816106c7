"""The words that name a meter of the whole house, and not of a load."""

import re
from enum import Enum, auto


class Meter(Enum):
    """What a name can say of a series that is no load. An earlier one wins over a later."""

    EXPORT = auto()
    GENERATION = auto()
    BATTERY = auto()
    GRID = auto()  # at the connection, and so net of any generation
    TOTAL = auto()
    PHASE = auto()  # of the house's supply, or of one appliance's


METER_WORDS = {
    Meter.EXPORT: r"export\w*|feed in|to grid|(netz)?einspeisung|teruglevering|injection",
    Meter.GENERATION: r"solar\w*|solaire|pv|[pf]h?otovolta\w+|gen|generat(ion|ed)|produc(tion|ed)|"
    r"inverter|wechselrichter|erzeugung|zonnepanelen|growatt|goodwe|sungrow",
    Meter.BATTERY: r"battery|powerwall",
    Meter.GRID: r"grid|net|import\w*|netz(bezug)?|bezug|dsmr",
    Meter.TOTAL: r"mains?|aggregated?|tota+l[se]?|use|used|house(hold)?|home|site|whe|mhe|"
    r"facility|overall|global|sum|gesamt(verbrauch)?|hausverbrauch|service entrance",
    Meter.PHASE: r"phase|fase|leg|l [123]",
}


def spaced(name: str) -> str:
    """Return a name's words and numbers in lower case, with spaces between: "mains 1"."""
    return " ".join(re.findall(r"\d+|[^\W\d_]+", name.lower()))


def meter_named(name: str) -> Meter | None:
    """Return the meter that some word of a name stands for, if any does."""
    text = spaced(name)
    return next((each for each in Meter if re.search(rf"\b({METER_WORDS[each]})\b", text)), None)
