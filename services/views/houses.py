"""The list of houses, and the few that a select offers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field

import db.houses
import db.jobs
import db.summaries
from analytics.portfolio.summary import Details
from db.models import ACTIVE
from services.houses.catalog import Listed, count_houses, list_houses
from services.results import summaries
from services.runtime.paging import Paging
from services.runtime.settings import store
from services.views.query import ViewQuery

PAGE_SIZE = 24
OFFERED = 50  # by a select, at a time


class HousesQuery(ViewQuery):
    """The text that names, source ids and tags are searched for, and the page of the list."""

    name: str = Field("", max_length=120)
    page: int = Field(1, ge=1)

    def changed(self, **values: Any) -> Self:
        """A new search begins on its first page."""
        is_new = values.get("name", self.name) != self.name
        return super().changed(**values | ({"page": None} if is_new else {}))


@dataclass(frozen=True, eq=False)
class HouseCard:
    """What the list shows of a house. No run is opened for it."""

    house: Listed
    summary: Details | None  # None until a worker has made it
    names: Mapping[str, str]  # display names by key


def cards(query: HousesQuery) -> tuple[list[HouseCard], int]:
    """Return a card for each house on the query's page, and how many pages there are."""
    houses, pages = _page(query)
    details = summaries.latest_details(ids := [each.id for each in houses])
    with store().reading() as session:
        appliances = db.houses.appliances_by_house(session, ids)
        names = {id_: {row.key: row.display_name for row in appliances[id_]} for id_ in ids}
    return [HouseCard(each, details.get(each.id), names[each.id]) for each in houses], pages


def summary_ids(query: HousesQuery) -> list[str]:
    """Return the ids of the page's summaries, which change only when one of its own is replaced."""
    ids = [each.id for each in _page(query)[0]]
    with store().reading() as session:
        return list(db.summaries.latest_ids(session, ids))


def _page(query: HousesQuery) -> tuple[list[Listed], int]:
    paging = Paging(count_houses(query.name), PAGE_SIZE)
    return list_houses(query.name, paging.rows(query.page)), paging.pages


def are_summaries_coming() -> bool:
    """Return whether any house's summary is queued or being made."""
    with store().reading() as session:
        return db.jobs.exists(session, summaries.KIND, ACTIVE)


def offered(search: str) -> tuple[dict[str, str], int]:
    """Return the first names that a search finds, by id, and how many more there are."""
    with store().reading() as session:
        names = db.houses.matching_names(session, search, OFFERED)
        return names, db.houses.count(session, search) - OFFERED if len(names) == OFFERED else 0
