"""The Portfolio page's link, and what its tabs ask for."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

import db.groups
from analytics.analyses.frames import iso_times
from analytics.analyses.programme import NO_TRIAL as NO_TRIAL  # for the page, like the next two
from analytics.analyses.programme import enrolment_of as enrolment_of
from analytics.analyses.programme import selection_of as selection_of
from analytics.analyses.programme_settings import ProgrammeSettings, SizingSettings, TargetSettings
from analytics.analyses.settings import Key, Many
from analytics.portfolio.recurring import recurring_links
from analytics.portfolio.summary import Figures
from analytics.prediction.day_ahead.group import GroupOutlook
from analytics.prediction.day_ahead.tables import hour_table
from db.groups import Filter
from services.houses import groups
from services.houses.groups import GROUP_FIELDS
from services.results import summaries
from services.runtime.cache import cached
from services.runtime.paging import Paging
from services.runtime.settings import store
from services.views.groups import Extent, GroupQuery, StoredGroup
from services.views.query import Sort, ViewOnly

PAGE_SIZE = 100
MOST_COMPARED = 6
USUALLY_COMPARED = 3
MOST_FOR_LINKS = 1000  # houses, beyond which a sample tells which links recur

SIZING_FIELDS = GROUP_FIELDS | {"whole", *SizingSettings.model_fields}
_FIGURES = [each.name for each in fields(Figures)]

Tab = Literal["programme", "targeting", "load", "houses", "tomorrow", "links"]


def _tab_for(values: Mapping[str, Any]) -> Tab:
    """Return the tab that a link opens if it names none."""
    if values.get("target"):
        return "targeting"
    return "houses" if values.get("compare") else "programme"


class PortfolioQuery(GroupQuery, Extent, ProgrammeSettings, TargetSettings):
    """The Portfolio page's link. With no `group`, it follows each house's latest run."""

    tab: ViewOnly[Tab] = "programme"
    page: ViewOnly[Annotated[int, Field(ge=1, le=10**6)]] = 1
    compare: Annotated[Many[Key], Field(max_length=MOST_COMPARED)] = ()
    sort: Sort = None
    use_sort: Sort = None
    shape_sort: Sort = None
    set_sort: Sort = None
    rule_sort: Sort = None
    hour_sort: Sort = None

    @model_validator(mode="before")
    @classmethod
    def _with_tab(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"tab": _tab_for(given), **given}

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | {"tab": _tab_for(dict(self))}

    def changed(self, **values: Any) -> Self:
        return super().changed(**{"tab": self.tab} | values)

    def pinned_to_group(self) -> Self:
        """It spells out the usual peak days too."""
        return super().pinned_to_group().changed(peak_days=str(self.group_peak))


@dataclass(frozen=True, eq=False)
class Compared:
    """A few houses' figures, and their average days by name."""

    figures: pd.DataFrame
    profiles_kw: dict[str, list[float]]


def page_of(query: PortfolioQuery) -> tuple[pd.DataFrame, int]:
    """Return one page of the ranked houses, and how many there are. Beyond the last is the last."""
    census = groups.census(query)
    rows = Paging(census.size, PAGE_SIZE).rows(query.page)
    return _listed(census.filter, query.sort, rows), census.size


def ranking(query: PortfolioQuery) -> pd.DataFrame:
    """Return a row for every chosen house: by default, the most kW first."""
    return _listed(groups.census(query).filter, query.sort, slice(None))


def compared(query: PortfolioQuery) -> Compared:
    """Return the houses that the link names, or else the first few in the list."""
    which = groups.census(query).filter
    if query.compare:
        which = Filter(which.version, which.group_id, house_ids=query.compare)
    rows = _listed(which, query.sort, slice(0, len(query.compare) or USUALLY_COMPARED))
    details = summaries.details(rows["summary_id"].dropna().tolist())
    profiles = {
        name: details[id_].profile_kw
        for id_, name in zip(rows["id"], rows["name"], strict=True)
        if id_ in details and details[id_].profile_kw
    }
    return Compared(rows, profiles)


def _listed(which: Filter, sort: str | None, rows: slice) -> pd.DataFrame:
    order = sort if sort and sort.lstrip("-") in ("name", *_FIGURES) else "-mean_kw"
    with store().reading() as session:
        found = db.groups.listed(session, which, _FIGURES, order, rows)
    columns = ["id", "name", "summary_id", *_FIGURES]
    return pd.DataFrame(map(tuple, found), columns=columns)


def recurring(query: PortfolioQuery) -> pd.DataFrame:
    """Return the links that recur among the chosen houses, or in a sample of a great many."""
    group = groups.members(query, MOST_FOR_LINKS)

    def compute() -> pd.DataFrame:
        ids = [each.summary_id for each in group.members if each.summary_id]
        return recurring_links(list(summaries.details(ids).values()))

    return cached(group, ("recurring links", group.id), compute)


def tomorrow(subject: StoredGroup) -> GroupOutlook | None:
    """Return the outlook of the houses' summed use, or None if none has power readings."""

    def compute() -> GroupOutlook | None:
        summed = subject.summed_use()
        return summed.outlook() if summed else None

    return cached(subject.group, ("tomorrow",), compute)


def hours_of(found: GroupOutlook | None) -> pd.DataFrame:
    """Return tomorrow's rows of the frame `day_ahead`, with their times as ISO text."""
    rows = found.hours if found else hour_table([], "UTC")
    return rows.assign(time=iso_times(rows["time"]))
