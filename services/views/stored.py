"""A stored run as the subject of analyses."""

from collections.abc import Callable
from dataclasses import replace
from threading import Lock

import numpy as np

from analytics.analyses import ANALYSES
from analytics.analyses.analysis import Need as Need
from analytics.analyses.subject import Subject
from analytics.associations.activations import Activity, Timing
from analytics.associations.follow_on.counts import FollowOnCounts, mine_follow_on
from analytics.associations.groundwork import NO_GROUNDWORK, Groundwork
from analytics.flexibility.load_history import LoadHistory
from analytics.model.days import DaySelection
from analytics.model.events import Event
from analytics.prediction.forecaster.latest import TrainedForecaster
from analytics.prediction.settings import ForecastSettings, SpmmSettings
from analytics.prediction.spmm import SpmmResult
from services.errors import TooLarge
from services.results.activity import activity_of
from services.results.groundwork import groundwork_of
from services.results.predictions import FORECASTER, SPMM, forecast_of
from services.runs import Run
from services.runtime.cache import cached, remembered

MOST_VALUES = 5_000_000  # in one download: about 30 MB of CSV, and a few seconds of a request

# These two hold their house, so they cannot go into the app's cache.
follow_on_counts = remembered(most=8)(mine_follow_on)
_load_history = remembered(most=4)(LoadHistory.of)

# A page's callbacks start together. One reads the minutes, and the rest wait for it.
_reading = Lock()


def lacking(analysis: str, run: Run) -> Need | None:
    """Return what a run lacks for the analysis of this name, if anything, for a page to say."""
    return ANALYSES[analysis].lacking(run.house)


class StoredRun(Subject):
    """A stored run for analyses, which uses the app's caches. A model that is not stored is None.

    `is_limited` refuses frames that are too large to make within a request.
    """

    def __init__(self, run: Run, is_limited: bool = True) -> None:
        super().__init__(run.house, run.names)
        self.run, self._is_limited = run, is_limited

    def cached[T](self, key: tuple[object, ...], compute: Callable[[], T]) -> T:
        return cached(self.run, key, compute)

    def activity(self) -> Activity:
        return activity_of(self.run)

    def groundwork(self) -> Groundwork:
        return groundwork_of(self.run)

    def _mine_follow_on(self, days: DaySelection, timing: Timing) -> FollowOnCounts:
        return follow_on_counts(self.house, self.activity(), days, timing)

    def load_history(self) -> LoadHistory:
        with _reading:
            return _load_history(self.house, self.activity(), self.groundwork())

    def spmm(self, settings: SpmmSettings) -> SpmmResult | None:
        return SPMM.get(self.run, settings)

    def forecaster(self, settings: ForecastSettings) -> TrainedForecaster | None:
        source, result = FORECASTER.source(self.run, settings), FORECASTER.get(self.run, settings)
        if not (source and result):
            return None
        return replace(result, latest=forecast_of(self.run, source, result))

    def check_size(self, values: int, remedy: str) -> None:
        if self._is_limited and values > MOST_VALUES:
            raise TooLarge(
                f"That would be {values:,} values, and a download holds at most {MOST_VALUES:,}. "
                f"{remedy} The command `coload export` has no limit."
            )


class WithOtherEvents(StoredRun):
    """A stored run with a file's events in place of its own, for a command.

    Nothing of it may enter the app's cache, whose keys name the run's own events.
    """

    def __init__(self, run: Run, events: tuple[Event, ...]) -> None:
        super().__init__(run, is_limited=False)
        self.house = replace(run.house, events=events)
        self._models_fit = np.array_equal(self.house.is_event_day, run.house.is_event_day)

    def cached[T](self, key: tuple[object, ...], compute: Callable[[], T]) -> T:
        return Subject.cached(self, key, compute)

    def groundwork(self) -> Groundwork:
        return NO_GROUNDWORK

    def spmm(self, settings: SpmmSettings) -> SpmmResult | None:
        return super().spmm(settings) if self._models_fit else None

    def forecaster(self, settings: ForecastSettings) -> TrainedForecaster | None:
        return super().forecaster(settings) if self._models_fit else None
