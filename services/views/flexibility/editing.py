"""What the editors of a plan show, and what an edit in them means."""

from collections import defaultdict
from collections.abc import Mapping

from analytics.flexibility.plan import DEFAULT_FLEXIBILITY
from analytics.flexibility.replay import ApplianceResult, Replay
from analytics.flexibility.ties import Tie
from analytics.model.end_uses import Flexibility, LoadClass
from services.views.flexibility.query import pair_texts
from services.views.flexibility.studies import Study


def fixed_keys(study: Study) -> list[str]:
    """Return the keys of the appliances that the plan does not move."""
    return [key for key, each in study.plan.classes.items() if each.is_fixed]


def editable_keys(study: Study) -> list[str]:
    """Return the keys of the appliances that move or are suggested to, in the house's order."""
    return [
        key
        for key, each in study.plan.classes.items()
        if not each.is_fixed or not study.suggestions[key].suggested.is_fixed
    ]


def edited_class(before: Flexibility, form: Mapping[str, str]) -> Flexibility:
    """Return the class that a form's `kind`, `minutes` and `made_up` give.

    A change of kind brings that kind's usual limits.
    """
    if (kind := LoadClass(form["kind"])) is not before.load_class:
        return DEFAULT_FLEXIBILITY[kind]
    return Flexibility(kind, int(form["minutes"]), int(form["made_up"]))


def tied_bundles(replay: Replay) -> list[tuple[ApplianceResult, dict[str, list[Tie]]]]:
    """Return each part of a replay that has ties, with those ties by the pair's name in a link."""
    bundles: dict[frozenset[str], tuple[ApplianceResult, dict[str, list[Tie]]]] = {}
    for part in sorted(replay.appliances, key=lambda each: each.bundle.key):
        ties: dict[str, list[Tie]] = defaultdict(list)
        for tie in replay.ties:
            if part.bundle.key in tie.pair:
                ties[pair_texts([tie.pair])[0]].append(tie)
        if ties:  # Two appliances that are tied only to each other are one bundle.
            bundles.setdefault(frozenset(ties), (part, ties))
    return list(bundles.values())
