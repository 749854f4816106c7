"""The plain answer at the top of the page."""

from collections.abc import Mapping

import pandas as pd
from dash.development.base_component import Component

from analytics.prediction.scores import OVERALL, Model, StateScore, Task
from analytics.prediction.steps import Steps
from components import words
from components.blocks import stat, stats, term
from components.prediction.terms import MEANINGS, MODELS, duration, moment, share

Overall = Mapping[Model, StateScore]

CLEAR_GAIN = 0.1  # of the best baseline's error
NAMED = 5


def sentences(overall: Overall, step: int) -> str:
    now = overall[Model.SAME_AS_NOW]
    spmm, forecaster = overall.get(Model.SPMM), overall.get(Model.FORECASTER)
    said = [f"Will an appliance be on within the next {duration(now.horizon * step)}?"]
    if spmm:
        said.append(f"The SPMM is right {share(spmm.correct)} of the time.")
        if now.errors < spmm.errors:
            said.append(f"Merely repeating the current state does better: {share(now.correct)}.")
        else:
            verdict = (
                "just as well" if now.errors == spmm.errors else f"worse: {share(now.correct)}"
            )
            said.append(f"Merely repeating the current state does {verdict}.")
    if forecaster:
        said.append(
            f"The forecaster is right {share(forecaster.correct)} of the time, "
            f"{against(forecaster, now)} repeating the current state."
        )
    best = min(overall.values(), key=lambda each: each.errors)
    if best.model.is_baseline and all(
        best.errors < each.errors for each in (now, spmm, forecaster) if each
    ):
        said.append(f"The baseline “{MODELS[best.model]}” does best of all: {share(best.correct)}.")
    return " ".join(said)


def figures(overall: Overall, steps: Steps | None) -> Component:
    """A model that is not computed yet keeps its place."""
    shown = [
        stat(
            term(MODELS[model], MEANINGS[model]),
            share(score.correct) if (score := overall.get(model)) else words.DASH,
            f"{score.steps - score.errors:,} of {score.steps:,} right" if score else "No score yet",
        )
        for model in (Model.SPMM, Model.SAME_AS_NOW, Model.FORECASTER)
    ]
    about = (
        "Models learn from the data before the split. Each appliance is then predicted at every "
        "later step that has no gap around it."
    )
    step = stat(
        term("Predicted in steps of", about),
        duration(steps.step) if steps else words.DASH,
        f"Scored from {moment(steps.split_minute, steps.timezone)}" if steps else "No score yet",
    )
    return stats(*shown, step)


def gains(rows: pd.DataFrame, task: Task) -> str:
    """Which appliances are worth a model, from each model's score and the best baseline's."""
    model = Model.FORECASTER if Model.FORECASTER.value in rows else Model.SPMM
    rows = rows[(rows.index != OVERALL) & (rows["steps"] > 0)]
    errors = rows[[model.value, "best"]].astype(float)
    if task is not Task.ENERGY:
        errors = 1 - errors
    cut = (1 - errors[model.value] / errors["best"]).sort_values(ascending=False)
    worthwhile = cut[cut >= CLEAR_GAIN]
    lead = "With an appliance’s own sensor dead, the" if task is Task.FAILED_SENSOR else "The"
    lead += " forecaster" if model is Model.FORECASTER else " SPMM"
    if worthwhile.empty:
        return f"{lead} does not clearly beat the best baseline for any appliance."
    named = [f"{rows['appliance'][str(key)]} ({gain:.0%})" for key, gain in worthwhile.items()]
    if len(named) > NAMED + 1:
        named[NAMED:] = [f"{len(named) - NAMED} more"]
    rest = words.counted(len(rows) - len(worthwhile), "other")
    little = f" For {rest}, it gains under {CLEAR_GAIN:.0%}." * (len(worthwhile) < len(rows))
    return f"{lead} cuts the error of the best baseline for {words.listed(named)}.{little}"


def against(score: StateScore, rival: StateScore) -> str:
    if score.errors == rival.errors:
        return "with as many errors as"
    if score.errors > rival.errors:
        return f"with {words.counted(score.errors - rival.errors, 'more error')} than"
    fewer = 100 * (rival.errors - score.errors) // rival.errors
    return f"with {fewer}% fewer errors than" if fewer else "with slightly fewer errors than"
