"""How a house's files were read, as the analyst sees it before correcting that."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from analytics.model import clock
from analytics.prepare.conventions import wall_zones as wall_zones
from services.runs import Run


@dataclass(frozen=True)
class ReadAlike:
    """Channels whose readings were taken in one unit and zone."""

    names: tuple[str, ...]
    unit: str
    wall_zone: str | None  # None where the times carried their own
    first_day: date
    last_day: date


def read_alike(run: Run) -> list[ReadAlike]:
    """Return each way in which some of the run's readings were taken, earliest first."""
    groups = defaultdict(list)
    for each in run.house.appliances:
        origins = each.channel.origins
        for origin in origins:
            # A channel that was read in several ways needs its own days for each.
            days = origin[:2] if len(origins) > 1 else None
            groups[origin.unit, origin.wall_zone, days].append((run.names[each.key], origin))
    found = []
    for (unit, wall_zone, _), members in groups.items():
        names, spans = zip(*members, strict=True)
        ends = min(each.start for each in spans), max(each.end for each in spans) - 1
        first, last = (clock.to_local(at, wall_zone or run.house.timezone).date() for at in ends)
        found.append(ReadAlike(names, unit, wall_zone, first, last))
    return sorted(found, key=lambda each: each.first_day)
