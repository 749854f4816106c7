"""A day of one appliance's predictions, and the SPMM's sequences: all, or those behind one step."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd

from analytics.model import clock
from analytics.model.house import House
from analytics.prediction.forecaster import ForecastResult
from analytics.prediction.scores import Task
from analytics.prediction.spmm import SpmmResult
from analytics.prediction.spmm.explain import (
    Explanation,
    SupportedSequence,
    explain,
    supported_sequences,
)
from analytics.prediction.steps import Steps
from analytics.prediction.timeline import Timeline, timeline
from services.results.predictions import FORECASTER, SPMM
from services.runs import Run
from services.runtime.cache import cached
from services.views.prediction.query import PredictionQuery

_COARSE_MINUTES = 15  # From this step on, a day has so few steps that a week is shown.


@dataclass(frozen=True, eq=False)
class ShownTimeline:
    """One appliance's predictions for the day or week on show."""

    result: SpmmResult | ForecastResult
    key: str
    task: Task
    horizon: int  # steps
    first: date
    last: date
    line: Timeline
    chosen: int | None  # the place in `line` of the step that was clicked

    def at(self, place: int) -> dict[str, str]:
        """Return the fields of a link that choose the step at a place in `line`."""
        minute = int(self.line.minutes[min(max(place, 0), len(self.line.minutes) - 1)])
        return {"day": str(self.first), "at": datetime.fromtimestamp(60 * minute, UTC).isoformat()}

    def next_wrong(self) -> int | None:
        """Return the place of the next wrong step, going round from the start, if any."""
        places = np.flatnonzero(self.line.wrong)
        after = np.searchsorted(places, -1 if self.chosen is None else self.chosen, side="right")
        return int(places[after % len(places)]) if len(places) else None


def days_shown(house: House) -> int:
    """Return how many days the timeline shows at once."""
    return 7 if house.step >= _COARSE_MINUTES else 1


def shown_timeline(run: Run, query: PredictionQuery) -> ShownTimeline | None:
    """Return the predictions on show, or None if the model is not computed or lacks that task."""
    house, is_spmm = run.house, query.model == SPMM.name
    result = SPMM.get(run, query.spmm) if is_spmm else FORECASTER.get(run, query.forecaster)
    case, key = query.cases(house)[query.task], query.target(house)
    if result is None or not result.scores.of_state(key, case.task, case.horizon):
        return None
    at = int(query.at.timestamp()) // 60 if query.at else None
    first = query.day or clock.to_date(
        _first_busy_day(house, result.steps, key)
        if at is None
        else clock.day_of(at, house.timezone)
    )
    last = max(first, min(first + timedelta(days_shown(house) - 1), run.info.summary.last_day))
    start = clock.day_start(clock.to_day(first), house.timezone)
    end = clock.day_start(clock.to_day(last) + 1, house.timezone)
    line = cached(
        run,
        ("timeline", result.settings, key, case, first),
        lambda: timeline(house, result, key, start, end, case.task, case.horizon),
    )
    place = -1 if at is None else (at - int(line.minutes[0])) // result.steps.step
    chosen = place if 0 <= place < len(line.minutes) else None
    return ShownTimeline(result, key, case.task, case.horizon, first, last, line, chosen)


def moved(run: Run, query: PredictionQuery, direction: int) -> date | None:
    """Return the first day of the timeline before (−1) or after (1), within the record."""
    if (shown := shown_timeline(run, query)) is None:
        return query.day
    day, summary = shown.first + timedelta(direction * days_shown(run.house)), run.info.summary
    return min(max(day, summary.first_day), summary.last_day)


def explanation(run: Run, shown: ShownTimeline | None) -> Explanation | None:
    """Return why the SPMM said what it did at the chosen step, if one is chosen."""
    if shown is None or shown.chosen is None or not isinstance(result := shown.result, SpmmResult):
        return None
    asked = shown.key, int(shown.line.minutes[shown.chosen]), shown.task is not Task.STATE
    key = "behind", result.settings, *asked
    return cached(run, key, lambda: explain(run.house, result, *asked))


def forecast_grounds(shown: ShownTimeline, names: Mapping[str, str]) -> str | None:
    """Return the forecaster's account of its model, or None if the timeline is the SPMM's."""
    if not isinstance(shown.result, ForecastResult):
        return None
    forecast = shown.result.estimator(shown.key, shown.task, shown.horizon)
    return forecast.explanation(names) if forecast else ""


def sequences_of(run: Run, query: PredictionQuery) -> pd.DataFrame:
    """Return the SPMM's sequences for the chosen appliance, as `sequence_table` gives them."""
    spmm, key = SPMM.get(run, query.spmm), query.target(run.house)
    found = supported_sequences(spmm, key) if spmm and spmm.targets else ()
    held = (each for each in found if query.holding is None or query.holding in each.keys)
    return sequence_table(held, key, run.names)


def sequence_table(
    found: Iterable[SupportedSequence], key: str, names: Mapping[str, str]
) -> pd.DataFrame:
    """Return a row for each sequence that predicts the appliance `key`, with its support."""
    rows = [
        (
            " → ".join(names[member] for member in each.keys),
            names[key],
            len(each.keys),
            each.support,
            each.followed,
            each.windows,
            "No" if key in each.keys else "Yes",
        )
        for each in found
    ]
    columns = ["sequence", "target", "length", "support", "followed", "windows", "is_blind"]
    return pd.DataFrame(rows, columns=columns)


def _first_busy_day(house: House, steps: Steps, key: str) -> int:
    """The first whole scored day on which it was used, or else known."""
    usage, row = house.usage, house.usage.keys.index(key)
    after_split = clock.day_of(steps.split_minute - 1, house.timezone) + 1
    skipped = min(after_split, usage.days[-1]) - usage.days.start
    used = usage.on_minutes[row, skipped:].any(axis=1)
    known = usage.known_minutes[row, skipped:].any(axis=1)
    return usage.days[skipped + int(np.argmax(used if used.any() else known))]
