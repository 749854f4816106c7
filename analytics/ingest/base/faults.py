"""Why readings are dropped or changed, and the sentences that tell of it."""

from collections.abc import Mapping
from enum import StrEnum

from ...model.spelling import listed


class Fault(StrEnum):
    """A cause for which a reading is not stored as the file has it. The values are stored."""

    NOT_A_NUMBER = "not_a_number"
    MISSING_CODE = "missing_code"
    NEGATIVE = "negative"
    TOO_HIGH = "too_high"
    STRAY_DATE = "stray_date"
    COUNTER_FAULT = "counter_fault"
    LATE_RISE = "late_rise"
    COUNTER_DIP = "counter_dip"
    BELOW_ZERO = "below_zero"
    SWITCHED_OFF = "switched_off"
    CONFLICTING = "conflicting"


_TOLD = {  # what was done, and why
    Fault.NOT_A_NUMBER: ("Dropped", "not a number"),
    Fault.MISSING_CODE: ("Dropped", "a code for no value, such as -9999"),
    Fault.NEGATIVE: ("Dropped", "too far below zero"),
    Fault.TOO_HIGH: ("Dropped", "more than a house can draw"),
    Fault.STRAY_DATE: ("Dropped", "dated over a year from all the others"),
    Fault.COUNTER_FAULT: ("Dropped", "a counter's spike, jump or false fall"),
    Fault.LATE_RISE: ("Dropped", "a counter's rise over a silence of more than three hours"),
    Fault.COUNTER_DIP: ("Changed", "a counter's dip, whose recovery is no use of energy"),
    Fault.BELOW_ZERO: ("Changed", "a little below zero, so taken as 0"),
    Fault.SWITCHED_OFF: ("Changed", "frozen while the plug's switch was off, so taken as 0"),
    Fault.CONFLICTING: ("Changed", "merged with a different reading of the same time"),
}


def dropped(faults: Mapping[Fault, int]) -> int:
    """Return how many of the readings with these faults were dropped, and not just changed."""
    return sum(count for fault, count in faults.items() if _TOLD[fault][0] == "Dropped")


def sentences(by_channel: Mapping[str, Mapping[Fault, int]]) -> tuple[str, ...]:
    """Return a sentence for each cause, which names the channels that have most of it."""
    said = []
    for fault, (done, why) in _TOLD.items():
        counts = {name: own[fault] for name, own in by_channel.items() if own.get(fault)}
        if total := sum(counts.values()):
            worst = sorted(counts, key=lambda name: -counts[name])
            where = (
                listed([f"{name} ({counts[name]:,})" for name in worst]) if worst[1:] else worst[0]
            )
            said.append(f"{done} {total:,} reading{'s' * (total > 1)} of {where}: {why}.")
    return tuple(said)
