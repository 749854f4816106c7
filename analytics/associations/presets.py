"""The limits that decide which rules are shown, and the two presets."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from ..model.days import EVERY_DAY, DaySelection

Measure = Literal["linked", "ftu", "rhythm", "together"]
Linkage = Literal["average", "single", "complete"]


class Status(StrEnum):
    """A rule's last 28 jointly observed days, set against those before."""

    TOO_SHORT = "too short to tell"
    STEADY = "steady"
    NEW = "new"
    FADING = "fading"
    EXPIRED = "expired"
    METER_STOPPED = "meter stopped"
    OUT_OF_SEASON = "out of season"  # fading or expired, as the time of year explains
    IN_SEASON = "in season"  # new, as the time of year explains


@dataclass(frozen=True, kw_only=True)
class SharedLimits:
    """The limits that same-hour and follow-on rules share. An empty tuple means any."""

    background: bool = True  # whether rules with a background appliance are shown
    part_of: bool = True  # whether rules between a channel and its own part are shown
    antecedents: tuple[str, ...] = ()
    consequents: tuple[str, ...] = ()
    involving: tuple[str, ...] = ()  # on at least one side
    among: tuple[str, ...] = ()  # on both sides, as for a cluster's own rules
    statuses: tuple[Status, ...] = ()


@dataclass(frozen=True)
class Limits(SharedLimits):
    """What a same-hour rule must pass. With nothing set, it needs only one day together."""

    min_confidence: float | None = None  # ≥
    min_days: int | None = None  # ≥, on days_together
    min_lift: float | None = None  # ≥
    max_q: float | None = None  # ≤
    min_ftu: float | None = None  # >, on both ftu(x, y) and ftu(x), as in the paper's algorithms
    min_utility_confidence: float | None = None  # >
    min_energy_kwh: float | None = None  # ≥
    slots: tuple[int, ...] = ()  # hours, or the slots of another time factor; none means all


@dataclass(frozen=True)
class Preset:
    """A set of defaults: Coload's own, or those that reproduce the associations paper."""

    threshold_w: float | None  # None gives each appliance its automatic threshold
    days: DaySelection
    limits: Limits
    measure: Measure
    linkage: Linkage


PRESETS: dict[str, Preset] = {
    "default": Preset(
        threshold_w=None,
        days=DaySelection(),
        limits=Limits(min_confidence=0.75, min_days=5, max_q=0.05, background=False, part_of=False),
        measure="linked",
        linkage="average",
    ),
    "paper": Preset(
        threshold_w=5.0,
        days=EVERY_DAY,
        limits=Limits(min_ftu=0.02, min_utility_confidence=0.75),
        measure="ftu",
        linkage="single",
    ),
}
