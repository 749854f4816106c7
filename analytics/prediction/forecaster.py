"""The duration-aware forecaster: trained and scored for every appliance, task and horizon."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ..model.house import House
from ..prepare.containment import likely_containers
from ..progress import Progress, silent
from .baselines import energy_baselines
from .features import Track
from .forecasts import Fitted, Forecast, calibration_of
from .groups import Relations
from .scores import Model, Scorecard, Scores, Task
from .settings import ForecastSettings
from .steps import Mask, Steps, why_too_short
from .stored import Stored

_OTHERS = {True: 4, False: 8}  # related appliances, by whether a forecast sees its own
_MAINS = 3
_THREADS = 4


@dataclass(frozen=True)
class ForecastResult(Stored):
    settings: ForecastSettings
    steps: Steps
    scores: Scores
    forecasts: tuple[Forecast, ...] = ()
    thresholds: Mapping[str, float] = field(default_factory=dict)  # as they were in training
    stride: int = 1  # steps between forecasts while nothing happens

    @property
    def horizons(self) -> tuple[int, ...]:
        """In steps, from the shortest."""
        return tuple(sorted(self.settings.horizons(self.steps.step)))

    def forecast(self, key: str, task: Task, horizon: int | None = None) -> Forecast | None:
        wanted = key, task, 1 if task is Task.ENERGY else horizon or self.settings.m
        found = (each for each in self.forecasts if (each.key, each.task, each.horizon) == wanted)
        return next(found, None)

    def tracks(self, house: House, steps: Steps, keys: Iterable[str]) -> dict[str, Track]:
        """Channels as the model knows them. One that the house lacks is unknown throughout."""
        return {key: Track.of(steps.watts(house, key), self.thresholds[key]) for key in keys}

    def predict(
        self, forecast: Forecast, steps: Steps, tracks: Mapping[str, Track], first: int
    ) -> NDArray[np.float32]:
        fitted = Fitted.unpack(forecast, self.packed_models[forecast.name])
        return fitted.predict(forecast.inputs(steps, tracks), first, self.stride)


def train(house: House, settings: ForecastSettings, progress: Progress = silent) -> ForecastResult:
    """An error that `progress` raises cancels the work."""
    settings.check(house)
    steps, m, tracks = Steps.of(house, settings.split), settings.m, {}
    for done, each in enumerate(house.appliances):
        progress("Reading power", done / len(house.appliances))
        tracks[each.key] = Track.of(steps.watts(house, each.key), each.threshold_w)
    if note := why_too_short({each.key: tracks[each.key].states for each in house.mined}, steps, m):
        return ForecastResult(settings, steps, Scores(m), note=note)

    from .learning import Effort, learn  # LightGBM is slow to import

    effort, split = Effort.of(len(house.mined), steps.count), steps.split

    def run(plan: Forecast) -> tuple[Fitted, NDArray[np.float32]]:
        inputs = plan.inputs(steps, tracks)
        fitted = learn(plan, inputs, tracks[plan.key], m, effort)
        return fitted, fitted.predict(inputs, split, effort.stride)

    plans = list(_plans(house, settings, steps, tracks))
    card, forecasts, packed = Scorecard(house, steps, m), [], {}
    with_sensor: dict[Model, Mask] = {}
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _THREADS))
    try:
        for done, (fitted, said) in enumerate(pool.map(run, plans)):
            progress("Training the forecaster", done / len(plans))
            forecast, own = fitted.forecast, tracks[fitted.forecast.key]
            if forecast.task is Task.ENERGY:
                watts, scored = own.watts[split:], own.states.scored(m, m)[split:]
                power = {Model.FORECASTER: said} | energy_baselines(watts, forecast.off_w)
                card.add_energy(forecast.key, power, watts, scored)
            else:
                case = forecast.key, forecast.task, forecast.horizon
                truth = own.states.truth(forecast.horizon)[split:]
                scored = own.states.scored(m, forecast.horizon)[split:]
                baselines = fitted.baselines(forecast.inputs(steps, tracks), split)
                state = {Model.FORECASTER: said > 0.5} | baselines
                card.add_state(
                    case, state, truth, scored, None if forecast.sees_itself else with_sensor
                )
                if case[1:] == (Task.STATE, m):
                    with_sensor = state
                forecast = replace(
                    forecast, calibration=calibration_of(said[scored], truth[scored])
                )
            forecasts.append(forecast)
            packed[forecast.name] = fitted.pack()
    finally:
        pool.shutdown(cancel_futures=True)
    thresholds = {each.key: each.threshold_w for each in house.appliances}
    learnt = tuple(forecasts), thresholds, effort.stride
    return ForecastResult(settings, steps, card.scores(), *learnt, packed_models=packed)


def _plans(
    house: House, settings: ForecastSettings, steps: Steps, tracks: Mapping[str, Track]
) -> Iterator[Forecast]:
    """Every forecast to fit, with what it may see. An appliance's main state forecast is first."""
    m = settings.m
    relations = Relations({each.key: tracks[each.key].states for each in house.mined})
    containers = likely_containers(house, steps.split_minute)
    mains = tuple(each.key for each in house.mains)[:_MAINS]
    for each in house.mined:
        key, own = each.key, tracks[each.key].states
        ranked = relations.ranked(key, own.truth(m), own.learnable(m, m, steps.split))
        related = tuple(ranked[: _OTHERS[True]])
        for horizon in settings.horizons(steps.step):
            yield Forecast(key, Task.STATE, horizon, related)
        if not each.channel.is_state:
            yield Forecast(key, Task.ENERGY, 1, related)
        barred = _all_containers(house, containers, key) | _echoes(tracks, key, steps.split)
        blind = tuple(other for other in ranked if other not in barred)[: _OTHERS[False]]
        yield Forecast(key, Task.FAILED_SENSOR, m, blind)
        if mains and settings.mains_assisted:
            yield Forecast(key, Task.MAINS_ASSISTED, m, blind, mains)


def _all_containers(house: House, likely: Mapping[str, tuple[str, ...]], key: str) -> set[str]:
    """The channels that are set or seen to include an appliance, and those that include them."""
    found: set[str] = set()
    waiting = {key}
    while waiting:
        found.add(inner := waiting.pop())
        waiting |= {*house.containers(inner), *likely.get(inner, ())} - found
    return found


def _echoes(tracks: Mapping[str, Track], key: str, end: int) -> set[str]:
    """The channels that nearly always read the same as an appliance while it is on.

    Such a one may be a twin, or a socket that feeds little else. A score must not rest on a guess.
    """
    on = np.flatnonzero(tracks[key].states.on[:end])
    rows = on[:: len(on) // 1000 + 1]
    own, found = tracks[key].at(rows), set()
    for other, track in tracks.items():
        excess = (track.at(rows) / own - 1)[track.states.known[rows]]
        if len(excess) and np.mean(excess > -0.15) >= 0.95 and np.mean(abs(excess) < 0.05) >= 0.5:
            found.add(other)
    return found
