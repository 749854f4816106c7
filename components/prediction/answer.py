"""The plain answer at the top of the page."""

from collections.abc import Mapping, Sequence

from dash import html
from dash.development.base_component import Component

from analytics.prediction.scores import Model, StateScore, Task
from analytics.prediction.steps import Steps
from components.base import words
from components.base.blocks import stat, stats, term
from components.prediction.terms import MEANINGS, MODELS, duration_in_words, moment, share

Overall = Mapping[Model, StateScore]

_QUESTIONS = {
    Task.STATE: "On or off",
    Task.FAILED_SENSOR: "If its sensor fails",
    Task.ENERGY: "Its power",
}


def sentences(overall: Overall, step: int) -> str:
    """Return how often each model is right, in sentences. `step` is in minutes."""
    now = overall[Model.SAME_AS_NOW]
    spmm, forecaster = overall.get(Model.SPMM), overall.get(Model.FORECASTER)
    said = [f"Will an appliance be on within the next {duration_in_words(now.horizon * step)}?"]
    if spmm:
        said.append(f"The SPMM is right {share(spmm.correct)} of the time.")
        verdict = f"{'better' if now.errors < spmm.errors else 'worse'}: {share(now.correct)}"
        if now.errors == spmm.errors:
            verdict = "just as well"
        said.append(f"Merely repeating the current state does {verdict}.")
    if forecaster:
        said.append(
            f"The forecaster is right {share(forecaster.correct)} of the time, "
            f"{against(forecaster, now)} repeating the current state."
        )
    best = min(overall.values(), key=lambda each: each.errors)
    rivals = [each for each in (now, spmm, forecaster) if each]
    if best.model.is_baseline and all(best.errors < each.errors for each in rivals):
        said.append(f"The baseline “{MODELS[best.model]}” does best of all: {share(best.correct)}.")
    return " ".join(said)


def figures(overall: Overall, steps: Steps | None) -> Component:
    """Return cards of the overall scores. A model that is not computed yet keeps its place."""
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
        duration_in_words(steps.step) if steps else words.DASH,
        f"Scored from {moment(steps.split_minute, steps.timezone)}" if steps else "No score yet",
    )
    return stats(*shown, step)


def worthwhile(gains: Mapping[Task, Sequence[tuple[str, float]]]) -> Component:
    """Return a list of the appliances worth a model at each task, from (name, gain) pairs."""
    rows = []
    for task, found in gains.items():
        named = words.some([f"{name} ({gain:.0%})" for name, gain in found], 5)
        rows += [html.Dt(_QUESTIONS[task]), html.Dd(named or "None")]
    return html.Dl(rows, id="prediction-gains")


def against(score: StateScore, rival: StateScore) -> str:
    """Return a phrase that compares two scores, such as "with 12% fewer errors than"."""
    if score.errors == rival.errors:
        return "with as many errors as"
    if score.errors > rival.errors:
        return f"with {words.counted(score.errors - rival.errors, 'more error')} than"
    fewer = 100 * (rival.errors - score.errors) // rival.errors
    return f"with {fewer}% fewer errors than" if fewer else "with slightly fewer errors than"
