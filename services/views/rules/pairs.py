"""The linked pairs and routines that pass a query, and what one of them rests on."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.analyses import routines
from analytics.analyses.pairs import pair_counts
from analytics.associations.follow_on.rules import clear_rules
from analytics.associations.joint_use import JointUse, Linked
from analytics.associations.pairs.evidence import JointEvidence, joint_evidence, kw_range
from analytics.associations.pairs.table import LINKED, PairLimits, Pairs
from analytics.associations.routines.evidence import routine_evidence
from analytics.associations.routines.routine import Routine
from analytics.associations.routines.table import routine_table
from analytics.associations.rules import Rules
from analytics.model.days import DaySelection
from services.runs import Run
from services.runtime.actor import as_admin
from services.views.rules import follow_on
from services.views.rules.evidence import DayTraces, traces_on
from services.views.rules.found import counts_over
from services.views.rules.periods import evidence_days
from services.views.rules.query import DAY_FIELDS, RulesQuery
from services.views.stored import StoredRun

_CHOICES = DAY_FIELDS | {"hour", "involving", "among", "background", "parts"}


@dataclass(frozen=True, eq=False)
class Figures:
    """Totals over the selected days, which tell nothing of any one day."""

    chosen: JointUse  # at the chosen hours
    all_day: JointUse  # or, for a guest, in all the shared hours
    kw_range: tuple[float, float] | None
    linked_hours: tuple[int, ...]  # of a pair: those in which the link is clear in that hour alone
    tests: pd.DataFrame | None  # of a routine: each member against the rest

    @property
    def is_linked(self) -> bool:
        """Whether it is beyond chance, by the default limit."""
        return self.chosen.q_value <= LINKED.max_q


def linked(run: Run, query: RulesQuery, limits: PairLimits | None = None) -> Linked:
    """Return what passes the query's limits, or those given. A guest gets only what was shared."""
    query.check(run)
    limits = limits or query.link_limits
    if (shared := RulesQuery.shared_tab("pairs")) is None:
        return _passing(run, query.selection, limits)
    limits = replace(limits, hours=limits.hours or shared.clock_hours)
    asked, given = (_passing(run, shared.selection, each) for each in (limits, shared.link_limits))
    is_given = np.zeros(given.pairs.counts.q_value.shape, np.bool_)
    is_given[given.pairs.x, given.pairs.y] = True
    given_members = {each.members for each in given.routines}
    return Linked(
        asked.pairs.only(is_given[asked.pairs.x, asked.pairs.y]),
        [each for each in asked.routines if each.members in given_members],
    )


def all_day(run: Run, query: RulesQuery) -> Linked:
    """Return what passes over the whole day, whichever hours are picked."""
    return linked(run, query, replace(query.link_limits, hours=()))


def routines_table(run: Run, query: RulesQuery) -> pd.DataFrame:
    """Return the analysis's frame of routines, with an `id` that lists each one's keys."""
    found = linked(run, query).routines
    ids = pd.array([",".join(each.members) for each in found], dtype="str")
    return routine_table(found, run.names).assign(id=ids)


def may_hide_links(query: RulesQuery) -> bool:
    """Return whether a filter is set under which an empty list is no sign of independence."""
    return not query.values().keys().isdisjoint({"ratio", "kw", "pair_q", "status", "when", "then"})


def tying_rules(run: Run, query: RulesQuery) -> tuple[int, int]:
    """Return how many follow-on rules, and hourly rules, tie the chosen appliances all the same.

    These include every rule that Flexibility could make a tie of. A weak link's rules tie nothing.
    """
    usual = RulesQuery.parse(query.model_dump(include={*_CHOICES}))
    mined = pair_counts(StoredRun(run), usual.selection)
    hourly = Rules.passing(mined.hourly, usual.limits)
    is_weak = Pairs.of(mined, hourly.x, hourly.y).is_weak
    is_weak &= mined.q_value[hourly.x, hourly.y] <= LINKED.max_q
    return len(clear_rules(run.house, follow_on.table(run, usual))), int((~is_weak).sum())


def figures(run: Run, query: RulesQuery) -> Figures | None:
    """Return the totals of the open pair, linked or not, or of the open routine if there is one."""
    query.check(run)
    hours, shared = query.clock_hours, RulesQuery.granted()
    whole = shared.clock_hours if shared else ()
    days = evidence_days(run, query)
    spread = kw_range(run.house, days, query.members, hours)
    if len(query.members) == 2:
        mined = pair_counts(StoredRun(run), days)
        a, b = (np.array([mined.hourly.keys.index(key)]) for key in query.members)
        chosen, day = (Pairs.of(mined, a, b, each) for each in (hours, whole))
        uses = *JointUse.of_pairs(chosen), *JointUse.of_pairs(day)
        return Figures(uses[0], uses[1], spread, day.linked_hours()[0], None)
    if (routine := _routine(run, days, query.members)) is None:
        return None
    return Figures(
        chosen=JointUse.of_routine(routine.at(hours)),
        all_day=JointUse.of_routine(routine.at(whole)),
        kw_range=None if routine.is_chain else spread,
        linked_hours=(),
        tests=None if whole else routine_evidence(routine).members,  # They are of all hours.
    )


def hourly_rules(run: Run, query: RulesQuery) -> pd.DataFrame:
    """Return the hourly rules between the open members, at any hour, strongest first."""
    query.check(run)
    mined = counts_over(run, evidence_days(run, query), query.by)
    limits = replace(query.limits, among=query.members, slots=(), background=True, part_of=True)
    limits = replace(limits, involving=(), antecedents=(), consequents=(), statuses=())
    return Rules.passing(mined, limits).strongest_first().table()


def day_by_day(run: Run, query: RulesQuery) -> JointEvidence:
    """Return what became of the open pair or routine on each day of the record."""
    query.check(run)
    days = evidence_days(run, query)
    routine = _routine(run, days, query.members) if len(query.members) > 2 else None
    held_on = routine.days_together if routine else None
    return joint_evidence(run.house, days, query.members, held_on)


def traces(run: Run, query: RulesQuery) -> DayTraces:
    """Return the members' watts through one day. See `traces_on`."""
    return traces_on(run, query, query.members, day_by_day(run, query).calendar)


def _passing(run: Run, days: DaySelection, limits: PairLimits) -> Linked:
    with as_admin():  # A guest may not read minutes, but is shown only totals of them.
        return routines.linked(StoredRun(run), days, limits)


def _routine(run: Run, days: DaySelection, members: Collection[str]) -> Routine | None:
    with as_admin():  # as in `_passing`
        found = routines.all_routines(StoredRun(run), days)
    return next((each for each in found if {*each.members} == {*members}), None)
