"""Which thresholds a run has, and the runs with the paper's or with automatic ones."""

from dataclasses import dataclass

from analytics.associations.presets import PRESETS
from analytics.prepare import Edits
from services.jobs.records import Job
from services.revisions import request_edit
from services.runs import Run, open_run

PAPER_WATTS = PRESETS["paper"].threshold_w


@dataclass(frozen=True)
class InForce:
    lowest_w: float
    highest_w: float

    @property
    def is_papers(self) -> bool:
        return self.lowest_w == self.highest_w == PAPER_WATTS


def in_force(run: Run) -> InForce | None:
    """None where the data says on or off by itself."""
    watts = _thresholds(run).values()
    return InForce(min(watts), max(watts)) if watts else None


def request_other(run: Run) -> Job:
    """A run at the paper's threshold or, from such a run, one at automatic thresholds."""
    now = in_force(run)
    watts = None if now and now.is_papers else PAPER_WATTS
    latest = open_run(run.house_id)  # which the edit is made to, and may have more appliances
    return request_edit(run, Edits(thresholds=dict.fromkeys(_thresholds(latest), watts)))


def _thresholds(run: Run) -> dict[str, float]:
    return {each.key: each.threshold_w for each in run.house.powered}
