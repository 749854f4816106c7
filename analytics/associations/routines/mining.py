"""Mining: every routine of a house over some days, each told once. No limit is applied yet."""

from dataclasses import dataclass, replace

import numpy as np

from ...model.arrays import Counts, Floats, Mask
from ...model.clock import HOURS
from ...model.days import load_rows
from ...model.spans import Spans
from ..follow_on.counts import FollowOnCounts, FollowOnScope
from ..history import LoadStates
from ..pairs.counts import PairCounts
from ..pairs.shuffling import StratifiedDays
from .chains import Runs, chains
from .chance import all_of
from .order import USUALLY, hours_of, usual_order
from .parts import expected_by_hour
from .routine import Routine
from .together import Tested, sets_together

SAME_OCCASIONS = 0.5


def mine_routines(pairs: PairCounts, follow_on: FollowOnCounts) -> tuple[Routine, ...]:
    """Return a house's routines, the strongest first. Both counts must be of the same days.

    No two share more than one member, so a pair belongs to at most one.
    """
    scope = follow_on.scope
    days = StratifiedDays.of(scope.house, scope.selected)
    rows, states = load_rows(scope.house), LoadStates.of(scope.house, scope.days, scope.selected)
    record = _Record(scope, days, np.asarray(rows), states)
    sets = [record.together(each) for each in sets_together(days, pairs)]
    in_turn = [record.chain(*each) for each in chains(days, follow_on)]
    # A chain whose members usually meet in one hour is told as their set, which has the order too.
    found = [each for each in in_turn if not any(_covers(other, each) for other in sets)]
    found += [each for each in sets if not any(each.pairs == other.pairs for other in found)]
    kept: list[Routine] = []
    for routine in sorted(found, key=lambda each: (-len(each.members), -each.size)):
        if not any(_repeats(routine, each) for each in kept):
            kept.append(routine)
    return tuple(sorted(kept, key=lambda each: -each.strength))


def _repeats(routine: Routine, kept: Routine) -> bool:
    """Whether it shares two members with a routine, or one member and most of its own hours."""
    shared = len({*routine.members} & {*kept.members})
    if shared != 1:
        return shared > 1
    return bool(np.isin(_hours(routine), _hours(kept)).mean() > SAME_OCCASIONS)


def _hours(routine: Routine) -> Counts:
    rows, hours = np.nonzero(routine.is_active)
    return routine.days[rows] * HOURS + hours


def _covers(together: Routine, chain: Routine) -> bool:
    days = len(together.days_together)
    return chain.pairs <= together.pairs and days >= USUALLY * len(chain.days_together)


@dataclass(frozen=True, eq=False)
class _Record:
    """What a tested set's or chain's figures are counted from."""

    scope: FollowOnScope
    days: StratifiedDays
    rows: Counts  # each load's, in the usage matrix
    states: LoadStates

    def together(self, found: Tested) -> Routine:
        members = list(found.members)
        on, seen = self.days.on[members], all_of(self.days.observed[members])
        likeliest = int(np.argmax([each.expected for each in found.tests]))
        rest = all_of(np.delete(on, likeliest, axis=0))
        expected = expected_by_hour(self.days, on[likeliest], rest, seen)

        is_active = self.scope.house.usage.on[self.rows[members]].all(axis=0)
        is_active &= self.scope.selected[:, None]
        hours, days = np.flatnonzero(is_active), np.flatnonzero(is_active.any(axis=1))
        order, delays = usual_order(self.scope, members, hours)
        tests = tuple(found.tests[at] for at in order)
        found = replace(found, members=tuple(members[at] for at in order), tests=tests)
        return self._routine(found, delays, days, is_active[days], hours, expected, is_chain=False)

    def chain(self, found: Tested, runs: Runs) -> Routine:
        firsts, lasts = (
            hours_of(self.scope, each.ravel()) for each in (runs.starts, runs.ends - 1)
        )
        spans, count = Spans(firsts, lasts + 1), runs.starts.shape[1]
        hours = spans.minutes()
        is_active = np.zeros((count, HOURS), np.bool_)
        is_active[np.repeat(np.arange(len(spans)) % count, spans.lengths), hours % HOURS] = True
        expected = is_active.sum(axis=0) * max(each.expected for each in found.tests) / count
        delays = tuple(np.median(np.diff(runs.starts, axis=0), axis=1).tolist())
        days, hours = firsts[:count] // HOURS, np.unique(hours)
        return self._routine(found, delays, days, is_active, hours, expected, is_chain=True)

    def _routine(
        self,
        found: Tested,
        delays: tuple[float, ...],
        days: Counts,
        is_active: Mask,
        hours: Counts,
        expected: Floats,
        is_chain: bool,
    ) -> Routine:
        house, members = self.scope.house, list(found.members)
        loads, first_day = [house.loads[each] for each in members], house.usage.days.start
        is_observed, held = np.zeros((2, len(house.usage.days)), np.bool_)
        is_observed[self.days.rows], held[days] = all_of(self.days.observed[members]) > 0, True
        observed = np.flatnonzero(is_observed)
        watt_hours = sum(house.usage.energy_wh[row].take(hours) for row in self.rows[members])
        energy_wh = np.bincount(hours % HOURS, np.nan_to_num(watt_hours), HOURS).astype(np.float64)
        if any(each.channel.is_state for each in loads):
            energy_wh[:] = np.nan
        return Routine(
            members=tuple(each.key for each in loads),
            delays=delays,
            is_chain=is_chain,
            tests=found.tests,
            q_value=found.q_value,
            status=self.states.status(members, observed, held[observed]),
            days=days + first_day,
            is_active=is_active,
            observed_days=observed + first_day,
            expected_by_hour=expected,
            energy_wh=energy_wh,
        )
