"""A run's activity, which follow-on rules and flexibility share. It is read once per process."""

from analytics.associations.activations import Activity
from analytics.model.house import House
from services.runs import Run
from services.runtime.cache import remembered


def activity_of(run: Run) -> Activity:
    """When each of a run's appliances was on, and when unknown."""
    return _activity(run.house)


@remembered(most=8)
def _activity(house: House) -> Activity:
    return Activity.of(house)
