"""The Portfolio page's link, and the houses, target and rules that it asks for."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from analytics.analyses.peak_settings import PeakDaysText
from analytics.analyses.settings import Key, Many
from analytics.model.peak_days import PeakDays
from analytics.portfolio.recurring import recurring_links
from analytics.portfolio.target import FEWEST_DAYS, HouseSelection
from analytics.prediction.day_ahead.group import GroupOutlook
from services.results.summaries import Summarised, choose, summarised
from services.views.portfolio_days import SHARED_PEAK_DAYS, choose_on, peak_days_of
from services.views.portfolio_tomorrow import outlook_of
from services.views.query import Sort, ViewQuery, in_order

MOST_COMPARED = 6
USUALLY_COMPARED = 3

Amount = Annotated[float, Field(ge=0, le=1e9)]
Percent = Annotated[float, Field(ge=0, le=100)]

_FIGURES = ("dependable_kw", "mean_kw", "window_kw", "rebound_kw", "saving_a_day", "predictability")
_FACTS = ("coverage", "first_day", "last_day", "timezone")
_WHOLE = "Needs appliances"
_COLUMNS: dict[str, Callable[[Summarised], Any]] = {
    **{name: attrgetter(name) for name in ("id", "name")},
    **{name: attrgetter(f"summary.{name}") for name in (*_FIGURES, "days", "predicted_days")},
    **{name: attrgetter(f"record.{name}") for name in _FACTS},
    "moved": lambda house: ", ".join(house.summary.moved) if house.record.appliances else _WHOLE,
    "appliances": lambda house: house.record.appliances or np.nan,
    "rules": lambda house: house.record.rules if house.record.appliances else np.nan,
    "daily_kwh": lambda house: sum(house.summary.profile_kw or [np.nan]),
}

# Each lower limit, with its column and how many of its units make one there.
LIMITS = {
    "dependable": ("dependable_kw", 1),
    "mean": ("mean_kw", 1),
    "saving": ("saving_a_day", 1),
    "predictability": ("predictability", 100),
    "observed": ("coverage", 100),
}
FILTER_FIELDS = frozenset({"name", *LIMITS})
TARGET_FIELDS = FILTER_FIELDS | {"target", "shared", "peak_days"}


class PortfolioQuery(ViewQuery):
    """The Portfolio page's link. It follows each house's latest run."""

    name: str = Field("", max_length=120)
    dependable: Amount | None = None
    mean: Amount | None = None
    saving: Amount | None = None
    predictability: Percent | None = None
    observed: Percent | None = None

    target: Annotated[float, Field(gt=0, le=1e9)] | None = None  # kW; None asks for the most
    shared: Annotated[int, Field(ge=10, le=10_000)] = FEWEST_DAYS
    peak_days: PeakDaysText = None  # of the houses that pass, for the target

    compare: Annotated[Many[Key], Field(max_length=MOST_COMPARED)] = ()
    sort: Sort = None
    set_sort: Sort = None
    rule_sort: Sort = None
    hour_sort: Sort = None


@dataclass(frozen=True, eq=False)
class HouseSet:
    """A selection, with its houses."""

    selection: HouseSelection
    offered: Sequence[Summarised]
    fewest_days: int  # that they had to share
    peak: PeakDays | None = None
    peak_count: int = 0  # the peak days that were found

    @property
    def houses(self) -> list[Summarised]:
        """The chosen houses."""
        return [self.offered[at] for at in self.selection.houses]

    @property
    def apart(self) -> list[str]:
        """The names of houses with load to shift, but too few days in common with the chosen."""
        return [self.offered[at].name for at in self.selection.apart]

    @property
    def zones(self) -> list[str]:
        """The chosen houses' time zones."""
        return sorted({each.record.timezone for each in self.houses})

    def table(self) -> pd.DataFrame:
        """Return the kW that each house brings on the shared days, the most first."""
        kw = self.selection.kw
        means = kw.sum(axis=1) / max(kw.shape[1], 1)
        rows = house_table(self.houses).assign(shared_kw=means, share=means / means.sum())
        return rows.sort_values("shared_kw", ascending=False, kind="stable")


def passing(query: PortfolioQuery) -> list[Summarised]:
    """Return the houses that pass the filters. One that lacks a figure fails any limit on it."""
    houses = [each for each in summarised() if query.name.casefold() in each.name.casefold()]
    for field, (figure, scale) in LIMITS.items():
        if (least := getattr(query, field)) is not None:
            houses = [each for each in houses if _COLUMNS[figure](each) >= least / scale]
    return houses


def ranking(query: PortfolioQuery) -> pd.DataFrame:
    """Return a row for each house that passes, by dependable kW and then mean kW."""
    rows = house_table(passing(query))
    return rows.sort_values(["dependable_kw", "mean_kw"], ascending=False, kind="stable")


def house_set(query: PortfolioQuery) -> HouseSet:
    """Return the houses that are chosen, among those that pass, to reach the target."""
    houses = passing(query)
    summaries, target = tuple(each.summary for each in houses), query.target or np.inf
    if not query.peak_days:
        return HouseSet(choose(summaries, target, query.shared), houses, query.shared)
    days = peak_days_of(houses, peak := PeakDays.parse(query.peak_days))
    fewest = max(min(query.shared, math.ceil(SHARED_PEAK_DAYS * len(days))), 1)
    chosen = choose_on(summaries, tuple(days.tolist()), target, fewest)
    return HouseSet(chosen, houses, fewest, peak, len(days))


def tomorrow(query: PortfolioQuery) -> GroupOutlook | None:
    """Return the outlook of the houses that are chosen for a target, or else of all that pass."""
    return outlook_of(house_set(query).houses if query.target else passing(query))


def compared(query: PortfolioQuery) -> list[Summarised]:
    """Return the summarised houses that the link names, or else the first few in the list."""
    ids = query.compare or in_order(ranking(query), query.sort)["id"].head(USUALLY_COMPARED)
    by_id = {each.id: each for each in summarised()}
    return [by_id[each] for each in dict.fromkeys(ids) if each in by_id]


def recurring(query: PortfolioQuery) -> pd.DataFrame:
    """Return the links that recur among the houses that pass."""
    return recurring_links([each.summary for each in passing(query)])


def house_table(houses: Sequence[Summarised]) -> pd.DataFrame:
    """Return a row of figures for each house."""
    return pd.DataFrame({name: [get(each) for each in houses] for name, get in _COLUMNS.items()})
