"""End uses: what a load is for, as told by its name, and how flexible that makes it.

To add an end use, add a row to END_USES above any row that would match its names first.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from ..errors import InputError

LONGEST_WAIT = 12 * 60  # minutes, of a delay or a pause
MOST_PAYBACK_PERCENT = 200


class LoadClass(StrEnum):
    """How a load can respond to an event."""

    FIXED = "fixed"
    SCHEDULABLE = "schedulable"  # load shifting: whole activations start later
    INTERRUPTIBLE = "interruptible"  # curtailment: it pauses, and pays the energy back afterwards


@dataclass(frozen=True)
class Flexibility:
    """A load's class and its limits. Limits that are out of range raise InputError."""

    load_class: LoadClass = LoadClass.FIXED
    minutes: int = 0  # the longest delay, or the longest pause
    payback_percent: int = 100  # of the energy that a pause withholds, what is used afterwards

    def __post_init__(self) -> None:
        if not self.is_fixed and not 0 < self.minutes <= LONGEST_WAIT:
            raise InputError(f"A delay or a pause lasts from 1 to {LONGEST_WAIT} minutes.")
        if not 0 <= self.payback_percent <= MOST_PAYBACK_PERCENT:
            raise InputError(f"The energy made up is from 0 to {MOST_PAYBACK_PERCENT}%.")

    @property
    def is_fixed(self) -> bool:
        """Whether the load never moves."""
        return self.load_class is LoadClass.FIXED


FIXED = Flexibility()


@dataclass(frozen=True)
class EndUse:
    """One row of the table of end uses.

    Spellings are regular expressions for whole words, in lower case and without accents. They
    also match with a space left out, and with a plural s.

    Attributes:
        name: What identifies the end use, such as "washing_machine".
        rule_type: The type under which its rules are compared between houses. It is None where
            the end use holds unlike appliances.
        spellings: The words that show this end use.
        weak_spellings: Words that suggest it, but do not prove that a channel is an appliance.
        flexibility: What is suggested for a load with this end use.
        named_like: What completes "Named like ...", in the reason for that suggestion.
        is_seasonal: Whether it may rightly stay off for months.
        never_stops: Whether it runs all year, so that days without it are a fault.
    """

    name: str
    rule_type: str | None
    spellings: str = ""
    weak_spellings: str = ""
    flexibility: Flexibility = FIXED
    named_like: str = "something that cannot wait"
    is_seasonal: bool = False
    never_stops: bool = False


def _flexible(rule_type: str, spellings: str, flexibility: Flexibility, like: str = "") -> EndUse:
    name = rule_type.replace(" ", "_")
    return EndUse(name, rule_type, spellings, "", flexibility, like or f"a {rule_type}")


def _seasonal(end_use: EndUse) -> EndUse:
    return replace(end_use, is_seasonal=True)


def _delay(hours: int) -> Flexibility:
    return Flexibility(LoadClass.SCHEDULABLE, 60 * hours)


def _pause(hours: int) -> Flexibility:
    return Flexibility(LoadClass.INTERRUPTIBLE, 60 * hours)


# The first match wins: a hair dryer is no dryer, and a heat pump dryer is no heat pump.
END_USES = (
    EndUse("light", "light", "lamp|(outside |pool )?light(s|ing)?", "licht|lampe"),
    EndUse("tv", "TV", "tv|television", "telly|projector|fernseher"),
    EndUse("hair_dryer", "hair dryer", "blow dr[yi]er", "hair dr[yi]er|straightener"),
    EndUse("kettle", "kettle", "kettle", "wasserkocher|bouilloire"),
    EndUse("coffee_machine", "coffee machine", "coffee", r"espresso|kaffee\w*"),
    EndUse("toaster", "toaster", "toaster"),
    EndUse("microwave", "microwave", "microwave", "mikrowelle"),
    EndUse("extractor_fan", "extractor fan", "", "extractor|(cooker|range|vent) hood|air exhaust"),
    EndUse(
        "cooker", "cooker", "oven|stove|cooker|hob", r"cook top|(?<!long\s)range(?!\srover)|herd"
    ),
    EndUse("shower", "shower", "shower"),
    EndUse("iron", "iron", r"(?<!soldering\s)iron"),
    EndUse(
        "other_on_demand",
        None,
        r"hair|hand dr[yi]er|(pressure|power|jet) washer|tankless|instant\w*|tap|dispenser|iron"
        r"|outlets?|sockets?|disposal|kitchen app|ice maker",
    ),
    EndUse("gas_heating", None, r"gas water|gas heat\w*|gas boiler", is_seasonal=True),
    EndUse(
        "fridge_or_freezer",
        "fridge or freezer",
        "fridge|freezer|refrigerator|fridge freezer|wine cooler",
        named_like="a fridge or freezer",
        never_stops=True,
    ),
    _flexible(
        "dishwasher",
        "dish wash?er|dish washing|geschirrspu(e)?ler|spu(e)?lmaschine|lave vaisselle"
        "|lavavajillas|lavastoviglie|vaatwasser",
        _delay(4),
    ),
    _flexible(
        "washing machine",
        "(clothes |cloth )?washer( dr[yi]er)?|wash(ing)? machine|washing|waschmaschine|lave linge"
        "|lavadora|lavatrice|wasmachine",
        _delay(4),
    ),
    _flexible(
        "dryer",
        "(tumble |clothes )?dr[yi]er|dry[eg]|(wa(e)?sche)?trockner|seche linge|secadora"
        "|asciugatrice|(was)?droger",
        _delay(4),
    ),
    _flexible(
        "car charger",
        "ev( charg(er|ing))?|evse|electric (vehicle|car)|car charg(er|ing)|wall box|zappi"
        "|charge point|tesla (charger|wall connector)|laadpaal|^car$",
        _delay(8),
    ),
    _seasonal(_flexible("pool pump", "pool (pump|filter)|pump pool|^pool$", _delay(6))),
    _flexible(
        "water heater",
        "water heater|hot water( tank| heater| cylinder)?|immersion( heater)?|geyser|dhw|hpwh"
        r"|warmwasser\w*|chauffe eau|hot tub|jacuzzi|spa|pool heater",
        _pause(3),
    ),
    _seasonal(_flexible("dehumidifier", "dehumidifier", _pause(2))),
    # A furnace's heat is usually from gas, and its blower serves the cooling too.
    EndUse(
        "air_handler",
        "air handler",
        r"air handl(er|ing)|ahu|fau|(?<!electric\s)furnace|(?<!leaf\s)(?<!snow\s)blower|fan coil"
        "|(a c|hvac|heat pump) (fan|indoor)",
        named_like="an air handler, which pauses only with the heating or cooling that it serves",
        is_seasonal=True,
    ),
    _seasonal(
        _flexible(
            "air conditioner",
            "air con(ditioner|ditioning)?|a c|central air|air window unit|^air$|cooling$"
            "|condens(er|ing unit)$",
            _pause(4),
            "an air conditioner",
        )
    ),
    _seasonal(
        _flexible(
            "heating or cooling",
            "heat pump|ashp|gshp|hvac|mini split|baseboard|electric furnace|^heat(er|ing)$"
            "|(electric|space|storage) heat(er|ing)?|(under)?floor heating|wa(e)?rmepumpe"
            "|warmtepomp|pompe a chaleur",
            _pause(4),
            "heating or cooling",
        )
    ),
    EndUse(
        "sound_system",
        "sound system",
        weak_spellings="stereo|amp(lifier)?|hi fi|speaker|sub woofer|sound bar|radio",
    ),
    EndUse("games_console", "games console", weak_spellings="console|play station|x box|nintendo"),
    EndUse("set_top_box", "set-top box", weak_spellings="set top box|digi box|dvd|blu ray|htpc"),
    EndUse("computer", "computer", weak_spellings="computer|pc|laptop|desktop|i mac|mac book"),
    EndUse("monitor", "monitor", weak_spellings=r"(?<!baby\s)monitor|lcd"),
    EndUse("printer", "printer", weak_spellings="printer"),
    EndUse("vacuum_cleaner", "vacuum cleaner", weak_spellings="vacuum|hoover"),
    EndUse("boiler", "boiler", weak_spellings="boiler", is_seasonal=True),
    EndUse(
        "circulation_pump",
        "circulation pump",
        weak_spellings="(re)?circ(ulation|ulator|ulating)? pump|solar thermal pump",
        is_seasonal=True,
    ),
    EndUse("water_pump", "water pump", weak_spellings="(well|sump|sewer) pump|pump well"),
    EndUse("sprinkler", "sprinkler", weak_spellings="sprinkler|irrigation", is_seasonal=True),
    EndUse("fan", "fan", weak_spellings="(house )?fan", is_seasonal=True),
    EndUse("aquarium", "aquarium", weak_spellings="aquarium|fish tank"),
)


OTHER = "other"  # what an analyst chooses for a load that has none of these end uses
BY_NAME: Mapping[str, EndUse | None] = {each.name: each for each in END_USES} | {OTHER: None}


def end_use_name(text: str) -> str:
    """Return the name of an end use that is written as in "Water heater", or raise InputError."""
    if (name := re.sub(r"[\s_-]+", "_", text.strip().lower())) not in BY_NAME:
        raise InputError(f"'{text}' is not an end use. Choose from {', '.join(sorted(BY_NAME))}.")
    return name


@lru_cache(4096)
def end_use_of(name: str, strict: bool = False) -> EndUse | None:
    """Return the end use that a channel's name shows, or None if it shows none.

    Letter case, accents, digits and separators do not matter, so "TV_livingroom" and
    "Television 2" have the same end use. With `strict`, weak spellings are ignored.
    """
    ascii_name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", ascii_name).lower()
    words = " ".join(re.findall("[a-z]+", spaced))
    for each in END_USES:
        if _spells(words, each.spellings) or (not strict and _spells(words, each.weak_spellings)):
            return each
    return None


def _spells(words: str, spellings: str) -> bool:
    return bool(spellings and re.search(rf"\b({spellings.replace(' ', ' ?')})s?\b", words))
