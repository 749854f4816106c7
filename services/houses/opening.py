"""Opening a group's houses for analyses: one at a time for a job, and all kept for requests."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from analytics.analyses.subject import Subject
from analytics.model.house import House
from services.houses.groups import Member
from services.runs import holding, open_run
from services.runtime.cache import remembered

Opener = Callable[[str], Subject]
"""Opens a house by its id."""

MOST_HELD_READINGS = 500_000  # about 1 MB. A house with more is fetched by the month, and not held.


def pins_of(members: Sequence[Member]) -> dict[str, str]:
    """The pin of each one's run, by the house's id."""
    return {each.house_id: each.pin for each in members}


def opener(pins: Mapping[str, str]) -> Opener:
    """An opener of the runs with these pins, which keeps nothing of them."""

    def subject_of(house_id: str) -> Subject:
        run = open_run(house_id, pins[house_id])
        return Subject(holding(run.house, ()) if _is_small(run.house) else run.house, run.names)

    return subject_of


def keeping_opener(members: Sequence[Member]) -> Opener:
    """An opener for a group that fits a request, whose houses stay open for the next one.

    So a new setting finds their activations, ties and suggested classes at hand.
    """
    return _keeping(frozenset(pins_of(members).items()))


@remembered(most=2)
def _keeping(pins: frozenset[tuple[str, str]]) -> Opener:
    return cache(opener(dict(pins)))


def _is_small(house: House) -> bool:
    minutes = house.end - house.start
    return sum(minutes / each.channel.step for each in house.meters) <= MOST_HELD_READINGS
