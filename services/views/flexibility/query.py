"""The Flexibility page's link, which holds the whole plan."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from analytics.errors import InputError
from analytics.flexibility.plan import FIXED, LONGEST_WINDOW, Class, Kind, Plan, Window, clock_time
from analytics.model.clock import MINUTES_A_DAY
from analytics.model.days import DaySelection
from services.views.days import PeriodQuery
from services.views.query import Key, Many, Sort


def minutes_of(time: str) -> int:
    if not (found := re.fullmatch(r"([01]?\d|2[0-3])(?::([03]0))?", time, re.ASCII)):
        raise ValueError("give a time on the hour or the half hour, as in 17:30")
    return 60 * int(found[1]) + int(found[2] or 0)


Time = Annotated[str, AfterValidator(lambda time: clock_time(minutes_of(time)))]


def class_texts(classes: Mapping[str, Class]) -> list[str]:
    """Such as hob:fixed, dryer:schedulable:240 and heat_pump:interruptible:60:110."""
    texts = []
    for key, each in sorted(classes.items()):
        minutes = "" if each.kind is Kind.FIXED else f":{each.minutes}"
        made_up = "" if each.made_up == FIXED.made_up else f":{each.made_up}"
        texts.append(f"{key}:{each.kind}{minutes}{made_up}")
    return texts


def pair_texts(pairs: Iterable[frozenset[str]]) -> list[str]:
    return sorted({":".join(sorted(pair)) for pair in pairs})


def _class_of(text: str) -> tuple[str, Class]:
    kinds = r"fixed|schedulable:\d{1,4}|interruptible:\d{1,4}(:\d{1,4})?"
    if not re.fullmatch(rf"\w+:({kinds})", text, re.ASCII):
        raise ValueError("a class is written as in hob:fixed or dryer:schedulable:240")
    key, kind, *numbers = text.split(":")
    try:
        return key, Class(Kind(kind), *map(int, numbers))
    except InputError as error:
        raise ValueError(f"{str(error)[0].lower()}{str(error)[1:-1]}") from None


def _pair_of(text: str) -> frozenset[str]:
    if text.count(":") != 1 or len(pair := frozenset(text.split(":"))) != 2:
        raise ValueError("a tie is two appliances, as in dishwasher:hob")
    return pair


class FlexibilityQuery(PeriodQuery):
    peak: Time = clock_time(Window().start)
    hours: Annotated[float, Field(ge=0.5, le=LONGEST_WINDOW // 60, multiple_of=0.5)] = (
        Window().length / 60
    )
    classes: Many[str] = ()  # those that differ from the suggestion
    untie: Many[str] = ()
    target: Annotated[float, Field(ge=0, le=1e6)] | None = None  # kW; 0 is none
    dependably: bool = False
    resume: Time | None = None
    tariff: Key | None = None
    sort: Sort | None = None
    day_sort: Sort | None = None

    @field_validator("classes")
    @classmethod
    def _are_classes(cls, texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(class_texts(dict(map(_class_of, texts))))

    @field_validator("untie")
    @classmethod
    def _are_pairs(cls, texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(pair_texts(map(_pair_of, texts)))

    @property
    def plan(self) -> Plan:
        start = minutes_of(self.peak)
        return Plan(
            window=Window(start, (start + round(60 * self.hours)) % MINUTES_A_DAY),
            days=DaySelection(self.start, self.end, self.days, self.season, away=True),
            classes=dict(map(_class_of, self.classes)),
            broken=frozenset(map(_pair_of, self.untie)),
            target_kw=self.target or None,
            dependably=self.dependably,
            resume=None if self.resume is None else minutes_of(self.resume),
        )
