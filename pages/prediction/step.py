"""What a model said at the chosen step of the timeline, and why."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from components.prediction.step import certainty_text, window_table
from components.prediction.terms import SUBJECTS, duration_in_words, moment, share
from services.runs import Run
from services.views.prediction.query import PredictionQuery
from services.views.prediction.timeline import Explanation, ShownTimeline, forecast_grounds


def explained(
    run: Run, query: PredictionQuery, shown: ShownTimeline, why: Explanation | None
) -> list[Any]:
    """Return what the model said at the chosen step, whether it was right, and its grounds."""
    if (at := shown.chosen) is None:
        return [dmc.Text("Click the timeline, or use the buttons here.", className="quiet")]
    line, name, zone = shown.line, run.names[shown.key], run.house.timezone
    horizon = duration_in_words(line.horizon_minutes)
    said = (
        f"{moment(int(line.minutes[at]), zone)}: {SUBJECTS[query.model]} said that {name} would "
        f"{'' if line.predicted_on[at] else 'not '}be on within {horizon}."
    )
    outcome = "It was wrong." if line.wrong[at] else "It was right."
    if not line.known[at]:
        outcome = "The data has a gap here, so this step is not scored."
    verdict = html.P(f"{said} {outcome}", className="answer")
    if (basis := forecast_grounds(shown, run.names)) is not None:
        chance = share(float(line.certainty[at]))
        return [verdict, dmc.Text(f"Its probability of on was {chance}. {basis}.")]
    if why is None:
        return [verdict]
    return [
        verdict,
        certainty_text(why, shown.task, name, is_weighted=query.certainty == "wavg"),
        window_table(why, shown.result.steps, run.names, line.known[at]),
    ]
