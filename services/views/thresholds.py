"""Which thresholds a run has, and the runs with the paper's or with the house's own."""

from dataclasses import dataclass

from analytics.associations.presets import PRESETS
from analytics.prepare.editing import Edits
from services.houses.edits import request_edit
from services.jobs.records import Job
from services.runs import Run, open_run, runs_of

PAPER_WATTS = PRESETS["paper"].threshold_w


@dataclass(frozen=True)
class InForce:
    """The range of a run's thresholds."""

    lowest_w: float
    highest_w: float

    @property
    def is_papers(self) -> bool:
        """Whether all are the associations paper's."""
        return self.lowest_w == self.highest_w == PAPER_WATTS


def in_force(run: Run) -> InForce | None:
    """Return the range of a run's thresholds, or None if its data is all on and off."""
    watts = _thresholds(run).values()
    return InForce(min(watts), max(watts)) if watts else None


def request_other(run: Run) -> Job:
    """Queue a run at the paper's threshold or, from such a run, at the house's own thresholds."""
    # The edit is made to the latest run, which may have more appliances.
    keys = _thresholds(open_run(run.house_id))
    wanted = _own(run) if _is_papers(run) else dict.fromkeys(keys, PAPER_WATTS)
    return request_edit(run, Edits(thresholds={key: wanted.get(key) for key in keys}))


def _is_papers(run: Run) -> bool:
    return (now := in_force(run)) is not None and now.is_papers


def _own(run: Run) -> dict[str, float]:
    """The thresholds that an analyst had set before the paper's. The rest were automatic."""
    earlier = (each for each in runs_of(run) if each.number < run.info.number)
    runs = (open_run(run.house_id, each.id) for each in earlier)
    loads = next((each.house.loads_with_power for each in runs if not _is_papers(each)), ())
    return {each.key: each.threshold_w for each in loads if each.threshold_is_set}


def _thresholds(run: Run) -> dict[str, float]:
    return {each.key: each.threshold_w for each in run.house.loads_with_power}
