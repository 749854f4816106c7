"""The settings of a flexibility plan, and how its classes and ties are written."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from ..errors import InputError
from ..flexibility.plan import LONGEST_STAGGER, Plan, Strategy
from ..model.end_uses import FIXED, Flexibility, LoadClass
from ..model.house import House
from .days import PeriodSettings
from .peak_settings import AUTO, AutoPeakDays, Time, minutes_of
from .settings import Settings, Texts, check_keys, key_of

OTHERS = "*"  # stands for every appliance that `classes` does not name
_CLASS = re.compile(
    r"(.+):(fixed|schedulable:\d{1,4}|interruptible:\d{1,4}(?::\d{1,4})?)", re.ASCII
)


def class_texts(classes: Mapping[str, Flexibility]) -> list[str]:
    """Write classes by key as hob:fixed, dryer:schedulable:240 or heater:interruptible:60:110."""
    texts = []
    for key, each in sorted(classes.items()):
        minutes = "" if each.is_fixed else f":{each.minutes}"
        is_usual = each.payback_percent == FIXED.payback_percent
        payback = "" if is_usual else f":{each.payback_percent}"
        texts.append(f"{key}:{each.load_class}{minutes}{payback}")
    return texts


def pair_texts(pairs: Iterable[frozenset[str]]) -> list[str]:
    """Write pairs of keys as dishwasher:hob, in order."""
    return sorted({":".join(sorted(pair)) for pair in pairs})


def _class_of(text: str) -> tuple[str, Flexibility]:
    if not (found := _CLASS.fullmatch(text)):
        raise ValueError("a class is written as in hob:fixed or dryer:schedulable:240")
    kind, *numbers = found[2].split(":")
    try:
        return found[1], Flexibility(LoadClass(kind), *map(int, numbers))
    except InputError as error:
        raise ValueError(f"{str(error)[0].lower()}{str(error)[1:-1]}") from None


def _pair_of(text: str) -> frozenset[str]:
    if text.count(":") != 1 or len(pair := frozenset(text.split(":"))) != 2:
        raise ValueError("a tie is two appliances, as in dishwasher:hob")
    return pair


class StrategySettings(Settings):
    """How heating and cooling are held back, and how paused loads are let go."""

    cycling: Annotated[int, Field(ge=0, le=100)] = Field(
        default=Strategy().cycling,
        description="The percent of each half hour for which heating and cooling are kept off. "
        "100 is a full pause.",
    )
    release: int | Literal["quiet"] = Field(
        default=Strategy().release,
        description="The minutes after the peak over which paused loads are released. With 0 they "
        "all snap back at once, and with 'quiet' they make up their energy in the quiet hours.",
    )

    @field_validator("release", mode="before")
    @classmethod
    def _is_release(cls, value: object) -> int | str:
        if value == "quiet":
            return "quiet"
        if re.fullmatch(r"\d{1,3}", str(value), re.ASCII) and int(str(value)) <= LONGEST_STAGGER:
            return int(str(value))
        raise ValueError(f"give from 0 to {LONGEST_STAGGER} minutes, or quiet")

    @property
    def strategy(self) -> Strategy:
        """The strategy that these settings give."""
        return Strategy(self.cycling, self.release)


class FlexibilitySettings(StrategySettings, PeriodSettings):
    """A plan: the peak, the days, what may move, and how much should."""

    peak_days: AutoPeakDays = AUTO
    classes: Texts = Field(
        default=(),
        description="How appliances may move, in place of what is suggested: 'hob:fixed', "
        "'dryer:schedulable:MINUTES' or 'heater:interruptible:MINUTES[:PERCENT MADE UP]'. "
        f"'{OTHERS}:fixed' fixes all that are not named.",
    )
    untie: Texts = Field(default=(), description="Pairs whose ties are broken: 'dishwasher:hob'.")
    retie: Texts = Field(default=(), description="Pairs whose ties hold, though saved as broken.")
    target: Annotated[float, Field(ge=0, le=1e6)] | None = Field(
        default=None, description="The reduction to stop at, in kW. Unset or 0, all that can move."
    )
    dependably: bool = Field(
        default=False, description="Whether the target is for 9 days in 10, not for the mean."
    )
    resume: Time | None = Field(
        default=None,
        description="The time that delayed appliances wait for. Unset, they fill the quiet hours.",
    )

    @field_validator("classes")
    @classmethod
    def _are_classes(cls, texts: Sequence[str], info: ValidationInfo) -> tuple[str, ...]:
        named = map(_class_of, texts)
        by_key = {name if name == OTHERS else key_of(name, info): each for name, each in named}
        return tuple(class_texts(by_key))

    @field_validator("untie", "retie")
    @classmethod
    def _are_pairs(cls, texts: Sequence[str], info: ValidationInfo) -> tuple[str, ...]:
        keyed = (":".join(key_of(name, info) for name in _pair_of(text)) for text in texts)
        return tuple(pair_texts(map(_pair_of, keyed)))

    @property
    def plan(self) -> Plan:
        """The plan as written, with only the classes and days that it names. See `whole_plan`."""
        return Plan(
            window=self.window,
            days=replace(self.selection, away=True, events=False),
            classes=dict(map(_class_of, self.classes)),
            broken=frozenset(map(_pair_of, self.untie)),
            target_kw=self.target or None,
            dependably=self.dependably,
            resume=None if self.resume is None else minutes_of(self.resume),
            strategy=self.strategy,
        )

    def broken_in(self, house: House) -> frozenset[frozenset[str]]:
        """Return the pairs whose ties are broken: those saved with the house, and `untie`."""
        return house.broken_ties.difference(map(_pair_of, self.retie)) | self.plan.broken

    def check_house(self, house: House) -> None:
        super().check_house(house)
        known, plan = [each.key for each in house.loads], self.plan
        check_keys("classes", plan.classes, [*known, OTHERS])
        check_keys("untie", sorted(key for pair in plan.broken for key in pair), known)
        check_keys("retie", sorted(key for text in self.retie for key in _pair_of(text)), known)
