"""What a finding's evidence calls each kind of day."""

from collections.abc import Mapping
from dataclasses import dataclass

from analytics.associations.evidence import DayOutcome
from components.base.words import shortened

_UNCOUNTED = {
    DayOutcome.AWAY: "Away",
    DayOutcome.EVENT: "Event day",
    DayOutcome.UNOBSERVED: "Not observed",
    DayOutcome.NOT_SELECTED: "Not selected",
}
_OF_RULES = _UNCOUNTED | {
    DayOutcome.HELD: "Held",
    DayOutcome.PARTLY: "Partly held",
    DayOutcome.FAILED: "Failed",
    DayOutcome.NEITHER: "Neither on",
}


@dataclass(frozen=True)
class DayWords:
    """The labels of a calendar, and of the button that goes to a failed day."""

    outcomes: Mapping[DayOutcome, str]
    failure: str


JOINT_WORDS = DayWords(
    _OF_RULES
    | {
        DayOutcome.HELD: "Together",
        DayOutcome.FAILED: "Each on, but apart",
        DayOutcome.CONSEQUENT_ONLY: "Not all on",
        DayOutcome.NEITHER: "None on",
    },
    "A day apart",
)
"""For a pair or a routine, which has no first and second."""


def rule_words(consequent: str) -> DayWords:
    """Return the words for a same-hour rule, given its consequent's name."""
    alone = {DayOutcome.CONSEQUENT_ONLY: f"Only {shortened(consequent)} on"}
    return DayWords(_OF_RULES | alone, "A day it failed")


def follow_on_words(antecedent: str, consequent: str) -> DayWords:
    """Return the words for a follow-on rule, given its appliances' names.

    Its two shares count different appliances' uses, so "held" and "failed" would not say whose.
    """
    x, y = shortened(antecedent), shortened(consequent)
    named = {
        DayOutcome.HELD: f"Every use of {y} followed {x}",
        DayOutcome.PARTLY: f"Some uses of {y} followed {x}",
        DayOutcome.FAILED: f"{x} ran, and {y} did not follow",
        DayOutcome.CONSEQUENT_ONLY: f"{y} ran without {x}",
    }
    return DayWords(_OF_RULES | named, "A day apart")
