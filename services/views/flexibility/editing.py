"""What the editors of a plan show, and what an edit in them means."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from analytics.analyses.flexibility import whole_plan
from analytics.analyses.plan_settings import class_texts
from analytics.analyses.settings import check_keys
from analytics.flexibility.plan import DEFAULT_FLEXIBILITY
from analytics.flexibility.replay import ApplianceResult, Replay
from analytics.flexibility.suggestions import suggest_by_end_use
from analytics.flexibility.ties import Tie
from analytics.model.end_uses import FIXED, Flexibility, LoadClass
from analytics.model.house import Appliance, House
from analytics.prepare.editing import Edits
from services.houses.edits import request_edit
from services.jobs.records import Job
from services.runs import Run
from services.views.flexibility.query import FlexibilityQuery, pair_texts
from services.views.flexibility.studies import Study, with_classes
from services.views.stored import StoredRun


def fixed_keys(study: Study) -> list[str]:
    """Return the keys of the appliances that the plan does not move."""
    return [key for key, each in study.plan.classes.items() if each.is_fixed]


def editable_keys(house: House, study: Study) -> list[str]:
    """Return the keys of the appliances that move, or that one would expect to, in order."""

    def is_expected(load: Appliance) -> bool:
        return bool(load.chosen_flexibility or (load.end_use and load.end_use.flexibility != FIXED))

    classes = study.plan.classes
    return [each.key for each in house.loads if is_expected(each) or not classes[each.key].is_fixed]


def reason(study: Study, key: str) -> str:
    """Return why an appliance has the class that the plan gives it."""
    usual = study.suggestions[key]
    is_edited = study.plan.classes[key] != usual.suggested
    return f"Edited, from {usual.suggested.load_class}." if is_edited else usual.reason


def others_by_reason(house: House, study: Study) -> dict[str, list[str]]:
    """Return the keys that are not among `editable_keys`, by the reason why they are fixed."""
    editable, others = editable_keys(house, study), defaultdict(list)
    for key in (each.key for each in house.loads if each.key not in editable):
        others[reason(study, key)].append(key)
    return others


def tie_fields(house: House, broken: Collection[str]) -> dict[str, list[str]]:
    """Return the link's `untie` and `retie` under which just these pairs' ties are broken."""
    saved = set(pair_texts(house.broken_ties))
    return {"untie": sorted({*broken} - saved), "retie": sorted(saved - {*broken})}


def as_suggested(run: Run) -> dict[str, list[str]]:
    """Return the link's fields that set aside every class and broken tie saved with the house."""
    saved = (each.key for each in run.house.loads if each.chosen_flexibility)
    classes = class_texts({key: _by_end_use(run, key) for key in saved})
    return {"classes": classes} | tie_fields(run.house, ())


def unsaved(run: Run, study: Study) -> Edits:
    """Return the edits that would save a plan's classes and ties with the house."""
    classes = {
        key: None if each == _by_end_use(run, key) else each
        for key, each in study.plan.classes.items()
        if each != study.suggestions[key].suggested
    }
    saved, broken = run.house.broken_ties, study.plan.broken
    untie, retie = (
        tuple(sorted((min(pair), max(pair)) for pair in pairs))
        for pairs in (broken - saved, saved - broken)
    )
    return Edits(classes=classes, untie=untie, retie=retie)


def has_unsaved(run: Run, study: Study) -> bool:
    """Return whether a plan's classes or ties differ from those saved with the house."""
    return unsaved(run, study) != Edits()


def is_suggested(run: Run, study: Study) -> bool:
    """Return whether a plan breaks no tie, and has only the classes that end uses suggest."""
    suggested = {
        each.key: _by_end_use(run, each.key)
        if each.chosen_flexibility
        else study.suggestions[each.key].suggested
        for each in run.house.loads
    }
    return not study.plan.broken and study.plan.classes == suggested


def save_plan(run: Run, study: Study) -> Job:
    """Queue a new run of the house, with this plan's classes and ties."""
    return request_edit(run, unsaved(run, study))


def _by_end_use(run: Run, key: str) -> Flexibility:
    return suggest_by_end_use(StoredRun(run).load_history(), run.house[key]).suggested


def with_class_field(
    run: Run, query: FlexibilityQuery, key: str, field: str, text: str
) -> list[str]:
    """Return the link's classes once an appliance's `kind`, `minutes` or `made_up` is chosen.

    A change of kind brings that kind's usual limits. A limit that its kind lacks is passed over.
    """
    classes = whole_plan(StoredRun(run), query).classes
    check_keys("classes", [key], classes)
    chosen = classes[key]
    if field == "kind" and text != chosen.load_class:
        chosen = DEFAULT_FLEXIBILITY[LoadClass(text)]
    elif field == "minutes" and not chosen.is_fixed:
        chosen = replace(chosen, minutes=int(text))
    elif field == "made_up" and chosen.load_class is LoadClass.INTERRUPTIBLE:
        chosen = replace(chosen, payback_percent=int(text))
    return with_classes(run, query, {key: chosen})


def with_tie(run: Run, query: FlexibilityQuery, pair: str, is_tied: bool) -> dict[str, list[str]]:
    """Return the link's `untie` and `retie` once a pair's tie is switched on or off."""
    broken = set(pair_texts(query.broken_in(run.house)))
    return tie_fields(run.house, broken - {pair} if is_tied else broken | {pair})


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
