"""P's three experiments on one house: state, state with a failed sensor, and energy."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..model.house import House
from ..model.packing import pack, unpack
from ..progress import Progress, silent
from . import sequences
from .bands import BandModel, default_bands
from .baselines import energy_baselines, off_power, state_baselines, usually_on
from .groups import Relations
from .scores import Model, Scorecard, Scores, Task
from .sequences import Counts, Windows
from .settings import GROUP_SIZE, SpmmSettings
from .steps import Mask, States, Steps, why_too_short
from .stored import Stored


@dataclass(frozen=True)
class Target:
    """What one appliance's model is made of."""

    key: str
    group: tuple[str, ...]  # the appliances that it sees, itself included, in the house's order
    sequences: int  # how many are supported
    bands: tuple[float, ...]  # none for an on/off channel


@dataclass(frozen=True)
class SpmmResult(Stored):
    settings: SpmmSettings
    steps: Steps
    scores: Scores
    targets: tuple[Target, ...] = ()

    def target(self, key: str) -> Target:
        return {each.key: each for each in self.targets}[key]

    def counts(self, key: str) -> Counts:
        group, arrays = self.target(key).group, unpack(self.packed_models[f"{key}/sequences"])
        return Counts(len(group), self.settings.longest, group.index(key), **arrays)

    def band_model(self, key: str) -> BandModel | None:
        packed = self.packed_models.get(f"{key}/bands")
        return BandModel(**unpack(packed)) if packed else None


@dataclass(frozen=True, eq=False)
class Trial:
    """A house's states, on which SPMMs are trained before the split and tried after it."""

    steps: Steps
    states: dict[str, States]

    @classmethod
    def of(cls, house: House, settings: SpmmSettings, progress: Progress) -> "Trial":
        steps, states = Steps.of(house, settings.split), {}
        for done, each in enumerate(house.mined):
            progress("Reading states", done / len(house.mined))
            states[each.key] = States.of(steps.watts(house, each.key), each.threshold_w)
        return cls(steps, states)

    def groups(self, m: int) -> dict[tuple[str, ...], list[str]]:
        """Each related group with the targets that use it."""
        if len(self.states) <= GROUP_SIZE:
            return {tuple(self.states): list(self.states)}
        relations = Relations(self.states)
        groups: dict[tuple[str, ...], list[str]] = {}
        for key, own in self.states.items():
            ranked = relations.ranked(key, own.truth(m), own.learnable(m, m, self.steps.split))
            members = {key, *ranked[: GROUP_SIZE - 1]}
            group = tuple(each for each in self.states if each in members)
            groups.setdefault(group, []).append(key)
        return groups

    def predictions(
        self, settings: SpmmSettings, variants: list[tuple[float, bool]]
    ) -> Iterator[tuple[str, tuple[str, ...], list[tuple[Counts, Mask]]]]:
        """Each target's key and group, and its model and predictions for each (r, failed)."""
        m, split = settings.m, self.steps.split
        for group, keys in self.groups(m).items():
            on = [self.states[key].on for key in group]
            counted = {group.index(key): self.states[key].whole_window(m)[:split] for key in keys}
            counts = sequences.count(Windows.of(on, m, 0, split), settings.longest, counted)
            models = [(each.pruned(r), failed) for each in counts for r, failed in variants]
            windows = Windows.of(on, m, split, self.steps.count)
            said = sequences.means_on(sequences.certainties(windows, models, settings.certainty))
            outcomes = zip(models, said, strict=True)
            for key in keys:
                own = (next(outcomes) for _ in variants)
                yield key, group, [(model, row.take(windows.at)) for (model, _), row in own]


def evaluate(house: House, settings: SpmmSettings, progress: Progress = silent) -> SpmmResult:
    settings.check(house)
    trial = Trial.of(house, settings, progress)
    steps, m, split = trial.steps, settings.m, trial.steps.split
    if note := why_too_short(trial.states, steps, m):
        return SpmmResult(settings, steps, Scores(m), note=note)

    card, targets, packed = Scorecard(house, steps, m), {}, {}
    predictions = trial.predictions(settings, [(settings.r, False), (settings.r, True)])
    for done, (key, group, [(counts, said), (_, said_blind)]) in enumerate(predictions):
        progress("Mining sequences", done / len(trial.states))
        own = trial.states[key]
        truth, scored = own.truth(m), own.scored(m, m)[split:]
        usual = usually_on(truth, own.learnable(m, m, split), steps.minute_of_day)
        now = own.on[split:], usual, steps.minute_of_day[split:]
        state = {Model.SPMM: said} | state_baselines(Task.STATE, *now)
        blind = {Model.SPMM: said_blind} | state_baselines(Task.FAILED_SENSOR, *now)
        card.add_state((key, Task.STATE, m), state, truth[split:], scored)
        card.add_state((key, Task.FAILED_SENSOR, m), blind, truth[split:], scored, state)
        packed[f"{key}/sequences"] = pack(windows=counts.windows, followed=counts.followed)

        bands: tuple[float, ...] = ()
        if not house[key].channel.is_state:
            watts = steps.watts(house, key)
            off_w = off_power(watts, own, split)
            chosen = dict(settings.bands).get(key)
            bands = chosen or default_bands(off_w, watts[:split][own.on[:split]])
            model = BandModel.fit(watts[:split], bands)
            power = {Model.SPMM: model.predict(watts, said)}
            card.add_energy(
                key, power | energy_baselines(watts[split:], off_w), watts[split:], scored
            )
            packed[f"{key}/bands"] = pack(bands=model.bands, likeliest=model.likeliest)
        targets[key] = Target(key, group, counts.supported, bands)
    ordered = tuple(targets[key] for key in trial.states)
    return SpmmResult(settings, steps, card.scores(), ordered, packed_models=packed)
