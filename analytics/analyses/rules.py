"""The analysis `rules`: which appliances are used in the same hour."""

from typing import Annotated, Any

import pandas as pd
from pydantic import Field, ValidationInfo, field_validator

from ..associations.counts import DEFAULT_DAYS, default_counts
from ..associations.factors import Factor
from ..associations.presets import PRESETS, Limits, Preset
from ..associations.rules import RuleCounts, mine, rule_table, too_short
from ..model.days import DaySelection
from .analysis import analysis
from .hours import Span, checked_span, slots_in
from .pair_settings import A_PAIR, PairSettings
from .settings import Amount, Share
from .subject import Subject

# Each setting that is a limit, with its name in Limits and the value that lets every rule pass.
_LIMITS: dict[str, tuple[str, Any]] = {
    "confidence": ("min_confidence", 0),
    "together": ("min_days", 1),
    "lift": ("min_lift", 0),
    "q": ("max_q", 1),
    "ftu": ("min_ftu", 0),
    "utility": ("min_utility_confidence", 0),
    "kwh": ("min_energy_kwh", 0),
}
NO_LIMITS = {field: loosest for field, (_, loosest) in _LIMITS.items()}


def _limits_of(preset: Preset) -> dict[str, Any]:
    limits = {field: getattr(preset.limits, name) for field, (name, _) in _LIMITS.items()}
    return NO_LIMITS | {field: value for field, value in limits.items() if value is not None}


_USUAL = _limits_of(PRESETS["default"])


class RulesSettings(PairSettings):
    """How the days are split, and the limits that a rule must pass."""

    by: Factor = Field(default="hour", description="What the rules are split by.")
    hour: Span = Field(default="", description="One local hour, as 21, or a range, as '22-2'.")
    slot: Span = Field(
        default="",
        description="The same where `by` is not the hour. Monday, January and winter are 1.",
    )
    confidence: Share = Field(
        default=_USUAL["confidence"], description="The least confidence, from 0 to 1."
    )
    together: Annotated[int, Field(ge=1, le=1_000_000)] = Field(
        default=_USUAL["together"], description="The fewest days with both appliances on."
    )
    lift: Amount = Field(default=_USUAL["lift"], description="The least lift.")
    q: Share = Field(default=_USUAL["q"], description="The highest q-value.")
    ftu: Share = Field(default=_USUAL["ftu"], description="The paper's FTU is above this.")
    utility: Share = Field(
        default=_USUAL["utility"], description="The paper's utility confidence is above this."
    )
    kwh: Amount = Field(default=_USUAL["kwh"], description="The least energy used together, kWh.")

    @field_validator("hour", "slot")
    @classmethod
    def _is_span(cls, text: str, info: ValidationInfo) -> str:
        if not text:
            return text
        factor = info.data.get("by", "hour")
        if (info.field_name == "hour") != (factor == "hour"):
            raise ValueError(f"these rules are split by {factor}")
        return checked_span(factor, text)

    @classmethod
    def set_by(cls, preset: Preset) -> dict[str, Any]:
        return super().set_by(preset) | _limits_of(preset)

    @property
    def slots(self) -> tuple[int, ...]:
        """The chosen hours, or other slots. Empty means all."""
        return slots_in(self.by, self.hour or self.slot)

    @property
    def limits(self) -> Limits:
        """The limits that a same-hour rule must pass."""
        given = (field for field in _LIMITS if getattr(self, field) != NO_LIMITS[field])
        bounds = {_LIMITS[field][0]: getattr(self, field) for field in given}
        return Limits(**bounds, **self.pair_limits, slots=self.slots)


def rule_counts(subject: Subject, days: DaySelection, factor: Factor) -> RuleCounts:
    """Return every pair's counts over these days, which any limits can then be applied to."""

    def count() -> RuleCounts:
        is_default = (days, factor) == (DEFAULT_DAYS, "hour")
        return default_counts(subject.house) if is_default else mine(subject.house, days, factor)

    return subject.cached(("rule counts", days, factor), count)


def _notes(subject: Subject, settings: RulesSettings) -> list[str | None]:
    return [too_short(subject.house, settings.limits)]


@analysis(RulesSettings, [A_PAIR], _notes)
def rules(subject: Subject, settings: RulesSettings) -> pd.DataFrame:
    """Find which appliances are used in the same hour.

    A rule says that on days when the antecedent is on in some hour, the consequent is on in that
    hour too. By default, only rules that are reliable and unlikely to be chance are listed.

    Returns
    -------
    DataFrame
        A row for each rule, the strongest first: its `antecedent`, `consequent` and local `hour`
        (or the column that `by` names). Both were on in that hour on `days_together` days, of
        the `days_observed`, and each on `days_antecedent` and `days_consequent` days.
        `confidence` is days_together / days_antecedent, `lift` is that over the consequent's
        usual share, and `q_value` is the false discovery rate. `ftu`, `ftu_antecedent` and
        `utility_confidence` are the associations paper's measures. The rule held from
        `first_day` to `last_day`, on `energy_kwh` in all. `strength` orders the rows, and
        `status` sets the last 28 days against those before.
    """
    counts = rule_counts(subject, settings.selection, settings.by)
    return subject.named(rule_table(counts, settings.limits), "antecedent", "consequent")
