"""The setting that picks clock hours, and the spans of slots in which it is written."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field, field_validator

from ..associations.factors import SLOTS, Factor, slot_range
from .pair_settings import PairSettings


def _tidy_span(value: object) -> str:
    return "" if value is None else re.sub(r"\s", "", str(value)).replace("–", "-")


Span = Annotated[int | str | None, BeforeValidator(_tidy_span)]
"""One slot or a range of them, as 21 or "22-2". Once validated it is text, and empty for all."""


def checked_span(factor: Factor, text: str) -> str:
    """Return a span of a factor's slots in its shortest form, or raise ValueError."""
    slots = SLOTS[factor]
    is_span = re.fullmatch(r"\d{1,2}(-\d{1,2})?", text, re.ASCII)
    if not is_span or any(int(each) not in slots for each in text.split("-")):
        raise ValueError(
            f"give a number from {slots[0]} to {slots[-1]}, or a range such as {slots[-2]}-2"
        )
    return "-".join(dict.fromkeys(str(int(each)) for each in text.split("-")))


def slots_in(factor: Factor, span: int | str | None) -> tuple[int, ...]:
    """Return the slots from a checked span's first to its last. An empty span gives none."""
    ends = str(span).split("-")
    return slot_range(factor, int(ends[0]), int(ends[-1])) if span else ()


class HourSettings(PairSettings):
    """Which appliances, on which days, and in which hours."""

    hour: Span = Field(
        default="", description="One local hour, as 21, or the first and last, as '22-2'."
    )

    @field_validator("hour")
    @classmethod
    def _is_hours(cls, text: str) -> str:
        return text and checked_span("hour", text)

    @property
    def clock_hours(self) -> tuple[int, ...]:
        """The chosen hours. Empty means all."""
        return slots_in("hour", self.hour)
