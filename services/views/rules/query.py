"""The link of the Rules page: which days are counted, which rules pass, and what is open."""

import re
from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from analytics.associations.activations import Timing
from analytics.associations.factors import SLOTS, Factor, slot_range
from analytics.associations.follow_on.rules import FollowOnLimits
from analytics.associations.presets import Limits, Preset, Status
from analytics.model.days import Season
from services.runs import Run
from services.views.days import DaysQuery
from services.views.query import BadLink, Key, Many, Sort, check_keys

Share = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]
LONGEST_MINUTES = 12 * 60
Minutes = Annotated[int, Field(ge=0, le=LONGEST_MINUTES)]
Span = Annotated[
    str, BeforeValidator(lambda value: re.sub(r"\s", "", str(value)).replace("–", "-"))
]
Colour = Literal["confidence", "lift", "days_together", "energy_kwh", "utility_confidence"]

# Each field that a preset sets, with its name in Limits.
LIMITS = {
    "confidence": "min_confidence",
    "together": "min_days",
    "lift": "min_lift",
    "q": "max_q",
    "ftu": "min_ftu",
    "utility": "min_utility_confidence",
    "kwh": "min_energy_kwh",
    "background": "background",
    "parts": "part_of",
}
APPLIANCES = {
    "involving": "involving",
    "when": "antecedents",
    "then": "consequents",
    "among": "among",
}

# Fields by what they bear on.
DAY_FIELDS = frozenset(DaysQuery.model_fields)
LIMIT_FIELDS = DAY_FIELDS | {"by", "status", *LIMITS, *APPLIANCES}
FILTER_FIELDS = LIMIT_FIELDS | {"hour", "slot"}
FOLLOW_ON_FIELDS = DAY_FIELDS | {
    *APPLIANCES,
    *("status", "background", "parts"),
    *("delay", "pause", "shortest", "share", "times", "unproven"),
}
PERIOD_FIELDS = ("before_start", "before_end", "after_start", "after_end", "versus")

# A change of one field resets those whose meaning depends on it.
_RESETS = {
    "preset": ("sort",),
    "by": ("hour", "slot", "rule", "day"),
    "rule": ("day",),
    "follow": ("day",),
}


@dataclass(frozen=True)
class RuleId:
    antecedent: str
    consequent: str
    slot: int

    def __str__(self) -> str:
        return f"{self.antecedent},{self.consequent},{self.slot}"

    @classmethod
    def parse(cls, text: str) -> "RuleId":
        if not (found := re.fullmatch(r"(\w+),(\w+),(\d{1,2})", text, re.ASCII)):
            raise ValueError("a rule is two appliances and an hour, as in tv,amplifier,21")
        return cls(found[1], found[2], int(found[3]))


class RulesQuery(DaysQuery):
    """A limit that a link leaves out is the preset's. The defaults here mean no limit."""

    by: Factor = "hour"
    hour: Span = ""  # 21, or 22-2
    slot: Span = ""  # the same, where `by` is not the hour

    involving: Many[Key] = ()  # on either side
    when: Many[Key] = ()
    then: Many[Key] = ()
    among: Many[Key] = ()  # on both sides
    status: Many[Status] = ()

    confidence: Share = 0
    together: Annotated[int, Field(ge=1, le=1_000_000)] = 1
    lift: Amount = 0
    q: Share = 1
    ftu: Share = 0
    utility: Share = 0
    kwh: Amount = 0
    background: bool = True
    parts: bool = True

    tab: Literal["same-hour", "compare", "follow-on"] = "same-hour"
    view: Literal["table", "matrix", "network", "scatter"] = "table"
    colour: Colour = "confidence"
    more: bool = False  # more pairs on the map
    fold: bool = False
    sort: Sort | None = None

    before_start: date | None = None
    before_end: date | None = None
    after_start: date | None = None
    after_end: date | None = None
    versus: Season | Literal["earlier"] = "earlier"  # or a season, to set against its opposite
    unchanged: bool = False  # whether the comparison also lists rules that did not clearly change
    compare_sort: Sort | None = None

    delay: Minutes = Timing.within  # this and the next six are for follow-on rules
    pause: Minutes = Timing.pause
    shortest: Minutes = Timing.shortest
    share: Share = FollowOnLimits.min_share
    times: Amount = FollowOnLimits.min_lift
    unproven: bool = False
    follow_sort: Sort | None = None

    rule: str | None = None  # whose evidence is open
    follow: Many[Key] = ()  # the same for a follow-on rule: its two appliances
    day: date | None = None  # of its power traces

    @field_validator("hour", "slot")
    @classmethod
    def _is_span(cls, text: str, info: ValidationInfo) -> str:
        factor = info.data.get("by", "hour")
        if (info.field_name == "hour") != (factor == "hour"):
            raise ValueError(f"these rules are split by {factor}")
        slots = SLOTS[factor]
        is_span = re.fullmatch(r"\d{1,2}(-\d{1,2})?", text, re.ASCII)
        if not is_span or any(int(each) not in slots for each in text.split("-")):
            raise ValueError(
                f"give a number from {slots[0]} to {slots[-1]}, or a range such as {slots[-2]}-2"
            )
        return "-".join(dict.fromkeys(str(int(each)) for each in text.split("-")))

    @field_validator("rule")
    @classmethod
    def _is_rule(cls, text: str, info: ValidationInfo) -> str:
        rule, factor = RuleId.parse(text), info.data.get("by", "hour")
        if rule.antecedent == rule.consequent:
            raise ValueError("a rule needs two different appliances")
        if rule.slot not in SLOTS[factor]:
            raise ValueError(f"there is no {factor} {rule.slot}")
        return str(rule)

    @field_validator("follow")
    @classmethod
    def _is_pair(cls, keys: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if keys and not len(keys) == len(set(keys)) == 2:
            raise ValueError("a follow-on rule is two different appliances, as in washer,dryer")
        if keys and info.data.get("rule"):
            raise ValueError("one rule can be open at a time")
        return keys

    @classmethod
    def set_by(cls, preset: Preset) -> dict[str, Any]:
        return super().set_by(preset) | {
            field: cls.model_fields[field].default if value is None else value
            for field, name in LIMITS.items()
            for value in [getattr(preset.limits, name)]
        }

    def changed(self, **values: Any) -> Self:
        stale = [
            each
            for field, others in _RESETS.items()
            if field in values and values[field] != getattr(self, field)
            for each in others
        ]
        return super().changed(**dict.fromkeys(stale) | values)

    def within(self, shared: Self) -> Self:
        """Nothing that reads minutes or picks out days, as a split by weekday or week could."""
        fixed = shared.model_dump(mode="json", include={*DAY_FIELDS, "by"})
        return self.changed(**fixed, **dict.fromkeys([*PERIOD_FIELDS, "tab", "day", "follow"]))

    @property
    def slot_field(self) -> str:
        return "hour" if self.by == "hour" else "slot"

    @property
    def slots(self) -> tuple[int, ...]:
        """The chosen hours, or other slots. Empty means all."""
        if not (span := self.hour or self.slot):
            return ()
        ends = span.split("-")
        return slot_range(self.by, int(ends[0]), int(ends[-1]))

    @property
    def limits(self) -> Limits:
        chosen = {name: getattr(self, field) for field, name in (LIMITS | APPLIANCES).items()}
        return Limits(**chosen, slots=self.slots, statuses=self.status)

    @property
    def timing(self) -> Timing:
        return Timing(self.delay, self.pause, self.shortest)

    @property
    def follow_on_limits(self) -> FollowOnLimits:
        limits = FollowOnLimits(
            min_share=self.share,
            min_lift=self.times,
            background=self.background,
            part_of=self.parts,
            statuses=self.status,
            **{name: getattr(self, field) for field, name in APPLIANCES.items()},
        )
        return replace(limits, min_count=1, max_q=1) if self.unproven else limits

    @property
    def opened(self) -> RuleId | None:
        return RuleId.parse(self.rule) if self.rule else None

    @property
    def narrowing(self) -> frozenset[str]:
        """The filters that differ from the preset's."""
        return FILTER_FIELDS.intersection(self.values()) - {"run", "preset", "by"}

    def check(self, run: Run) -> None:
        """Refuse a link that names what this run does not have."""
        named = {field: getattr(self, field) for field in (*APPLIANCES, "follow")}
        if rule := self.opened:
            named["rule"] = (rule.antecedent, rule.consequent)
        mined = {each.key for each in run.house.mined}
        for field, keys in named.items():
            check_keys(field, keys, mined)
        summary = run.info.summary
        if self.day and not summary.first_day <= self.day <= summary.last_day:
            raise BadLink("day", f"{run.house_name} has no data for {self.day}.")
