"""The base of every page's query: an analysis's settings, the run, and what only the view needs."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

import pandas as pd
from pydantic import Field, StringConstraints

from analytics.analyses.settings import BadSetting as BadSetting  # for pages, like the next two
from analytics.analyses.settings import Key, Settings
from analytics.analyses.settings import as_text as as_text
from analytics.analyses.settings import query_string as query_string
from services.runs import Run
from services.runtime.actor import actor

T = TypeVar("T")  # Pydantic would not look into a `type` alias for a field's metadata.
_VIEW_ONLY = sentinel("_VIEW_ONLY")
ViewOnly = Annotated[T, _VIEW_ONLY]
"""Marks a field that changes no number, so that a pinned link need not spell out its default."""

Sort = ViewOnly[Annotated[str, StringConstraints(pattern=r"^-?[a-z0-9_]{1,40}$")] | None]
"""A table's column, with a minus sign for largest first. None is the table's own order."""


class ViewQuery(Settings):
    """A page's state. Each field is a parameter of its link."""

    run: Key | None = Field(
        default=None, description="A run, as answers name it. Unset, the latest."
    )

    @classmethod
    def view_only(cls) -> set[str]:
        """Return the fields that change no number."""
        return {name for name, field in cls.model_fields.items() if _VIEW_ONLY in field.metadata}

    def changed(self, **values: Any) -> Self:
        """Return this query with other values. None brings back a field's default."""
        return self.parse(self.values() | values)

    @classmethod
    def granted(cls) -> Self | None:
        """Return the query that was shared with the one who is asking, if they are a guest."""
        return cls.parse(grant.values) if (grant := actor().grant) else None

    def narrowed(self, asked: Mapping[str, Any]) -> Self:
        """Return this shared query, with as much as a guest may have of the values asked for."""
        return self

    def chosen(self) -> dict[str, Any]:
        """Return the values that differ from the defaults or, for a guest, from those shared."""
        if (shared := self.granted()) is None:
            return self.values()
        given = shared.all_values()
        return {name: each for name, each in self.all_values().items() if each != given[name]}

    def told(self) -> Self:
        """Return as much of this query as the browser may hold. `narrowed` restores the rest."""
        return self

    def resolved(self, run: Run) -> Self:
        """Return this query with what it leaves to Coload's suggestions for a run filled in."""
        return self

    def search(self) -> str:
        """Return the short query string, for the address bar. It leaves out the defaults."""
        return query_string(self.values())

    def pinned(self, run_id: str | None) -> str:
        """Return the query string to hand out or to store, which no change of a default alters.

        It names the run by its `pin`, and every field that is not ViewOnly, even those that are
        unset. A page about a group, which names that instead, passes None.
        """
        unsaid = self.view_only() - self.values().keys()
        spelt = {name: each for name, each in self.all_values().items() if name not in unsaid}
        del spelt["run"]
        return query_string({"run": run_id, **spelt} if run_id else spelt)


class SortedQuery(ViewQuery):
    """For a page whose only control is the order of its table."""

    sort: Sort = None


def in_order(rows: pd.DataFrame, sort: str | None) -> pd.DataFrame:
    """Return a table ordered by a Sort. One that names no column of it leaves it as it is."""
    column = (sort or "").lstrip("-")
    if column not in rows:
        return rows
    return rows.sort_values(column, ascending=sort == column, kind="stable")


def house_path(house_id: str, page: str, query: ViewQuery | None = None) -> str:
    """Return the path of a house's page, with the query's short form."""
    return f"/houses/{house_id}/{page}{query.search() if query else ''}"
