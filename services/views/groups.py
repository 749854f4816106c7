"""A link that chooses a group, and the stored group as the subject of analyses."""

from itertools import accumulate
from typing import Any, Self

from pydantic import Field

from analytics.analyses import GROUP_ANALYSES
from analytics.analyses.analysis import Answer
from analytics.analyses.group import GroupSubject
from analytics.analyses.settings import Settings
from analytics.portfolio.programme import Programme
from analytics.prediction.day_ahead.group import SummedUse
from services.houses import groups, studies
from services.houses.groups import GROUP_FIELDS, Group, GroupChoice, Member
from services.houses.opening import keeping_opener
from services.runs import open_run
from services.runtime.cache import cached
from services.views.query import ViewQuery

# A request reads at most so many houses, and so many days of all their channels: a few seconds.
MOST_HOUSES, MOST_CHANNEL_DAYS = 40, 200_000


class GroupQuery(ViewQuery, GroupChoice):
    """The part of a page's link that chooses its houses."""

    def changed(self, **values: Any) -> Self:
        """A new filter lets go of a pinned group, which would override it."""
        is_filtered = not GROUP_FIELDS.isdisjoint(values)
        return super().changed(**({"group": None} if is_filtered else {}) | values)

    def pinned_to_group(self) -> Self:
        """Return this query with its houses stored as a group, unless it names one already."""
        return self if self.group else self.changed(group=groups.pin(groups.members(self)))


class Extent(Settings):
    """How much of a large group is read."""

    whole: bool = Field(
        default=False,
        description="Whether a job reads all of a large group. If not, a sample of it answers.",
    )


class StoredGroup(GroupSubject):
    """A group for analyses: all of a small one, and a large one's study, or else a sample of it."""

    def __init__(self, query: Settings) -> None:
        """`query` holds the settings of GroupChoice, of Extent and of the analyses."""
        choice, self._query = GroupChoice.taken_from(query), query
        first = groups.members(choice, MOST_HOUSES)
        self.group = first.only(_affordable(first))
        self._study = None
        if self.is_sample and Extent.taken_from(query).whole:
            self._study = studies.get(whole := groups.members(choice), query)
            self.group = whole if self._study else self.group
        read = self.group.sample()
        names = {each.house_id: each.name for each in read}
        super().__init__(names, keeping_opener(read), first.census.size / max(len(read), 1))

    @property
    def is_sample(self) -> bool:
        """Whether `group` has only some of the chosen houses."""
        return len(self.group.members) < self.group.census.size

    @property
    def sample_note(self) -> str:
        """A sentence that says so."""
        share = f"{len(self.names)} of the {self.group.census.size:,}"
        return f"These figures are from a random sample of {share} houses."

    def programme(self, settings: Settings) -> Programme:
        if self._study:
            return self._study.programme
        compute = super().programme
        return cached(
            self.group, ("programme", studies.key_of(settings)), lambda: compute(settings)
        )

    def summed_use(self) -> SummedUse | None:
        if self._study:
            return self._study.summed_use
        return cached(self.group, ("summed use",), super().summed_use)

    def answer(self, analysis: str) -> Answer:
        """Run the group's analysis of this name, under the query."""
        return GROUP_ANALYSES[analysis].answer(self, self._query)


def fits_a_request(group: Group) -> bool:
    """Whether a request may read all of a group's houses."""
    return len(_affordable(group)) == len(group.members)


def _affordable(group: Group) -> list[str]:
    """The ids of as many of a group's first houses as a request can read, and at least one."""

    def compute() -> list[str]:
        costs = accumulate(map(_channel_days, members := group.sample(MOST_HOUSES)))
        count = max(sum(each <= MOST_CHANNEL_DAYS for each in costs), 1)
        return [each.house_id for each in members[:count]]

    return cached(group, ("affordable",), compute)


def _channel_days(member: Member) -> int:
    record = open_run(member.house_id, member.pin).info.summary
    return (record.appliances + 1) * ((record.last_day - record.first_day).days + 1)
