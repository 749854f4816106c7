"""One fitted forecast, for one appliance, task and horizon: what it is, and how it predicts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..model.grid import Watts
from ..model.packing import pack, unpack
from .baselines import energy_baselines, state_baselines
from .features import Cue, Inputs, Track
from .scores import Model, Task
from .steps import Mask, Steps, any_behind

_LASTS = 0.9  # the least chance that an unfamiliar spell goes on
_CHUNK = 20_000  # rows of inputs in memory at a time
_BINS = 10
_CHOICES = {
    Model.SAME_AS_NOW: "Repeats the present value",
    Model.TIME_OF_DAY: "Says what is usual for the time of day",
    Model.ALWAYS_OFF: "Always says off",
    Model.ALWAYS_ON: "Always says on",
}


@dataclass(frozen=True)
class Reliance:
    cue: str  # the name of a Cue
    key: str  # of the other appliance, if that is the cue
    share: float  # of all that the trees gained

    def words(self, names: Mapping[str, str]) -> str:
        return names.get(self.key, self.key) or Cue[self.cue].value


@dataclass(frozen=True)
class CalibrationBin:
    """The scored steps whose probability fell in one tenth of the range."""

    steps: int
    predicted: float  # their mean probability
    observed: float  # the share that were on


@dataclass(frozen=True)
class Forecast:
    key: str
    task: Task
    horizon: int  # steps
    others: tuple[str, ...]
    mains: tuple[str, ...] = ()
    chosen: Model = Model.FORECASTER  # or the baseline that it did not clearly beat in training
    offsets: tuple[float, float] = (0.0, 0.0)  # log odds before the trees, if now off and if now on
    slope: float = 1.0
    intercept: float = 0.0
    off_w: float | None = None
    longest: tuple[int, int] = (0, 0)  # steps: the longest off and on spells in training
    reliance: tuple[Reliance, ...] = ()  # the largest first
    calibration: tuple[CalibrationBin, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.key}/{self.task}/{self.horizon}"

    @property
    def keys(self) -> tuple[str, ...]:
        return self.key, *self.others, *self.mains

    @property
    def sees_itself(self) -> bool:
        return self.task in (Task.STATE, Task.ENERGY)

    def offset(self, on: Mask | np.bool_) -> NDArray[np.float64]:
        return np.where(on, self.offsets[1], self.offsets[0])

    def explanation(self, names: Mapping[str, str]) -> str:
        if self.chosen.is_baseline:
            return _CHOICES[self.chosen]
        parts = [f"{each.words(names)} ({each.share:.0%})" for each in self.reliance[:2]]
        return f"Relies on {', '.join(parts)}"

    def inputs(self, steps: Steps, tracks: Mapping[str, Track]) -> Inputs:
        own = tracks[self.key] if self.sees_itself else None
        others = {key: tracks[key] for key in self.others}
        return Inputs(steps, own, others, tuple(tracks[key] for key in self.mains))


@dataclass(frozen=True, eq=False)
class Fitted:
    forecast: Forecast
    trees: str  # LightGBM's text format; empty if there are none
    usual: Mask  # the time_of_day baseline

    def pack(self) -> bytes:
        return pack(trees=np.frombuffer(self.trees.encode(), np.uint8), usual=self.usual)

    @classmethod
    def unpack(cls, forecast: Forecast, packed: bytes) -> "Fitted":
        arrays = unpack(packed)
        return cls(forecast, arrays["trees"].tobytes().decode(), arrays["usual"])

    def baselines(self, inputs: Inputs, first: int) -> dict[Model, Mask]:
        minutes = inputs.steps.minute_of_day[first:]
        on = inputs.own.states.on[first:] if inputs.own else np.zeros(len(minutes), np.bool_)
        return state_baselines(self.forecast.task, on, self.usual, minutes)

    def predict(self, inputs: Inputs, first: int, stride: int) -> NDArray[np.float32]:
        """At each step from `first`: the next step's watts, or the probability of being on."""
        method = self._power if self.forecast.task is Task.ENERGY else self._probability
        return method(inputs, first, stride)

    def _probability(self, inputs: Inputs, first: int, stride: int) -> NDArray[np.float32]:
        forecast = self.forecast
        offset = forecast.offset(inputs.own.states.on[first:] if inputs.own else np.False_)
        log_odds = offset + self._correction(inputs, first, stride, hold=True)
        chance = expit(forecast.slope * log_odds + forecast.intercept).astype(np.float32)
        if forecast.chosen.is_baseline:  # It decides on or off, and the trees only how surely.
            said = self.baselines(inputs, first)[forecast.chosen]
            chance = np.where(said, chance.clip(0.501), chance.clip(max=0.499))
        if inputs.own:
            stays_off, stays_on = (self._outlasts(inputs.own, on)[first:] for on in (False, True))
            chance[stays_off] = chance[stays_off].clip(max=1 - _LASTS)
            chance[stays_on] = chance[stays_on].clip(_LASTS)
        return chance

    def _outlasts(self, own: Track, on: bool) -> Mask:
        """Where a spell is longer than any in training, so that nothing learnt applies to it."""
        within = own.states.known & (own.states.on == on)
        return within & ~any_behind(~within, self.forecast.longest[on], beyond=True)

    def _power(self, inputs: Inputs, first: int, stride: int) -> Watts:
        assert inputs.own
        now = inputs.own.watts[first:]
        if self.forecast.chosen.is_baseline:
            return energy_baselines(now, self.forecast.off_w)[self.forecast.chosen]
        is_familiar = ~self._outlasts(inputs.own, on=True)
        moved = now + self._correction(inputs, first, stride, hold=False) * is_familiar[first:]
        return np.maximum(moved, np.minimum(now, 0))

    def _correction(self, inputs: Inputs, first: int, stride: int, hold: bool) -> Watts:
        """What the trees add. In quiet stretches they are asked only every `stride` steps."""
        steps = inputs.steps
        if not self.trees:
            return np.zeros(steps.count - first, np.float32)
        from . import boosting  # LightGBM is slow to import

        asked = inputs.eventful()
        if hold or stride == 1:
            asked[-(steps.start // steps.step) % stride :: stride] = True
        start = max(first - stride, 0)
        asked[start] = True
        rows, trees = np.flatnonzero(asked[start:]) + start, boosting.load(self.trees)
        chunks = np.split(rows, range(_CHUNK, len(rows), _CHUNK))
        answers = np.concatenate(
            [boosting.correction(trees, inputs.table(each)) for each in chunks]
        )
        held = np.repeat(answers.astype(np.float32), np.diff(rows, append=steps.count))
        return (held if hold else held * asked[start:])[first - start :]


def calibration_of(chance: NDArray[np.float32], truth: Mask) -> tuple[CalibrationBin, ...]:
    bins = (chance * _BINS).astype(np.intp).clip(max=_BINS - 1)
    counts, chances, ons = (np.bincount(bins, each) for each in (None, chance, truth))
    return tuple(
        CalibrationBin(int(steps), float(total / steps), float(on / steps))
        for steps, total, on in zip(counts, chances, ons, strict=True)
        if steps
    )
