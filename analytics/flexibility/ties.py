"""Ties between appliances, and the bundles that they make."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from ..associations.activations import Timing
from ..associations.presets import PRESETS
from ..model.spans import Spans, Times
from .frames import Frames
from .plan import Window
from .record import Record

SHARED_MINUTES = 0.75  # of x's on minutes in the window: sharing a clock hour is not enough
NEEDED = 0.75  # the share of an appliance's activations in which a tie shows, if it needs the other


@dataclass(frozen=True)
class Tie:
    """The rule that ties x to y: x ⇒ y at an hour, or with no hour the follow-on rule x → y."""

    x: str
    y: str
    hour: int | None
    held: int  # days, or activations of `counted`
    cases: int
    counted: str
    needy: tuple[str, ...]  # those of the two that seldom run without the other

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.x, self.y))

    @property
    def confidence(self) -> float:
        return self.held / self.cases

    def binds(self, key: str) -> bool:
        """Whether the other is in this appliance's bundle. A follow-on rule binds both."""
        return key == self.x or (key == self.y and self.hour is None)

    def links(self, x: Spans, y: Spans) -> tuple[Times, Times]:
        """The places of the activations of x and of y in which the tie shows."""
        if self.hour is not None:
            return x.pairs(y)
        leaders, delays = x.latest(y.starts)
        [followers] = (delays <= Timing().within).nonzero()
        return leaders[followers], followers


@dataclass(frozen=True)
class Bundle:
    """An appliance with its direct ties, which are never chained."""

    key: str
    members: tuple[str, ...]  # the others
    fixed: tuple[str, ...]  # those of them that never move: what goes with one of these stays
    needs: tuple[str, ...]  # those fixed ones that it seldom runs without, so that it stays whole


def find_ties(record: Record, window: Window, movable: Collection[str]) -> tuple[Tie, ...]:
    """Those that touch one of these appliances, most confident first."""
    found = [*_follow_on_ties(record, movable), *_same_hour_ties(record, window, movable)]
    return tuple(sorted(found, key=lambda tie: -tie.confidence))


def bundles(movable: Collection[str], ties: Collection[Tie]) -> Mapping[str, Bundle]:
    found = {}
    for key in movable:
        members = sorted({each for tie in ties if tie.binds(key) for each in tie.pair - {key}})
        needed = {each for tie in ties if key in tie.needy for each in tie.pair}
        fixed = tuple(each for each in members if each not in movable)
        found[key] = Bundle(key, tuple(members), fixed, tuple(filter(needed.__contains__, fixed)))
    return found


def _follow_on_ties(record: Record, movable: Collection[str]) -> Iterator[Tie]:
    for rule in record.follow_on_rules.to_dict("records"):
        x, y = rule["antecedent"], rule["consequent"]
        if x not in movable and y not in movable:
            continue
        shares = {x: rule["antecedent_share"], y: rule["consequent_share"]}
        needy = tuple(key for key, share in shares.items() if share >= NEEDED)
        if shares[y] >= shares[x]:
            yield Tie(x, y, None, rule["following"], rule["consequent_activations"], y, needy)
        else:
            yield Tie(x, y, None, rule["followed"], rule["antecedent_activations"], x, needy)


def _same_hour_ties(record: Record, window: Window, movable: Collection[str]) -> Iterator[Tie]:
    hours, activity = window.hours, record.activity
    windows = Frames.of(record, window, PRESETS["default"].days).windows
    rules = record.same_hour_rules
    columns = "antecedent", "consequent", "hour", "days_together", "days_antecedent"
    strongest: dict[tuple[str, str], Tie] = {}
    for x, y, hour, held, cases in zip(*(rules[each].tolist() for each in columns), strict=True):
        if hour in hours and (x in movable or y in movable):
            strongest.setdefault((x, y), Tie(x, y, hour, held, cases, x, (x,)))
    for (x, y), tie in strongest.items():
        on = activity.on[x].shared(windows)
        both, unknown = (
            on.shared(each[y]).lengths.sum() for each in (activity.on, activity.unknown)
        )
        if both and both >= SHARED_MINUTES * (on.lengths.sum() - unknown):
            yield tie
