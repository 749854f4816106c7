"""A run's activity, which follow-on rules and flexibility share. It is read once per process."""

from analytics.associations.activations import Activity
from analytics.model.house import House
from services.runs import Run
from services.runtime.memory import remembered


def activity_of(run: Run) -> Activity:
    return _activity(run.house)


@remembered(most=8)
def _activity(house: House) -> Activity:
    return Activity.of(house)
