"""The analyses `prediction`, `horizons`, `energy` and `forecast`, which rest on the two models."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

import pandas as pd
from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from ..model import clock
from ..model.house import House
from ..prediction.settings import MAX_K, MAX_M, Certainty, ForecastSettings, SpmmSettings
from ..prediction.tables import ScoredResult, energy_table, horizon_table, prediction_table
from .analysis import LOADS, analysis
from .settings import Settings, Texts, as_text, check_keys, key_of, split_list
from .subject import Subject

_USUAL = SpmmSettings()
_NOT_STORED = "The {} has not been computed with these settings. The Prediction page can start it."

ModelNames = Annotated[
    Sequence[Literal["spmm", "forecaster", "day_ahead"]], BeforeValidator(split_list)
]


class SplitSettings(Settings):
    """The settings that both models take."""

    m: int = Field(
        default=_USUAL.m,
        ge=1,
        le=MAX_M,
        description="The horizon, and the SPMM's window, in steps of the data.",
    )
    split: date | None = Field(
        default=None,
        description="Models train before this day and are scored from it. Unset, the first 60% "
        "of the record trains.",
    )

    @property
    def forecaster(self) -> ForecastSettings:
        """The settings that the forecaster is trained and stored under."""
        return ForecastSettings(self.split, self.m)


class ModelSettings(SplitSettings):
    """The settings of both models. The SPMM's are named as in the prediction paper."""

    k: int = Field(default=_USUAL.k, ge=2, le=MAX_K, description="The SPMM's longest sequence.")
    r: float = Field(
        default=_USUAL.r, ge=0, lt=1, description="The SPMM keeps sequences with more support."
    )
    certainty: Certainty = Field(
        default=_USUAL.certainty,
        description="Whether the SPMM takes a plain or a weighted average of its sequences.",
    )
    bands: Texts = Field(
        default=(),
        description="The SPMM's bands of watts for some appliances, as 'fridge:0:5:30'. Others "
        "get bands from their data.",
    )

    @field_validator("bands")
    @classmethod
    def _canonical(cls, bands: Sequence[str], info: ValidationInfo) -> tuple[str, ...]:
        """Bands that mean the same are written the same, so that they share one result."""
        by_key = {key_of(name, info): watts for name, watts in map(_parse_bands, bands)}
        return tuple(":".join([key, *map(as_text, by_key[key])]) for key in sorted(by_key))

    @property
    def spmm(self) -> SpmmSettings:
        """The settings that the SPMM is evaluated and stored under."""
        bands = tuple(map(_parse_bands, self.bands))
        return SpmmSettings(self.m, self.k, self.r, self.certainty, self.split, bands)

    def check_house(self, house: House) -> None:
        super().check_house(house)
        check_keys("bands", dict(self.spmm.bands), {each.key for each in house.loads})


class ChosenModels(SplitSettings):
    """The settings that both models take, and which of the models are used."""

    models: ModelNames = Field(
        default=("spmm", "forecaster"), description="Which of spmm and forecaster are used."
    )


class ScoreSettings(ChosenModels, ModelSettings):
    """The settings of both models, and which of them are scored."""


def _parse_bands(text: str) -> tuple[str, tuple[float, ...]]:
    key, *watts = text.split(":")
    try:
        return key, tuple(sorted({float(each) for each in watts}))
    except ValueError:
        raise ValueError("bands are numbers of watts, such as 0, 5 and 30") from None


def _models(subject: Subject, settings: ScoreSettings) -> dict[str, ScoredResult | None]:
    found: dict[str, ScoredResult | None] = {}
    if "spmm" in settings.models:
        found["SPMM"] = subject.spmm(settings.spmm)
    if "forecaster" in settings.models:
        found["forecaster"] = subject.forecaster(settings.forecaster)
    return found


def _results(subject: Subject, settings: ScoreSettings) -> list[ScoredResult]:
    return [each for each in _models(subject, settings).values() if each]


def _score_notes(subject: Subject, settings: ScoreSettings) -> list[str]:
    found = _models(subject, settings)
    return [each.note if each else _NOT_STORED.format(name) for name, each in found.items()]


@analysis(ScoreSettings, [LOADS], _score_notes)
def prediction(subject: Subject, settings: ScoreSettings) -> pd.DataFrame:
    """Score how well each appliance's use in the next `m` steps is predicted, beside baselines.

    In Python this trains the models, which can take minutes. They are kept for later calls.

    Returns
    -------
    DataFrame
        A row for each `appliance`, `task` and `model`. The appliance (overall) pools the others.
        The task is state, or failed_sensor where the appliance's own past is hidden. The model
        is spmm, forecaster or a baseline. Of the scored `steps`, `correct` and `wrong` are
        shares from 0 to 1, as are the prediction paper's `correct_off`, `correct_on`,
        `device_off`, `device_on`, `on_coverage`, `off_coverage` and `same_prediction`. `f1` and
        `mcc` come from the counts `true_on`, `false_on`, `false_off` and `true_off`. A ratio
        with no cases is empty. Last are `no_better_than_baseline`, the appliance's `key` and
        `horizon_minutes`.
    """
    return prediction_table(_results(subject, settings), subject.names)


@analysis(ScoreSettings, [LOADS], _score_notes)
def horizons(subject: Subject, settings: ScoreSettings) -> pd.DataFrame:
    """Score the models as `prediction` does, at every horizon that the forecaster predicts.

    Returns
    -------
    DataFrame
        The columns of `prediction`, with a row for each `horizon_minutes` too. A house with
        mains also has the task mains_assisted: a failed sensor, with the mains as an input.
    """
    return horizon_table(_results(subject, settings), subject.names)


@analysis(ScoreSettings, [LOADS], _score_notes)
def energy(subject: Subject, settings: ScoreSettings) -> pd.DataFrame:
    """Score how well each appliance's power in the next step is predicted, beside baselines.

    Returns
    -------
    DataFrame
        A row for each `appliance` and `model`, where (overall) is the summed load. `mae_w` is
        the mean absolute error and `average_w` the mean power, both in watts, over the scored
        `steps`. `mape` is their ratio. Last are `no_better_than_baseline` and the `key`.
    """
    return energy_table(_results(subject, settings), subject.names)


def _forecast_notes(subject: Subject, settings: ChosenModels) -> list[str]:
    if "forecaster" not in settings.models:
        return []
    trained = subject.forecaster(settings.forecaster)
    return [trained.latest.note if trained and trained.latest else _NOT_STORED.format("forecaster")]


@analysis(ChosenModels, [LOADS], _forecast_notes)
def forecast(subject: Subject, settings: ChosenModels) -> pd.DataFrame:
    """Forecast which appliances will be on soon after the record ends.

    Returns
    -------
    DataFrame
        A row for each `appliance` and `horizon_minutes`. `probability` is that of being on at
        some moment within that horizon of `time`, the end of the latest data. `is_on` is its
        state then, and `next_w` its expected watts in the next step. Both are empty while its
        sensor is silent.
    """
    trained = subject.forecaster(settings.forecaster) if "forecaster" in settings.models else None
    latest = trained.latest if trained else None
    end = clock.to_local(latest.minute if latest else 0, subject.house.timezone)
    rows = [
        (end, subject.names[each.key], minutes, probability, each.is_on, each.next_watts)
        for each in (latest.appliances if latest else ())
        for minutes, probability in each.probabilities
    ]
    columns = ["time", "appliance", "horizon_minutes", "probability", "is_on", "next_w"]
    return pd.DataFrame(rows, columns=columns).astype({"is_on": "boolean", "next_w": float})
