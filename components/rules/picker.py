"""The labels and ranges of the row of slots that assets/rules-picker.js draws."""

from typing import Any

from analytics.associations.factors import FACTORS, SLOTS, Factor, slot_range, slots_text
from components.base import words
from components.rules.charts import slot_ticks
from components.rules.measures import slot_labels

FACTOR_TITLES = {each: each.title() for each in FACTORS}
_DAY_PARTS = {"Morning": (6, 11), "Afternoon": (12, 17), "Evening": (18, 23), "Night": (0, 5)}


def slot_row(factor: Factor, only: tuple[int, ...] = ()) -> dict[str, Any]:
    """Return what the script needs to know of a factor's slots, such as the hours of the day.

    `only` is the one range of them that can be picked from, if not all.
    """
    labels, every = list(slot_labels(factor).values()), SLOTS[factor]
    offered = only or every
    whole = slots_text(factor, offered)
    ends = (every.index(only[0]), every.index(only[-1])) if only else None
    parts = [
        (name, span)
        for name, span in _DAY_PARTS.items()
        if factor == "hour" and set(slot_range(factor, *span)) < set(offered)
    ]
    return {
        "by": factor,
        "first": every.start,
        "offered": [each in offered for each in every],
        "ranges": [(whole[0].upper() + whole[1:], ends), *parts],
        "ticks": slot_ticks(factor),
        "labels": labels,
        "starts": [words.hour(each) for each in every] if factor == "hour" else labels,
        "endings": [words.hour(each + 1) for each in every] if factor == "hour" else labels,
    }
