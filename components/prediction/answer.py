"""How often each model is right about the whole house, in sentences."""

from collections.abc import Mapping

from analytics.prediction.scores import Model, StateScore
from components.base import words
from components.prediction.terms import MODELS, duration_in_words, share


def sentences(overall: Mapping[Model, StateScore], step: int) -> str:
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


def against(score: StateScore, rival: StateScore) -> str:
    """Return a phrase that compares two scores, such as "with 12% fewer errors than"."""
    if score.errors == rival.errors:
        return "with as many errors as"
    if score.errors > rival.errors:
        return f"with {words.counted(score.errors - rival.errors, 'more error')} than"
    fewer = 100 * (rival.errors - score.errors) // rival.errors
    return f"with {fewer}% fewer errors than" if fewer else "with slightly fewer errors than"
