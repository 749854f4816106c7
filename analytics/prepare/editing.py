"""An analyst's changes to a house's settings: those of its appliances, and its time zone."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..errors import InputError
from ..model import clock
from ..model.channels import Kind
from ..model.end_uses import Flexibility, end_use_name
from ..model.house import Appliance, GivenRole, House, Role
from ..model.usage import Usage
from ..progress import Progress, silent
from .parts import with_detected_parts, with_parents, without_detected_parts
from .rebuilding import rebuild_outages, rebuild_usage, whole_record, with_flat
from .roles import initial_role


@dataclass(frozen=True)
class Edits:
    """An analyst's changes, by appliance key. None asks for the automatic value, or no parent."""

    thresholds: Mapping[str, float | None] = field(default_factory=dict)
    roles: Mapping[str, GivenRole | None] = field(default_factory=dict)
    part_of: Mapping[str, str | None] = field(default_factory=dict)
    timezone: str | None = None  # whose hours are shown; None keeps the house's
    names: Mapping[str, str] = field(default_factory=dict)
    end_uses: Mapping[str, str | None] = field(default_factory=dict)
    classes: Mapping[str, Flexibility | None] = field(default_factory=dict)
    untie: tuple[tuple[str, str], ...] = ()  # pairs whose ties are broken
    retie: tuple[tuple[str, str], ...] = ()  # pairs whose ties hold again


def apply_edits(house: House, edits: Edits, progress: Progress = silent) -> House:
    """Return the house with the edits made, and all that depends on them computed again.

    If no state changes, it has the very same usage matrix, and what was trained on that stands.
    """
    changed, whole = check_edits(house, edits), whole_record(house)
    if not (edits.thresholds or edits.roles or edits.part_of or edits.timezone):
        if not (edits.names or edits.end_uses):
            return changed
        # A heater may rightly go flat, where a fridge may not.
        judged = rebuild_usage(changed, {}, progress)
        if judged.readings.failed != changed.readings.failed:
            return judged
        return with_flat(changed, {each.key: each.flat for each in judged.appliances})
    stale = {key for key in edits.thresholds if house[key].channel.has_power}
    # Mains decide what is an outage and what is off at the wall, for every appliance.
    if changed.readings.mains != house.readings.mains:
        stale, changed = set(house.usage.keys), rebuild_outages(changed, whole)
    if changed.timezone != house.timezone:
        stale = set(house.usage.keys)
        changed = replace(changed, usage=Usage.joined(house.usage.keys, range(0), []))
    changed = rebuild_usage(changed, dict.fromkeys(stale, whole), progress)
    return with_detected_parts(changed) if edits.part_of else changed


def check_edits(house: House, edits: Edits) -> House:
    """Return the house with the new settings but nothing computed again, or raise InputError."""
    named = {*edits.thresholds, *edits.roles, *edits.part_of, *filter(None, edits.part_of.values())}
    named.update(edits.names, edits.end_uses, edits.classes, *edits.untie, *edits.retie)
    if unknown := named - set(house.usage.keys):
        raise InputError(f"This house has no appliance '{min(unknown)}'.")
    for key, watts in edits.thresholds.items():
        if watts is not None and not 0 <= watts < math.inf:
            raise InputError(f"The threshold of '{house[key].name}' must be 0 W or more.")
    for key, role in edits.roles.items():
        if role is not None and house[key].kind is Kind.TEMPERATURE:
            raise InputError(f"'{house[key].name}' is a temperature, so it cannot be given a role.")
        if role is Kind.TEMPERATURE:
            raise InputError(f"'{house[key].name}' was read as electricity, not as a temperature.")
    changed = replace(house, appliances=tuple(_edit(each, edits) for each in house.appliances))
    changed = with_parents(changed, edits.part_of)
    if edits.timezone:
        changed = replace(changed, timezone=clock.find_zone(edits.timezone))
    given = without_detected_parts(changed)  # A detected part gives way to the analyst's.
    for each in given.appliances:
        if each.key in given.containers(each.key):
            raise InputError(f"'{each.name}' cannot be part of itself, directly or through others.")
    return changed


def _edit(appliance: Appliance, edits: Edits) -> Appliance:
    key, channel = appliance.key, appliance.channel
    if key in edits.thresholds and channel.has_power:
        watts = edits.thresholds[key]
        appliance = replace(appliance, threshold_is_set=watts is not None)
        if watts is not None:
            appliance = replace(appliance, threshold_w=watts)
    if key in edits.roles:
        role = edits.roles[key]
        kind = role if isinstance(role, Kind) else None
        is_set = isinstance(role, Role)
        role = role if isinstance(role, Role) else initial_role(kind or channel.kind)
        appliance = replace(appliance, role=role, role_is_set=is_set, chosen_kind=kind)
    if key in edits.end_uses:
        text = edits.end_uses[key]
        appliance = replace(appliance, chosen_end_use=None if text is None else end_use_name(text))
    untied = {*appliance.untied, *_paired(key, edits.untie)} - _paired(key, edits.retie)
    return replace(
        appliance,
        given_name=edits.names.get(key, appliance.given_name),
        chosen_flexibility=edits.classes.get(key, appliance.chosen_flexibility),
        untied=tuple(sorted(untied)),
    )


def _paired(key: str, pairs: Iterable[tuple[str, str]]) -> set[str]:
    return {other for pair in pairs if key in pair for other in pair} - {key}
