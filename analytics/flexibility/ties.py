"""Ties: the rules that make appliances move together, and the bundles that they form."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from ..associations.activations import Timing
from ..associations.presets import PRESETS
from ..model.spans import Spans, Times
from .load_history import LoadHistory
from .plan import EventWindow
from .replay_days import ReplayDays

OVERLAP_SHARE = 0.75  # of x's on minutes in the window: sharing a clock hour is not enough
DEPENDENT_SHARE = 0.75  # an appliance needs another if their tie holds for this share of its uses


@dataclass(frozen=True)
class Tie:
    """A rule that ties appliance x to y: x ⇒ y at a clock hour, or else the follow-on x → y."""

    x: str
    y: str
    hour: int | None  # None for a follow-on rule
    held: int  # in how many of the cases the rule held
    cases: int  # the days on which `counted` was on, or its activations for a follow-on rule
    counted: str  # x or y
    dependent: tuple[str, ...]  # those of the two that seldom run without the other

    @property
    def pair(self) -> frozenset[str]:
        """The two keys, in no order."""
        return frozenset((self.x, self.y))

    @property
    def confidence(self) -> float:
        """The share of the cases in which the rule held."""
        return self.held / self.cases

    def binds(self, key: str) -> bool:
        """Return whether the tie is in this appliance's bundle: x's, or either's if follow-on."""
        return key == self.x or (key == self.y and self.hour is None)

    def links(self, x: Spans, y: Spans) -> tuple[Times, Times]:
        """Pair up the activations of x and y that go together, and return the indices of each."""
        if self.hour is not None:
            return x.pairs(y)
        leaders, delays = x.latest(y.starts)
        [followers] = (delays <= Timing().within).nonzero()
        return leaders[followers], followers


@dataclass(frozen=True)
class Bundle:
    """A flexible appliance and those tied directly to it, by key. Ties are never chained."""

    key: str
    members: tuple[str, ...]  # the others
    fixed: tuple[str, ...]  # the fixed members: an activation that goes with one of them stays
    needs: tuple[str, ...]  # the fixed members that it seldom runs without: then all of it stays


def find_ties(
    history: LoadHistory, window: EventWindow, flexible: Collection[str]
) -> tuple[Tie, ...]:
    """Return the ties that involve one of the `flexible` keys, most confident first."""
    found = [*_follow_on_ties(history, flexible), *_same_hour_ties(history, window, flexible)]
    return tuple(sorted(found, key=lambda tie: -tie.confidence))


def find_bundles(flexible: Collection[str], ties: Collection[Tie]) -> Mapping[str, Bundle]:
    """Return the bundle of each of the `flexible` keys. Every other appliance counts as fixed."""
    found = {}
    for key in flexible:
        members = sorted({each for tie in ties if tie.binds(key) for each in tie.pair - {key}})
        needed = {each for tie in ties if key in tie.dependent for each in tie.pair}
        fixed = tuple(each for each in members if each not in flexible)
        found[key] = Bundle(key, tuple(members), fixed, tuple(filter(needed.__contains__, fixed)))
    return found


def _follow_on_ties(history: LoadHistory, flexible: Collection[str]) -> Iterator[Tie]:
    for rule in history.clear_follow_on_rules:
        x, y = rule["antecedent"], rule["consequent"]
        if x not in flexible and y not in flexible:
            continue
        shares = {x: rule["antecedent_share"], y: rule["consequent_share"]}
        dependent = tuple(key for key, share in shares.items() if share >= DEPENDENT_SHARE)
        if shares[y] >= shares[x]:
            yield Tie(x, y, None, rule["following"], rule["consequent_activations"], y, dependent)
        else:
            yield Tie(x, y, None, rule["followed"], rule["antecedent_activations"], x, dependent)


def _same_hour_ties(
    history: LoadHistory, window: EventWindow, flexible: Collection[str]
) -> Iterator[Tie]:
    keys = history.keys
    # A TV that is on most evenings is on with the dishwasher too, and is no reason to run it then.
    pairs = history.linked_pairs.only(~history.linked_pairs.is_weak)
    linked = {frozenset((keys[x], keys[y])) for x, y in zip(pairs.x, pairs.y, strict=True)}
    if all(pair.isdisjoint(flexible) for pair in linked):
        return
    hours, activity, rules = window.hours, history.activity, history.same_hour_rules
    windows = ReplayDays.of(history, window, PRESETS["default"].days).windows
    columns = "antecedent", "consequent", "hour", "days_together", "days_antecedent"
    strongest: dict[tuple[str, str], Tie] = {}
    for x, y, hour, held, cases in zip(*(rules[each].tolist() for each in columns), strict=True):
        if hour in hours and (x in flexible or y in flexible) and {x, y} in linked:
            strongest.setdefault((x, y), Tie(x, y, hour, held, cases, x, (x,)))
    for (x, y), tie in strongest.items():
        on = activity.on[x].shared(windows)
        both = on.shared(activity.on[y]).lengths.sum()
        unknown = on.shared(activity.unknown[y]).lengths.sum()
        if both and both >= OVERLAP_SHARE * (on.lengths.sum() - unknown):
            yield tie
