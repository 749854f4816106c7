"""The rules that pass a query: in sentences, in tables, and laid out for each chart."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.analyses.rules import rule_counts
from analytics.associations import findings, folding
from analytics.associations.factors import Factor
from analytics.associations.findings import Finding
from analytics.associations.folding import PairMap, RulesByPair
from analytics.associations.network import Node, network_order, ring
from analytics.associations.presets import PRESETS, Status
from analytics.associations.rules import RuleCounts, Rules, too_short
from analytics.model.days import DaySelection
from services.runs import Run
from services.runtime.cache import cached
from services.views.rules.query import RulesQuery
from services.views.stored import StoredRun

CANDIDATES = 5


@dataclass(frozen=True)
class Candidate:
    """A rule that comes close to passing the limits."""

    finding: Finding
    reason: str  # the limits that it fails
    is_proven: bool  # by the default limits, so that only stricter ones keep it out


@dataclass(frozen=True)
class Doubts:
    """What plain measures say against rules that pass on the paper's measures."""

    unreliable: int  # with a confidence under the default limit
    chance: int  # with a q-value over the default limit
    worst: Finding | None  # the unreliable rule that utility confidence overstates most
    worst_score: float  # its utility confidence


@dataclass(frozen=True)
class Answer:
    """What the Rules page opens with: how many rules pass, and the leading ones."""

    rules: int
    pairs: int  # unordered
    statuses: dict[Status, int]
    findings: tuple[Finding, ...]
    candidates: tuple[Candidate, ...]  # only where no rule passes
    doubts: Doubts


def counts_over(run: Run, days: DaySelection, factor: Factor) -> RuleCounts:
    """Return every pair's counts over some days."""
    return rule_counts(StoredRun(run), days, factor)


def counts(run: Run, query: RulesQuery) -> RuleCounts:
    """Return every pair's counts over the query's days, once the query is checked.

    A guest's hold only the shared rules, so nothing that is made from them can show another.
    """
    query.check(run)
    if (shared := RulesQuery.shared_tab("same-hour")) is None:
        return counts_over(run, query.selection, query.by)
    mined = counts_over(run, shared.selection, shared.by)
    rules = Rules.passing(mined, shared.limits)
    together = mined.together * np.eye(len(mined.keys), dtype=np.bool_)  # each one's own days on
    together[rules.at, rules.x, rules.y] = rules.take(mined.together)
    return replace(mined, together=together)


def why_none(run: Run) -> str | None:
    """Return why no filter at all could give this run a rule, if that is so."""
    # The paper's view needs the fewest days, but the message gives the usual need, as elsewhere.
    return too_short(run.house, PRESETS["paper"].limits) and too_short(run.house)


def why_too_short(run: Run, query: RulesQuery) -> str | None:
    """Return a sentence if the record has too few days for the query's limits, or else None."""
    return too_short(run.house, query.limits)


def answer(run: Run, query: RulesQuery, most: int = 5) -> Answer:
    """Return the summary of the rules that pass, with at most `most` findings."""
    mined, limits = counts(run, query), query.limits
    rules = Rules.passing(mined, limits)
    pairs = np.minimum(rules.x, rules.y) * len(mined.keys) + np.maximum(rules.x, rules.y)
    statuses = np.bincount(rules.take(mined.status), minlength=len(Status))
    return Answer(
        rules=len(pairs),
        pairs=int(np.count_nonzero(np.bincount(pairs))),
        statuses=dict(zip(Status, statuses.tolist(), strict=True)),
        findings=findings.main_findings(mined, limits, most),
        candidates=() if len(pairs) else _candidates(mined, query),
        doubts=_doubts(rules),
    )


def rule_table(run: Run, query: RulesQuery, most: int | None = None) -> tuple[pd.DataFrame, int]:
    """Return the strongest rules by key, at most `most`, and how many pass in all."""
    rules = Rules.passing(counts(run, query), query.limits).strongest_first()
    return rules.only(np.arange(len(rules.at))[:most]).table(), len(rules.at)


def folded_table(run: Run, query: RulesQuery) -> pd.DataFrame:
    """Return the rules that pass, with one row for each pair."""
    return folding.folded_table(counts(run, query), query.limits)


def candidate_table(run: Run, query: RulesQuery) -> pd.DataFrame:
    """Return the rules that come closest to passing, with the reason that each fails."""
    return findings.candidates(counts(run, query), query.limits)


def pair_table(run: Run, query: RulesQuery) -> pd.DataFrame:
    """Return each ordered pair's strongest rule, strongest first, and how many `rules` it has."""
    folds = RulesByPair.of(Rules.passing(counts(run, query), query.limits))
    return folds.best.table().assign(rules=folds.reduce(np.add, np.ones_like(folds.rules.at)))


def pair_map(run: Run, query: RulesQuery, most: int) -> PairMap:
    """Return the leading `most` pairs' rules over the whole day, whichever hours are picked."""
    return folding.pair_map(counts(run, query), replace(query.limits, slots=()), query.colour, most)


def rules_by_slot(run: Run, query: RulesQuery) -> list[int]:
    """Return how many rules pass in each hour, or other slot, whichever are picked."""
    rules = _all_day(run, query)
    return np.bincount(rules.at, minlength=len(rules.counts.slots)).tolist()


def linked_appliances(run: Run, query: RulesQuery) -> list[str]:
    """Return the keys with a rule at any hour, in an order that stepping hours leaves alone."""
    rules = _all_day(run, query)
    linked = {rules.counts.keys[each] for each in np.union1d(rules.x, rules.y)}
    order = cached(run, ("network",), lambda: network_order(run.house))
    return [key for key in order if key in linked]


def nodes(run: Run, query: RulesQuery) -> tuple[Node, ...]:
    """Return the places of those appliances on the network's ring."""
    return ring(linked_appliances(run, query))


def is_proven(rule: pd.Series[float]) -> bool:
    """Return whether a row of the rule table passes the default limits."""
    return not findings.why_not(rule, PRESETS["default"].limits)


def _all_day(run: Run, query: RulesQuery) -> Rules:
    return Rules.passing(counts(run, query), replace(query.limits, slots=()))


def _candidates(mined: RuleCounts, query: RulesQuery) -> tuple[Candidate, ...]:
    rows = findings.candidates(mined, query.limits, CANDIDATES)
    return tuple(
        Candidate(
            Finding.of(Rules.named(mined, row["antecedent"], row["consequent"], row[query.by])),
            row["reason"],
            is_proven(row),
        )
        for _, row in rows.iterrows()
    )


def _doubts(rules: Rules) -> Doubts:
    usual = PRESETS["default"].limits
    confidence, score = rules.column("confidence"), rules.column("utility_confidence")
    unreliable = confidence < usual.min_confidence
    chance = int((rules.column("q_value") > usual.max_q).sum())
    if not (overstated := np.where(unreliable, score - confidence, 0)).max(initial=0) > 0:
        return Doubts(int(unreliable.sum()), chance, None, 0)
    at = np.array([overstated.argmax()])
    return Doubts(int(unreliable.sum()), chance, Finding.of(rules.only(at)), score[at].item())
