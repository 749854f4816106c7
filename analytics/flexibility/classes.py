"""A class for each appliance, suggested by its name and checked against its behaviour.

A wrong "fixed" only understates what a house can do, so every doubt ends there.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..associations.activations import Timing
from ..model.days import days_with_any
from ..model.house import Appliance, Role
from .plan import FIXED, Class, Kind
from .record import Record

LEAST_WATTS = 100  # while on; less is the controls of something that burns gas
PROGRAMME_MINUTES = range(10, 12 * 60 + 1)  # how long a schedulable appliance's longer runs last
LEAST_METERED = 0.5  # of the house's days, since a day is replayed only if all that moves is known


@dataclass(frozen=True)
class Type:
    name: str
    spellings: str  # a pattern in which a space may be left out
    suggested: Class = FIXED


def _delay(hours: int) -> Class:
    return Class(Kind.SCHEDULABLE, 60 * hours)


def _pause(hours: int) -> Class:
    return Class(Kind.INTERRUPTIBLE, 60 * hours)


# The first match wins: a hair dryer is no dryer, and a heat pump dryer is no heat pump.
TYPES = (
    Type(
        "something used on demand",
        "hair|hand dr[yi]er|blow dr[yi]er|(pressure|power|jet) washer|tankless|instant\\w*|shower"
        "|tap|dispenser|kettle|microwave|oven|stove|cooker|hob|toaster|coffee|iron|tv|television"
        "|lamp|light(s|ing)?|outlets?|sockets?|disposal|gas (water|heat\\w*|boiler)",
    ),
    Type("a fridge or freezer", "fridge|freezer|refrigerator|fridge freezer"),
    Type(
        "a dishwasher",
        "dish wash?er|dish washing|geschirrspu(e)?ler|spu(e)?lmaschine|lave vaisselle"
        "|lavavajillas|lavastoviglie|vaatwasser",
        _delay(4),
    ),
    Type(
        "a washing machine",
        "(clothes |cloth )?washer( dr[yi]er)?|wash(ing)? machine|washing|waschmaschine|lave linge"
        "|lavadora|lavatrice|wasmachine",
        _delay(4),
    ),
    Type(
        "a dryer",
        "(tumble |clothes )?dr[yi]er|(wa(e)?sche)?trockner|seche linge|secadora|asciugatrice"
        "|(was)?droger",
        _delay(4),
    ),
    Type(
        "a car charger",
        "ev( charg(er|ing))?|evse|electric (vehicle|car)|car charg(er|ing)|wall box|zappi"
        "|charge point|tesla (charger|wall connector)|laadpaal",
        _delay(8),
    ),
    Type("a pool pump", "pool (pump|filter)|pump pool", _delay(6)),
    Type(
        "a water heater",
        "water heater|hot water( tank| heater| cylinder)?|immersion( heater)?|geyser|dhw|hpwh"
        "|warmwasser\\w*|chauffe eau|hot tub|spa|pool heater",
        _pause(3),
    ),
    Type("a dehumidifier", "dehumidifier", _pause(2)),
    Type(
        "heating or cooling",
        "heat pump|ashp|gshp|air con(ditioner|ditioning)?|a c|hvac|mini split|baseboard"
        "|(electric|space|storage) heat(er|ing)?|(under)?floor heating|wa(e)?rmepumpe"
        "|warmtepomp|pompe a chaleur",
        _pause(1),
    ),
)


@dataclass(frozen=True)
class Suggestion:
    suggested: Class
    reason: str


def type_of(name: str, types: Sequence[Type] = TYPES) -> Type | None:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower()
    words = " ".join(re.findall("[a-z]+", spaced))
    matching = (
        each for each in types if re.search(rf"\b({each.spellings.replace(' ', ' ?')})s?\b", words)
    )
    return next(matching, None)


def suggest(record: Record, appliance: Appliance) -> Suggestion:
    """By the name that the source gives it: renaming must not change a link's numbers."""
    kind = type_of(appliance.name)
    if kind is None:
        return Suggestion(FIXED, "Its name does not show that it can wait.")
    if kind.suggested != FIXED and (doubt := _doubt(record, appliance, kind.suggested)):
        return Suggestion(FIXED, f"Named like {kind.name}, but {doubt}.")
    return Suggestion(kind.suggested, f"Named like {kind.name}.")


def _doubt(record: Record, appliance: Appliance, suggested: Class) -> str | None:
    house, key = record.house, appliance.key
    if appliance.channel.is_state:
        return "its meter gives only on and off"
    if appliance.role is Role.UNUSED or not len(record.activity.on[key]):
        return "it is never on"
    if any(each.part_of == key for each in house.mined):
        return "it includes other appliances"
    observed, row = house.usage.observed, house.usage.keys.index(key)
    own, any_ = len(days_with_any(observed[row : row + 1])), len(days_with_any(observed))
    if own < LEAST_METERED * any_:
        return f"it is metered on only {own:,} of {any_:,} days"
    if (watts := record.draw(key).full_watts) < LEAST_WATTS:
        return f"it draws only {watts:.0f} W"
    lengths = record.activity.activations(key, Timing()).lengths
    # Weighted by length, so that the blips between programmes do not count.
    usual = int(np.quantile(lengths, 0.5, weights=lengths, method="inverted_cdf"))
    if suggested.kind is Kind.SCHEDULABLE and usual not in PROGRAMME_MINUTES:
        return f"it runs for {usual:,} minutes at a time"
    return None
