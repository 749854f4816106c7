"""Makes a load part of another where the data clearly shows it, so that it counts once."""

from collections.abc import Mapping
from dataclasses import replace

from ..model.house import Appliance, House
from .containment import clear_containers


def parts_end(house: House) -> int:
    """Return the minute before which the readings decide the house's parts."""
    return max((each.settled_end for each in house.loads_with_power), default=0)


def with_parents(house: House, part_of: Mapping[str, str | None]) -> House:
    """Return the house with the analyst's word, by key, on which channel includes each, if any."""
    appliances = (
        replace(each, part_of=part_of[each.key], part_is_set=True, part_is_detected=False)
        if each.key in part_of
        else each
        for each in house.appliances
    )
    return replace(house, appliances=tuple(appliances))


def without_detected_parts(house: House) -> House:
    """Return the house with only the parts that its source or the analyst gave."""
    if not any(each.part_is_detected for each in house.appliances):
        return house
    appliances = (
        replace(each, part_of=_source_parent(house, each), part_is_detected=False)
        if each.part_is_detected
        else each
        for each in house.appliances
    )
    return replace(house, appliances=tuple(appliances))


def with_detected_parts(house: House) -> House:
    """Return the house with its parts detected afresh, where nobody has said what they are."""
    house = without_detected_parts(house)
    for key, containers in sorted(clear_containers(house, parts_end(house)).items()):
        outer = [each for each in containers if key not in house.containers(each)]
        if outer and is_undecided(house, house[key]):
            part = replace(house[key], part_of=outer[0], part_is_detected=True)
            appliances = (part if each.key == key else each for each in house.appliances)
            house = replace(house, appliances=tuple(appliances))
    return house


def is_undecided(house: House, appliance: Appliance) -> bool:
    """Return whether it has no container, and neither the analyst nor its source has spoken."""
    return not (appliance.part_of or appliance.part_is_set or _source_parent(house, appliance))


def _source_parent(house: House, appliance: Appliance) -> str | None:
    return next((a.key for a in house.appliances if a.name == appliance.channel.part_of), None)
