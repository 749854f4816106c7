"""What an import or an append is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from analytics.ingest import Choices
from analytics.model.house import GivenRole, House
from analytics.prepare.conventions import choices_for
from analytics.prepare.editing import Edits, apply_edits
from analytics.prepare.named_roles import by_key
from analytics.progress import Progress
from services.runs import Run, conventions_of, open_run


@dataclass(frozen=True)
class ImportPlan:
    """What to make of some files."""

    name: str = ""  # of a new house; by default, what the files call it
    house_id: str | None = None  # the house to append to
    choices: Choices = field(default_factory=Choices)
    threshold_w: float | None = None  # for every new appliance, instead of an automatic one
    fresh_thresholds: bool = False  # on an append, derive every threshold again
    roles: Mapping[str, GivenRole] = field(default_factory=dict)  # by channel name
    is_reviewed: bool = False  # the choices name all that is left out, even if that is nothing
    force: bool = False  # append it even if it does not seem to belong
    weather_files: int = 0  # how many of the files, at their end, are said to be weather
    end_uses: Mapping[str, str] = field(default_factory=dict)  # by channel name
    tags: tuple[str, ...] = ()  # for every house in the files
    by_source_id: bool = False  # append each house in the files to the one with its source id


def base_of(plan: ImportPlan) -> Run | None:
    """Return the run that an append builds on, or None for new houses."""
    return open_run(plan.house_id) if plan.house_id else None


def choices_of(plan: ImportPlan, base: Run | None) -> Choices:
    """Return how the files are read: as the plan says, and else as the house's earlier ones were.

    Raises InputError if the two conflict.
    """
    if base is None:
        return plan.choices
    return choices_for(base.house, conventions_of(base), plan.choices, plan.is_reviewed)


def with_settings(
    house: House, plan: ImportPlan, names: Mapping[str, str], progress: Progress
) -> House:
    """Return the house with the plan's settings. `names` has the upload's, by key."""
    roles, end_uses = by_key(plan.roles, names), by_key(plan.end_uses, names)
    thresholds = dict.fromkeys(house.usage.keys, plan.threshold_w) if plan.fresh_thresholds else {}
    return apply_edits(house, Edits(thresholds, roles, end_uses=end_uses), progress)
