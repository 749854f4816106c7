"""The list of houses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import Field

import db.houses
from analytics.portfolio.summary import Details
from services.houses.catalog import Listed
from services.results import summaries
from services.runtime.settings import store
from services.views.query import ViewQuery


class HousesQuery(ViewQuery):
    """The text that names are searched for, and the page of the list."""

    name: str = Field("", max_length=120)
    page: int = Field(1, ge=1)


@dataclass(frozen=True, eq=False)
class HouseCard:
    """What the list shows of a house. No run is opened for it."""

    house: Listed
    summary: Details | None  # None until a worker has made it
    names: Mapping[str, str]  # display names by key


def cards(houses: Sequence[Listed]) -> list[HouseCard]:
    """Return a card for each of one page of houses."""
    details = summaries.latest_details([each.id for each in houses])
    with store().reading() as session:
        return [
            HouseCard(each, details.get(each.id), db.houses.display_names(session, each.id))
            for each in houses
        ]


def summaries_coming() -> int:
    """Return how many houses' summaries are queued or being made."""
    return sum(each.is_coming for each in summaries.missing())
