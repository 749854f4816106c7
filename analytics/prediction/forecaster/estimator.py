"""One estimator, for one appliance, task and horizon: what was fitted, and how it predicts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ...model.arrays import Floats, Mask, Watts
from ...model.packing import pack, unpack
from ..baselines import energy_baselines, state_baselines
from ..scores import Model, Task
from ..steps import Steps, any_behind
from .features import ChannelSeries, FeatureGroup, Features
lazy from .boosting import load_trees, predict_trees  # LightGBM is slow to import

ON_PROBABILITY = 0.5  # a probability above this predicts on
_BARELY_ON, _BARELY_OFF = 0.501, 0.499  # keep a probability on the side that a baseline chose
_PERSISTENCE = 0.9  # the least probability that a spell longer than any in training goes on
_CHUNK = 20_000  # rows of features in memory at a time
_CALIBRATION_BINS = 10
_BASELINE_DESCRIPTIONS = {
    Model.SAME_AS_NOW: "Repeats the present value",
    Model.TIME_OF_DAY: "Says what is usual for the time of day",
    Model.ALWAYS_OFF: "Always says off",
    Model.ALWAYS_ON: "Always says on",
}


@dataclass(frozen=True)
class FeatureImportance:
    """How much one group of features contributed to an estimator's trees."""

    group: str  # the name of a FeatureGroup
    key: str  # the related appliance, for the group OTHER
    share: float  # of the trees' total gain, from 0 to 1

    def label(self, names: Mapping[str, str]) -> str:
        """Return the related appliance's name in `names`, or else the group in words."""
        return names.get(self.key, self.key) or FeatureGroup[self.group].value


@dataclass(frozen=True)
class CalibrationBin:
    """The scored steps whose probability fell in one tenth of the range."""

    steps: int
    predicted: float  # their mean probability
    observed: float  # the share that were on


@dataclass(frozen=True)
class EstimatorInfo:
    """All of an estimator but its trees: what it predicts, what it sees, and what fitting found."""

    key: str
    task: Task
    horizon: int  # steps
    related: tuple[str, ...]  # the other appliances that it sees
    mains: tuple[str, ...] = ()
    chosen: Model = Model.FORECASTER  # or the baseline that it did not clearly beat in training
    base_log_odds: tuple[float, float] = (0.0, 0.0)  # before the trees, if now off and if now on
    slope: float = 1.0  # of Platt scaling
    intercept: float = 0.0
    off_w: float | None = None  # the median watts while off, for the energy task
    longest_spells: tuple[int, int] = (0, 0)  # steps off, and on, in training
    importances: tuple[FeatureImportance, ...] = ()  # the largest first
    calibration: tuple[CalibrationBin, ...] = ()  # on the test part
    # Whether a spell off that is longer than any in training is expected to stay off in watts too.
    # Estimators that 0.1.0 stored were scored without this, and must predict as they were scored.
    holds_watts_off: bool = False
    beaten_by: Model | None = None  # a baseline that was clearly better on the test part

    @property
    def name(self) -> str:
        """The name under which its trees are packed."""
        return f"{self.key}/{self.task}/{self.horizon}"

    @property
    def keys(self) -> tuple[str, ...]:
        """The keys of its appliance and of every channel that it sees."""
        return self.key, *self.related, *self.mains

    @property
    def has_sensor(self) -> bool:
        """Whether it sees its own appliance's readings."""
        return self.task in (Task.STATE, Task.ENERGY)

    def base_scores(self, on: Mask | np.bool_) -> Floats:
        """Return the log odds that the trees add to, given whether it is seen on at each step."""
        return np.where(on, self.base_log_odds[1], self.base_log_odds[0])

    def explanation(self, names: Mapping[str, str]) -> str:
        """Say in a phrase how it predicts. `names` gives display names by key."""
        if self.chosen.is_baseline:
            return _BASELINE_DESCRIPTIONS[self.chosen]
        parts = [f"{each.label(names)} ({each.share:.0%})" for each in self.importances[:2]]
        return f"Relies on {', '.join(parts)}"

    def features(self, steps: Steps, channels: Mapping[str, ChannelSeries]) -> Features:
        """Return its features, from only those of the `channels` that it may see."""
        own = channels[self.key] if self.has_sensor else None
        related = {key: channels[key] for key in self.related}
        return Features(steps, own, related, tuple(channels[key] for key in self.mains))


@dataclass(frozen=True, eq=False)
class Estimator:
    """A fitted estimator, ready to predict."""

    info: EstimatorInfo
    trees: str  # LightGBM's text format; empty if there are none
    usual: Mask  # the time_of_day baseline, for each minute of the day

    def pack(self) -> bytes:
        """Return all but `info` as compressed bytes."""
        return pack(trees=np.frombuffer(self.trees.encode(), np.uint8), usual=self.usual)

    @classmethod
    def unpack(cls, info: EstimatorInfo, packed: bytes) -> Estimator:
        """Rebuild an estimator from its `info` and the bytes that `pack` returned."""
        arrays = unpack(packed)
        return cls(info, arrays["trees"].tobytes().decode(), arrays["usual"])

    def baselines(self, features: Features, first: int) -> dict[Model, Mask]:
        """Return each baseline's on/off prediction at each step from index `first`."""
        times = features.steps.minute_of_day[first:]
        on = features.own.states.on[first:] if features.own else np.zeros(len(times), np.bool_)
        return state_baselines(self.info.task, on, self.usual, times)

    def predict(self, features: Features, first: int, stride: int) -> NDArray[np.float32]:
        """Return the probability of on, or for energy the next watts, at each step from `first`.

        While nothing changes, the trees are evaluated only every `stride` steps.
        """
        predict = self._watts if self.info.task is Task.ENERGY else self._probability
        return predict(features, first, stride)

    def _probability(self, features: Features, first: int, stride: int) -> NDArray[np.float32]:
        info, own = self.info, features.own
        base = info.base_scores(own.states.on[first:] if own else np.False_)
        log_odds = base + self._tree_scores(features, first, stride, hold=True)
        probability = expit(info.slope * log_odds + info.intercept).astype(np.float32)
        if info.chosen.is_baseline:  # It decides on or off, and the trees only how surely.
            on = self.baselines(features, first)[info.chosen]
            if_on, if_off = probability.clip(_BARELY_ON), probability.clip(max=_BARELY_OFF)
            probability = np.where(on, if_on, if_off)
        if own:
            stays_off, stays_on = (self._unseen_spell(own, on)[first:] for on in (False, True))
            probability[stays_off] = probability[stays_off].clip(max=1 - _PERSISTENCE)
            probability[stays_on] = probability[stays_on].clip(_PERSISTENCE)
        return probability

    def _watts(self, features: Features, first: int, stride: int) -> Watts:
        assert features.own
        now = features.own.watts[first:]
        if self.info.chosen.is_baseline:
            return energy_baselines(now, self.info.off_w)[self.info.chosen]
        watts = now + self._tree_scores(features, first, stride, hold=False)
        is_held = self._unseen_spell(features.own, on=True)[first:]
        if self.info.holds_watts_off:
            # Trees that never saw a fridge rest for long expect a dead one to start at any step.
            starts = watts > features.own.threshold_w
            is_held |= starts & self._unseen_spell(features.own, on=False)[first:]
        return np.where(is_held, now, np.maximum(watts, np.minimum(now, 0)))

    def _unseen_spell(self, own: ChannelSeries, on: bool) -> Mask:
        """Where a spell is longer than any in training, so that nothing learnt applies to it."""
        within = own.states.known & (own.states.on == on)
        return within & ~any_behind(~within, self.info.longest_spells[on], beyond=True)

    def _tree_scores(
        self, features: Features, first: int, stride: int, hold: bool
    ) -> NDArray[np.float32]:
        """What the trees add at each step. A skipped one repeats the last if `hold`, or gets 0."""
        steps = features.steps
        if not self.trees:
            return np.zeros(steps.count - first, np.float32)
        evaluated = features.active_steps()
        if hold or stride == 1:
            # Counted from the epoch, so that any period picks the same steps.
            evaluated[-(steps.start // steps.step) % stride :: stride] = True
        start = max(first - stride, 0)
        evaluated[start] = True
        rows, trees = np.flatnonzero(evaluated[start:]) + start, load_trees(self.trees)
        chunks = np.split(rows, range(_CHUNK, len(rows), _CHUNK))
        scores = np.concatenate([predict_trees(trees, features.matrix(each)) for each in chunks])
        held = np.repeat(scores.astype(np.float32), np.diff(rows, append=steps.count))
        return (held if hold else held * evaluated[start:])[first - start :]


def calibration_curve(probability: NDArray[np.float32], truth: Mask) -> tuple[CalibrationBin, ...]:
    """Bin each step's probability by tenths, and return the bins that hold any, rising."""
    bins = (probability * _CALIBRATION_BINS).astype(np.intp).clip(max=_CALIBRATION_BINS - 1)
    counts, totals, ons = (np.bincount(bins, each) for each in (None, probability, truth))
    return tuple(
        CalibrationBin(int(steps), float(total / steps), float(on / steps))
        for steps, total, on in zip(counts, totals, ons, strict=True)
        if steps
    )
