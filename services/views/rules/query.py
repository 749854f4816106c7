"""The link of the Rules page: which days are counted, which rules pass, and what is open."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from analytics.analyses.follow_on import LONGEST_MINUTES as LONGEST_MINUTES  # for the page
from analytics.analyses.follow_on import FollowOnSettings
from analytics.analyses.pair_settings import APPLIANCES
from analytics.analyses.pairs import PairsSettings
from analytics.analyses.rules import NO_LIMITS, RulesSettings
from analytics.analyses.settings import BadSetting, Key, Many, check_keys
from analytics.associations.factors import SLOTS, slot_runs
from analytics.model.days import Season
from services.errors import Forbidden
from services.runs import Run
from services.views.days import DaysQuery
from services.views.query import Sort, ViewOnly, query_string

Colour = Literal["confidence", "lift", "days_together", "energy_kwh", "utility_confidence"]
Tab = Literal["pairs", "same-hour", "follow-on", "compare"]
Listing = Literal[Tab, "compare-pairs"]  # what a tab lists, as one of them has a choice

TABS: dict[str, str] = {
    "pairs": "Linked pairs",
    "same-hour": "Hourly rules",
    "follow-on": "Follow-on",
    "compare": "Compare periods",
}

LIMITS = (*NO_LIMITS, "background", "parts")  # the limits that a preset sets

# Fields by what they bear on.
DAY_FIELDS = frozenset(DaysQuery.model_fields)
FILTER_FIELDS = frozenset({"run", *RulesSettings.model_fields})
LIMIT_FIELDS = FILTER_FIELDS - {"hour", "slot"}
PAIRS_FIELDS = frozenset({"run", *PairsSettings.model_fields})
PAIR_LIMITS = ("ratio", "kw", "pair_q", "weak")
FOLLOW_ON_FIELDS = frozenset({"run", *FollowOnSettings.model_fields})
PERIOD_FIELDS = ("before_start", "before_end", "after_start", "after_end", "versus")

# A link with no tab opens the pairs only if it says nothing but these. Version 0.1.0 left out the
# tab of hourly rules, and each link that it handed out names a run.
_OF_PAIRS = PAIRS_FIELDS - {"run", "when", "then"} | {"members", "day", "pair_sort", "routine_sort"}

_RESETS = {
    "preset": ("sort",),
    "by": ("hour", "slot", "rule", "day"),
    "rule": ("day",),
    "follow": ("day",),
    "members": ("day",),
    "period": ("day",),
    "tab": ("period",),
    "compare": ("compare_sort",),
}

# What a guest may set on each tab, beside the slots of rules. All else changes the counts. A
# comparison's filters are fixed too, as each verdict allows for how many were tested.
_PAIR_FIELDS = {*APPLIANCES, "status", "background", "parts"}
_GUEST_FIELDS = {
    "pairs": {*_PAIR_FIELDS, *PAIR_LIMITS, "hour", "more", "pair_sort", "routine_sort", "members"},
    "compare-pairs": {"unchanged", "compare_sort", "members", "period"},
    "same-hour": {*_PAIR_FIELDS, *NO_LIMITS, "colour", "fold", "view", "more", "sort", "rule"},
    "compare": {"unchanged", "compare_sort", "rule", "period"},
    "follow-on": {
        *_PAIR_FIELDS,
        *("share", "times", "follow_count", "follow_q", "unproven", "follow_sort", "follow"),
    },
}


def _common(shared: tuple[str, ...], asked: tuple[str, ...]) -> tuple[str, ...]:
    """An empty list means any, so lists with nothing in common give the shared one."""
    return tuple(each for each in asked if not shared or each in shared) or shared


# The stricter of a shared value and a guest's. `involving` has none, as a rule may involve one
# appliance of each list. The services keep to the shared rules in any case: see `shared_tab`.
_STRICTER: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys((*NO_LIMITS, "share", "times", "follow_count", "ratio", "kw"), max),
    **dict.fromkeys(("pair_q", "weak"), min),
    **dict.fromkeys(("q", "follow_q", "background", "parts", "unproven", "unchanged"), min),
    **dict.fromkeys(("when", "then", "among", "status"), _common),
}


def _implied_tab(given: Mapping[str, Any]) -> Tab:
    return "pairs" if given.keys() <= _OF_PAIRS and given.get("preset") != "paper" else "same-hour"


@dataclass(frozen=True)
class RuleId:
    """A same-hour rule as a link names it: two keys, and the hour or other slot."""

    antecedent: str
    consequent: str
    slot: int

    def __str__(self) -> str:
        return f"{self.antecedent},{self.consequent},{self.slot}"

    @classmethod
    def parse(cls, text: str) -> RuleId:
        """Read text such as tv,amplifier,21, or raise ValueError."""
        if not (found := re.fullmatch(r"(\w+),(\w+),(\d{1,2})", text, re.ASCII)):
            raise ValueError("a rule is two appliances and an hour, as in tv,amplifier,21")
        return cls(found[1], found[2], int(found[3]))


class RulesQuery(FollowOnSettings, PairsSettings, RulesSettings, DaysQuery):
    """The settings of pairs and rules, the periods to compare, and what is shown."""

    before_start: date | None = None
    before_end: date | None = None
    after_start: date | None = None
    after_end: date | None = None
    versus: Season | Literal["earlier"] = "earlier"  # or a season, to set against its opposite
    unchanged: bool = False  # whether the comparison also lists rules that did not clearly change
    compare: Literal["pairs", "rules"] = "rules"  # what the periods are compared by

    tab: Tab = "pairs"  # but see _OF_PAIRS
    colour: Colour = "confidence"
    fold: bool = False  # one row for each pair
    view: ViewOnly[Literal["table", "matrix", "network", "scatter"]] = "table"
    more: ViewOnly[bool] = False  # more pairs on the map
    sort: Sort = None
    compare_sort: Sort = None
    follow_sort: Sort = None
    pair_sort: Sort = None
    routine_sort: Sort = None

    rule: ViewOnly[str | None] = None  # whose evidence is open
    follow: ViewOnly[Many[Key]] = ()  # the same for a follow-on rule: its two appliances
    members: ViewOnly[Many[Key]] = ()  # and for a pair or a routine
    period: ViewOnly[Literal["before", "after"] | None] = None  # of the evidence, in a comparison
    day: ViewOnly[date | None] = None  # of its power traces

    @model_validator(mode="before")
    @classmethod
    def _with_tab(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """This runs before the preset fills in its limits."""
        return {"tab": _implied_tab(given), **given}

    @model_validator(mode="after")
    def _pairs_are_by_hour(self) -> Self:
        if self.is_of_pairs and self.by != "hour":
            raise ValueError(f"Only hourly rules can be split by {self.by}.")
        return self

    def values(self) -> dict[str, Any]:
        """They always have the tab, so that no other field's change seems to change it."""
        values = super().values()
        return {name: values.get(name, self.tab) for name, _ in self if name in (*values, "tab")}

    def chosen(self) -> dict[str, Any]:
        return super().chosen() if self.granted() else self._shortest()

    def search(self) -> str:
        return query_string(self._shortest())

    def _shortest(self) -> dict[str, Any]:
        others = {name: each for name, each in self.values().items() if name != "tab"}
        return others if self.tab == _implied_tab(others) else self.values()

    @field_validator("rule")
    @classmethod
    def _is_rule(cls, text: str | None, info: ValidationInfo) -> str | None:
        if text is None:
            return None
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

    @field_validator("members")
    @classmethod
    def _are_several(cls, keys: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if keys and not len(keys) == len(set(keys)) > 1:
            raise ValueError("give two or more different appliances, as in tv,lamp")
        if keys and (info.data.get("rule") or info.data.get("follow")):
            raise ValueError("one finding can be open at a time")
        return keys

    def changed(self, **values: Any) -> Self:
        """A change of one field resets those whose meaning depends on it."""
        values = self._tab_after(values) | values
        stale = [
            each
            for field, others in _RESETS.items()
            if field in values and values[field] != getattr(self, field)
            for each in others
        ]
        return super().changed(**dict.fromkeys(stale) | values)

    def _tab_after(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The tab stays, unless the paper's view is chosen. What was on show is compared."""
        to_paper = self.is_of_pairs and not self.paper and values.get("preset") == "paper"
        tab = values.get("tab") or ("same-hour" if to_paper else self.tab)
        is_of_pairs = values["compare"] == "pairs" if "compare" in values else self.is_of_pairs
        compare = "pairs" if tab == "compare" and is_of_pairs else "rules"
        by = {"by": "hour"} if "pairs" in (tab, compare) else {}
        return {"tab": tab, "compare": compare, **by}

    def narrowed(self, asked: Mapping[str, Any]) -> Self:
        """A filter that is missing, cleared, looser or not a guest's to set stays as shared."""
        free = _GUEST_FIELDS[self.listing] | (set() if self.is_of_pairs else {self.slot_field})
        view_only = self.view_only()
        given = {
            field: value
            for field, value in asked.items()
            if field in free and (field in view_only or value not in (None, "", []))
        }
        closed = dict.fromkeys({"rule", "follow", "members", "day"} - free)
        query = self.parse(self.all_values() | closed | given)
        stricter = {
            field: pick(getattr(self, field), getattr(query, field))
            for field, pick in _STRICTER.items()
        }
        if self.slots:
            runs = slot_runs(self.by, set(self.slots).intersection(query.slots))
            span = "{}-{}".format(*runs[0]) if len(runs) == 1 else getattr(self, self.slot_field)
            stricter[self.slot_field] = span
        return query.changed(**stricter)

    @classmethod
    def shared_tab(cls, listing: Listing) -> Self | None:
        """Return the query whose rules are all that a guest may see, or None for anybody else.

        Every source of a tab's rules keeps to it. Forbidden is raised if another tab was shared.
        """
        if (shared := cls.granted()) and shared.listing != listing:
            raise Forbidden("This link does not open that.")
        return shared

    @property
    def listing(self) -> Listing:
        """What the open tab lists."""
        return "compare-pairs" if (self.tab, self.compare) == ("compare", "pairs") else self.tab

    @property
    def is_of_pairs(self) -> bool:
        """Whether the open tab lists linked pairs, and not rules."""
        return self.listing in ("pairs", "compare-pairs")

    @property
    def slot_field(self) -> str:
        """The field that picks slots under the present split."""
        return "hour" if self.by == "hour" else "slot"

    @property
    def opened(self) -> RuleId | None:
        """The same-hour rule whose evidence is open, if any."""
        return RuleId.parse(self.rule) if self.rule else None

    @property
    def narrowing(self) -> frozenset[str]:
        """The filters that differ from the preset's."""
        return FILTER_FIELDS.intersection(self.values()) - {"run", "preset", "by"}

    def check(self, run: Run) -> None:
        """Refuse a link that names what this run does not have."""
        self.check_house(run.house)
        mined = {each.key for each in run.house.loads}
        check_keys("follow", self.follow, mined)
        check_keys("members", self.members, mined)
        if rule := self.opened:
            check_keys("rule", (rule.antecedent, rule.consequent), mined)
        summary = run.info.summary
        if self.day and not summary.first_day <= self.day <= summary.last_day:
            raise BadSetting("day", f"{run.house_name} has no data for {self.day}.")
