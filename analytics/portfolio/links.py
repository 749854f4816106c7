"""What a house's summary keeps of its findings: its links by type, and the main one."""

from collections.abc import Iterator, Mapping

from ..associations.history import STATUSES
from ..associations.pairs.table import LINKED
from ..associations.presets import Status
from ..associations.routines.mining import mine_routines
from ..associations.routines.table import pairs_left, passing
from ..flexibility.load_history import LoadHistory
from .summary import MainFinding, TypedLink

_ENDED = Status.EXPIRED, Status.METER_STOPPED


def typed_links(history: LoadHistory, types: Mapping[str, str]) -> list[TypedLink]:
    """Return one link for each two types that go together, and each that follows another.

    `types` is by key. Where a house has several such links, the strongest that is not weak is kept.
    """
    found: dict[tuple[str, str, bool], TypedLink] = {}
    for link in sorted(_links(history), key=lambda each: each.is_weak):
        if link.first in types and link.second in types:
            pair = [types[link.first], types[link.second]]
            x, y = pair if link.follows else sorted(pair, key=str.casefold)
            found.setdefault((x, y, link.follows), link._replace(first=x, second=y))
    return list(found.values())


def main_finding(history: LoadHistory) -> MainFinding | None:
    """Return the strongest routine or pair, or None if nothing is linked.

    One that is not weak comes first, and then one that has not ended. Where every pair is weak, a
    follow-on rule comes before them.
    """
    routines = passing(mine_routines(history.pair_counts, history.follow_on_counts), LINKED)
    pairs = pairs_left(history.linked_pairs, routines)
    ranked = [
        (
            (True, each.status not in _ENDED, each.strength),
            MainFinding(list(each.members), each.is_chain, each.ratio, each.kw, False),
        )
        for each in routines
    ]
    statuses = history.pair_counts.status[pairs.x, pairs.y]
    columns = pairs.x, pairs.y, pairs.ratio, pairs.kw, pairs.is_weak, statuses, pairs.strength
    for x, y, ratio, kw, is_weak, status, strength in zip(
        *(each.tolist() for each in columns), strict=True
    ):
        finding = MainFinding([history.keys[x], history.keys[y]], False, ratio, kw, is_weak)
        ranked.append(((not is_weak, STATUSES[status] not in _ENDED, strength), finding))
    best = max(ranked, key=lambda each: each[0])[1] if ranked else None
    if best is None or best.is_weak:
        for link in _follow_on_links(history):
            return MainFinding([link.first, link.second], True, link.ratio, link.kw, False)
    return best


def _links(history: LoadHistory) -> Iterator[TypedLink]:
    """Linked pairs and then follow-on rules, by key, the strongest first."""
    pairs, keys = history.linked_pairs, history.keys
    figures = (each.tolist() for each in (pairs.ratio.round(3), pairs.kw.round(3), pairs.is_weak))
    for x, y, hours, *rest in zip(pairs.x, pairs.y, pairs.linked_hours(), *figures, strict=True):
        yield TypedLink(keys[x], keys[y], False, sum(1 << hour for hour in hours), *rest)
    yield from _follow_on_links(history)


def _follow_on_links(history: LoadHistory) -> Iterator[TypedLink]:
    for rule in history.clear_follow_on_rules:
        x, y = rule["antecedent"], rule["consequent"]
        yield TypedLink(x, y, True, 0, round(rule["lift"], 3), float("nan"), False)
