"""The labels and ranges of the row of slots that assets/rules-picker.js draws."""

from typing import Any

from analytics.associations.factors import FACTORS, SLOTS, Factor, slots_text
from components.rules.charts import slot_ticks
from components.rules.measures import slot_labels

FACTOR_TITLES = {each: each.title() for each in FACTORS}
_DAY_PARTS = {"Morning": (6, 11), "Afternoon": (12, 17), "Evening": (18, 23), "Night": (0, 5)}


def slot_row(factor: Factor) -> dict[str, Any]:
    """Return what the script needs to know of a factor's slots, such as the hours of the day."""
    labels = list(slot_labels(factor).values())
    whole = slots_text(factor, SLOTS[factor]).capitalize()
    return {
        "by": factor,
        "first": SLOTS[factor].start,
        "ranges": [(whole, None), *(_DAY_PARTS.items() if factor == "hour" else ())],
        "ticks": slot_ticks(factor),
        "labels": labels,
        "endings": [each.replace(":00", ":59") for each in labels],
    }
