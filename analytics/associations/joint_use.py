"""Linked pairs and routines as one kind of finding, so that they are ranked and told together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model.arrays import Counts, Floats
from ..model.clock import HOURS
from .factors import slots_text
from .history import STATUSES
from .pairs.table import Pairs
from .presets import Status
from .routines.routine import Routine
from .routines.table import pairs_left

MOSTLY = 2 / 3  # of its hours, which the hours that it is "mostly" in must hold
ALL_DAY = 14  # hours. A longer window says nothing of when


@dataclass(frozen=True, eq=False)
class JointUse:
    """A pair or a routine. Its figures are those of the chosen hours, but for the last four."""

    members: tuple[str, ...]  # keys, in their usual order where there are `delays`
    delays: tuple[float, ...]  # median minutes from each one's start to the next one's, or none
    is_chain: bool  # whether the members run one after another
    is_weak: bool
    times: int  # hours with every member on, or a chain's runs
    expected: float  # of those, by chance
    kw: float  # NaN for on/off data
    strength: float
    by_hour: Counts  # the days together in each clock hour, with 0 in those not chosen
    expected_by_hour: Floats
    q_value: float
    status: Status
    days_together: int
    days_observed: int

    @classmethod
    def of_pairs(cls, pairs: Pairs) -> list[JointUse]:
        """Return one for each of the pairs, in their order."""
        counts, keys = pairs.counts, pairs.counts.hourly.keys
        by_hour, expected = (
            pairs.by_hour(counts.hourly.together),
            pairs.by_hour(counts.hourly.expected),
        )
        is_weak, strength = pairs.is_weak, pairs.strength
        return [
            cls(
                members=(keys[x], keys[y]),
                delays=(),
                is_chain=False,
                is_weak=bool(is_weak[at]),
                times=int(pairs.together[at]),
                expected=float(pairs.expected[at]),
                kw=float(pairs.kw[at]),
                strength=float(strength[at]),
                by_hour=by_hour[:, at],
                expected_by_hour=expected[:, at],
                q_value=float(counts.q_value[x, y]),
                status=STATUSES[counts.status[x, y]],
                days_together=int(counts.days_together[x, y]),
                days_observed=int(counts.days_observed[x, y]),
            )
            for at, (x, y) in enumerate(zip(pairs.x, pairs.y, strict=True))
        ]

    @classmethod
    def of_routine(cls, routine: Routine) -> JointUse:
        """Return a routine at its chosen hours."""
        is_chosen = np.isin(range(HOURS), routine.hours or range(HOURS))
        return cls(
            members=routine.members,
            delays=routine.delays,
            is_chain=routine.is_chain,
            is_weak=False,
            times=routine.times,
            expected=routine.times_expected,
            kw=routine.kw,
            strength=routine.strength,
            by_hour=routine.by_hour,
            expected_by_hour=routine.expected_by_hour * is_chosen,
            q_value=routine.q_value,
            status=routine.status,
            days_together=len(routine.at(()).days_together),
            days_observed=routine.days_observed,
        )

    @property
    def is_routine(self) -> bool:
        """Whether it has three members or more."""
        return len(self.members) > 2

    @property
    def ratio(self) -> float:
        """The times over those expected. NaN where none is expected."""
        return self.times / (self.expected or np.nan)

    @property
    def main_hours(self) -> tuple[int, ...]:
        """The shortest run of clock hours with two thirds of its hours. It may pass midnight."""
        sums = np.concatenate([[0], np.tile(self.by_hour, 2).cumsum()])
        lengths, starts = np.arange(1, HOURS + 1)[:, None], np.arange(HOURS)
        held = sums[starts + lengths] - sums[starts]
        row = int(np.argmax(held.max(axis=1) >= MOSTLY * self.by_hour.sum()))
        return tuple(((held[row].argmax() + np.arange(row + 1)) % HOURS).tolist())

    def joiners(self) -> list[str]:
        """Return the words that go between the members' names, and then "" for after the last."""
        if self.is_chain:
            return [", then "] * (len(self.members) - 1) + [""]
        return [", "] * (len(self.members) - 2) + [" and ", ""]

    def claim(self) -> tuple[str, str, str]:
        """Return the rest of a clause that begins with the names, with its ratio set apart."""
        if not self.times:
            return " were ", "never on together", ""
        verb = " run in turn " if self.is_chain else " are on together "
        digits = 0 if self.ratio >= 10 else 1 if self.ratio >= 1.5 else 2
        return verb, f"{self.ratio:,.{digits}f} times", " as often as by chance"

    def counts(self) -> str:
        """Return what the ratio is of, as in "72 hours against 29"."""
        unit = ("run" if self.is_chain else "hour") + "s" * (self.times != 1)
        return f"{self.times:,} {unit} against {self.expected:,.{int(self.expected < 10)}f}"

    def when(self) -> str:
        """Return its main hours, as in "mostly 9–15 h"."""
        hours = self.main_hours
        return "at any hour" if len(hours) > ALL_DAY else f"mostly {slots_text('hour', hours)}"

    def details(self) -> str:
        """Return what follows the `claim` in a whole sentence."""
        return f": {self.counts()}, {self.when()}." if self.times else "."

    def order(self, names: Sequence[str]) -> str:
        """Return the usual order and delays in words, or "". `names` are the members'."""
        steps = [
            f"{name} {_duration(delay)} later"
            for name, delay in zip(names[1:], self.delays, strict=False)
        ]
        return f"{names[0]} first, {', '.join(steps)}" if steps else ""

    def sentence(self, names: Sequence[str]) -> str:
        """Return it in plain text, with its kW. `names` are the members'."""
        subject = "".join(map("".join, zip(names, self.joiners(), strict=True)))
        power = "" if np.isnan(self.kw) else f" They draw {self.kw:,.2f} kW."
        return subject + "".join(self.claim()) + self.details() + power


def _duration(minutes: float) -> str:
    return f"{minutes:.0f} min" if minutes < 120 else f"{minutes / 60:.2g} h"


@dataclass(frozen=True, eq=False)
class Linked:
    """The pairs and the routines that pass some limits, each strongest first."""

    pairs: Pairs  # with those that a routine stands for
    routines: Sequence[Routine]

    @property
    def strong_pairs(self) -> Pairs:
        """The pairs that are not weak, and that no routine stands for."""
        left = pairs_left(self.pairs, self.routines)
        return left.only(~left.is_weak)

    @property
    def weak_pairs(self) -> Pairs:
        """The weak links that no routine stands for."""
        left = pairs_left(self.pairs, self.routines)
        return left.only(left.is_weak)

    def leading(self, most: int) -> list[JointUse]:
        """Return the `most` strongest, each told once. Weak links are not among them."""
        found = [*map(JointUse.of_routine, self.routines[:most]), *_first(self.strong_pairs, most)]
        return sorted(found, key=lambda each: -each.strength)[:most]

    def weak(self, most: int) -> list[JointUse]:
        """Return the first `most` of the weak links."""
        return _first(self.weak_pairs, most)


def _first(pairs: Pairs, most: int) -> list[JointUse]:
    return JointUse.of_pairs(pairs.only(np.arange(len(pairs.x))[:most]))
