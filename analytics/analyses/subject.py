"""What an analysis is run on: a house, and the slow results that several analyses share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..associations.activations import Activity, Timing
from ..associations.counts import DEFAULT_DAYS
from ..associations.follow_on.counts import FollowOnCounts, mine_follow_on
from ..associations.groundwork import NO_GROUNDWORK, Groundwork
from ..describe.use import Use, use_of
from ..flexibility.load_history import LoadHistory
from ..model.days import DaySelection
from ..model.house import House
from ..prediction.settings import ForecastSettings, SpmmSettings
from ..progress import Progress, silent

# The models take a second to import, which `analyze --models none` is spared.
lazy from ..prediction.forecaster.latest import TrainedForecaster, train_and_forecast
lazy from ..prediction.spmm import SpmmResult, evaluate

MOST_KEPT = 32  # results: enough for every analysis, yet a loop over settings cannot fill memory
_NOT_KEPT = sentinel("_NOT_KEPT")


@dataclass(eq=False)
class Subject:
    """A house in memory. Each result is computed when first asked for, and models are trained.

    The app overrides the methods for a stored run, to use its own caches and stored models.
    """

    house: House
    names: Mapping[str, str]  # what the frames call each appliance, by key
    progress: Progress = silent
    _kept: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def cached[T](self, key: tuple[object, ...], compute: Callable[[], T]) -> T:
        """Return `compute()`, kept under a key that holds all that it depends on but the house.

        The app pickles the value, so it must hold neither the house nor its names.
        """
        at = repr(key)
        # Two requests may share a subject, so no step here counts on what the last one saw.
        value = found if (found := self._kept.pop(at, _NOT_KEPT)) is not _NOT_KEPT else compute()
        self._kept[at] = value  # last, so that the least recently used is first
        for old in list(self._kept)[:-MOST_KEPT]:
            self._kept.pop(old, None)
        return value

    def use(self) -> Use:
        """Return the house's use in each hour, and the meters that make it up."""
        return self.cached(("use",), lambda: use_of(self.house))

    def activity(self) -> Activity:
        """Return when each appliance was on."""
        return self.cached(("activity",), lambda: Activity.of(self.house, self.progress))

    def groundwork(self) -> Groundwork:
        """Return what another process has found in this house already. Here, that is nothing."""
        return NO_GROUNDWORK

    def follow_on_counts(self, days: DaySelection, timing: Timing) -> FollowOnCounts:
        """Return how often each appliance follows each other one on these days."""
        if (days, timing) == (DEFAULT_DAYS, Timing()):
            return self.load_history().follow_on_counts
        return self._mine_follow_on(days, timing)

    def _mine_follow_on(self, days: DaySelection, timing: Timing) -> FollowOnCounts:
        return self.cached(
            ("follow-on counts", days, timing),
            lambda: mine_follow_on(self.house, self.activity(), days, timing),
        )

    def load_history(self) -> LoadHistory:
        """Return the half-hourly load that every flexibility plan is replayed on."""
        return self.cached(("load history",), lambda: LoadHistory.of(self.house, self.activity()))

    def spmm(self, settings: SpmmSettings) -> SpmmResult | None:
        """Return the scored SPMM, or None if a stored run has none."""
        return self.cached((settings,), lambda: evaluate(self.house, settings, self.progress))

    def forecaster(self, settings: ForecastSettings) -> TrainedForecaster | None:
        """Return the scored forecaster and its forecast, or None if a stored run has none."""
        return self.cached(
            (settings,), lambda: train_and_forecast(self.house, settings, self.progress)
        )

    def check_size(self, values: int, remedy: str) -> None:
        """Accept a frame of any size. The app overrides this to raise InputError with `remedy`."""

    def named(self, frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
        """Return a frame with the keys in these columns replaced by the appliances' names."""
        return frame.assign(**{column: frame[column].map(self.names) for column in columns})
