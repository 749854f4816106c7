"""The prediction paper's three experiments (§3.2) on one house: state, energy and failed sensor."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...model.arrays import Mask
from ...model.house import House
from ...model.packing import pack, unpack
from ...progress import Progress, silent
from ..baselines import energy_baselines, median_off_watts, state_baselines, usually_on
from ..related import RelatedAppliances
from ..results import PackableResult
from ..scorecard import Scorecard
from ..scores import Model, Scores, Task
from ..settings import GROUP_SIZE, SpmmSettings
from ..steps import States, Steps, why_too_short
from . import sequences
from .bands import BandModel, default_bands
from .sequences import SequenceCounts, Windows


@dataclass(frozen=True)
class Target:
    """A summary of one appliance's SPMM."""

    key: str
    group: tuple[str, ...]  # the appliances that it sees, itself included, in the house's order
    sequences: int  # how many are supported
    bands: tuple[float, ...]  # watts; none for an on/off channel


@dataclass(frozen=True)
class SpmmResult(PackableResult):
    """An SPMM fitted for each appliance, and its scores on the test part."""

    settings: SpmmSettings
    steps: Steps
    scores: Scores
    targets: tuple[Target, ...] = ()

    def target(self, key: str) -> Target:
        """Return the summary of an appliance's model."""
        return {each.key: each for each in self.targets}[key]

    def counts(self, key: str) -> SequenceCounts:
        """Return an appliance's state model: its pruned counts of sequences."""
        group, arrays = self.target(key).group, unpack(self.packed_models[f"{key}/sequences"])
        return SequenceCounts(len(group), self.settings.longest, group.index(key), **arrays)

    def band_model(self, key: str) -> BandModel | None:
        """Return an appliance's energy model, or None for an on/off channel."""
        packed = self.packed_models.get(f"{key}/bands")
        return BandModel(**unpack(packed)) if packed else None


@dataclass(frozen=True, eq=False)
class Experiment:
    """Every appliance's states, by key, on which SPMMs are fitted and then tested."""

    house: House
    steps: Steps
    states: dict[str, States]

    @classmethod
    def of(cls, house: House, settings: SpmmSettings, progress: Progress) -> Experiment:
        """Read a house's states, split as the settings say."""
        steps, states = Steps.of(house, settings.split), {}
        for done, each in enumerate(house.loads):
            progress("Reading states", done / len(house.loads))
            states[each.key] = States.of(steps.learnable_watts(house, each.key), each.threshold_w)
        return cls(house, steps, states)

    def groups(self, m: int) -> dict[tuple[str, ...], list[str]]:
        """Map each group of related appliances to the targets that are predicted from it."""
        if len(self.states) <= GROUP_SIZE:
            return {tuple(self.states): list(self.states)}
        related = RelatedAppliances(self.states)
        groups: dict[tuple[str, ...], list[str]] = {}
        for key in self.states:
            members = {key, *related.ranked(key, m, self.steps.split)[: GROUP_SIZE - 1]}
            group = tuple(each for each in self.states if each in members)
            groups.setdefault(group, []).append(key)
        return groups

    def fit_predict(
        self, settings: SpmmSettings, variants: list[tuple[float, bool]]
    ) -> Iterator[tuple[str, tuple[str, ...], list[tuple[SequenceCounts, Mask]]]]:
        """Yield each appliance's key, its group, and an outcome for each variant.

        A variant is a support threshold r, and whether the sensor has failed. Its outcome is the
        pruned counts, and the on/off prediction at each test step. Variants share one counting.
        """
        m, split = settings.m, self.steps.split
        for group, keys in self.groups(m).items():
            on = [self.states[key].on for key in group]
            counted = {group.index(key): self.states[key].whole_window(m)[:split] for key in keys}
            training = Windows.of(on, m, 0, split)
            counts = sequences.count_sequences(training, settings.longest, counted)
            models = [(each.pruned(r), failed) for each in counts for r, failed in variants]
            test = Windows.of(on, m, split, self.steps.count)
            certainties = sequences.certainties(test, models, settings.certainty)
            outcomes = zip(models, sequences.predicts_on(certainties), strict=True)
            for key in keys:
                own = (next(outcomes) for _ in variants)
                yield key, group, [(model, row.take(test.at)) for (model, _), row in own]


def evaluate(house: House, settings: SpmmSettings, progress: Progress = silent) -> SpmmResult:
    """Fit an SPMM for each appliance on the training part, and score it on the test part.

    If the record is too short, the result has no scores and its `note` says why. Raises InputError
    if the settings do not suit the house.
    """
    settings.check(house)
    experiment = Experiment.of(house, settings, progress)
    steps, states, m = experiment.steps, experiment.states, settings.m
    if note := why_too_short(states, steps, m):
        return SpmmResult(settings, steps, Scores(m), note=note)

    card, targets, packed = Scorecard(house, steps, m), {}, {}
    outcomes = experiment.fit_predict(settings, [(settings.r, False), (settings.r, True)])
    for done, (key, group, [(counts, predicted_on), (_, if_failed)]) in enumerate(outcomes):
        progress("Mining sequences", done / len(states))
        by_task = {Task.STATE: predicted_on, Task.FAILED_SENSOR: if_failed}
        _score_states(card, experiment, key, m, by_task)
        packed[f"{key}/sequences"] = pack(windows=counts.windows, followed=counts.followed)
        bands: tuple[float, ...] = ()
        if not house[key].channel.is_state:
            model = _fit_and_score_energy(card, experiment, key, settings, predicted_on)
            packed[f"{key}/bands"] = pack(bands=model.bands, likeliest=model.likeliest)
            bands = tuple(model.bands.tolist())
        targets[key] = Target(key, group, counts.supported_count, bands)
    ordered = tuple(targets[key] for key in states)
    return SpmmResult(settings, steps, card.scores(), ordered, packed_models=packed)


def _score_states(
    card: Scorecard, experiment: Experiment, key: str, m: int, by_task: dict[Task, Mask]
) -> None:
    """The experiments of §3.2.1 and §3.2.3, with the baselines beside them."""
    own, steps = experiment.states[key], experiment.steps
    split, times = steps.split, steps.minute_of_day
    truth, scored = own.truth(m), own.scored(m, m)[split:]
    usual = usually_on(truth, own.trainable(m, m, split), times)
    for task, predicted in by_task.items():
        baselines = state_baselines(task, own.on[split:], usual, times[split:])
        card.add_state(key, task, m, {Model.SPMM: predicted} | baselines, truth[split:], scored)


def _fit_and_score_energy(
    card: Scorecard, experiment: Experiment, key: str, settings: SpmmSettings, predicted_on: Mask
) -> BandModel:
    """The experiment of §3.2.2, with the baselines beside it."""
    own, split = experiment.states[key], experiment.steps.split
    watts = experiment.steps.learnable_watts(experiment.house, key)
    off_w = median_off_watts(watts, own, split)
    bands = dict(settings.bands).get(key) or default_bands(off_w, watts[:split][own.on[:split]])
    model = BandModel.fit(watts[:split], bands)
    predictions = {Model.SPMM: model.predict(watts, predicted_on)}
    predictions |= energy_baselines(watts[split:], off_w)
    card.add_energy(key, predictions, watts[split:], own.scored(settings.m, settings.m)[split:])
    return model
