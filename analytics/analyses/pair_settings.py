"""What same-hour and follow-on rules share: the settings that choose pairs of appliances."""

from typing import Any

from pydantic import Field

from ..associations.presets import PRESETS, Preset, Status
from ..model.house import House
from .analysis import LOADS, Need
from .days import DaysSettings
from .settings import Appliances, Many, check_keys

A_PAIR = Need(
    lambda house: len(house.loads) > 1,
    "No pair of appliances",
    "A rule needs two appliances, and this record has only one.",
    LOADS,
)

# Each setting that names appliances, with its name in the limits of both kinds of rule.
APPLIANCES = {
    "involving": "involving",
    "when": "antecedents",
    "then": "consequents",
    "among": "among",
}


class PairSettings(DaysSettings):
    """Which pairs' rules are listed. An empty list means any."""

    involving: Appliances = Field(default=(), description="One of these is on either side.")
    when: Appliances = Field(default=(), description="The antecedent is one of these.")
    then: Appliances = Field(default=(), description="The consequent is one of these.")
    among: Appliances = Field(default=(), description="Both sides are among these.")
    status: Many[Status] = Field(
        default=(),
        description=f"The rule's history is one of these: {', '.join(Status)}. "
        "Pages call new “more frequent”, as it may have held for years.",
    )
    background: bool = Field(
        default=PRESETS["default"].limits.background,
        description="Whether appliances that run round the clock take part.",
    )
    parts: bool = Field(
        default=PRESETS["default"].limits.part_of,
        description="Whether rules between a channel and its own part are listed.",
    )

    @classmethod
    def set_by(cls, preset: Preset) -> dict[str, Any]:
        own = {"background": preset.limits.background, "parts": preset.limits.part_of}
        return super().set_by(preset) | own

    @property
    def pair_limits(self) -> dict[str, Any]:
        """These settings as keyword arguments for the limits of either kind of rule."""
        named = {name: getattr(self, field) for field, name in APPLIANCES.items()}
        return dict(named, background=self.background, part_of=self.parts, statuses=self.status)

    def check_house(self, house: House) -> None:
        super().check_house(house)
        for field in APPLIANCES:
            check_keys(field, getattr(self, field), {each.key for each in house.loads})
