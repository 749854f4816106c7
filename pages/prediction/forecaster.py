"""The Forecaster tab: each task's score, the model chosen for each appliance, and its inputs."""

from typing import Any

from dash import Output, callback, html

from components.base.blocks import card, controls, plain_table, side_by_side
from components.charts.figures import graph
from components.controls.grid import Column
from components.prediction import forecaster, scores
from components.prediction.forecaster import choices_sentence
from components.prediction.terms import MEANINGS, case_title, share
from pages.framework.table import Sheet
from pages.framework.view import Stored
from pages.prediction.view import appliance_select, part, table, task_select, view
from services.runs import Run
from services.views.prediction import forecasts
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import run_scores

_CHOSEN = "The trees decide only where they clearly beat every baseline in the training part"
_HOW, _HOW_POWER = (
    Column(field, title, hint=_CHOSEN, width=300, options={"tooltipField": field, "flex": 900})
    for field, title in (
        ("how", "How it predicts on or off"),
        ("how_power", "How it predicts power"),
    )
)
_COLUMNS = [scores.APPLIANCE, scores.CORRECT, scores.BEST, scores.VERDICT, _HOW]


def _sheet(stored: Stored) -> Sheet:
    run, query = view.read(stored)
    rows = scores.with_verdicts(forecasts.case_table(run, query))
    has_power = query.task == "state" and rows["how_power"].notna().any()
    columns = [*_COLUMNS, *([_HOW_POWER] if has_power else [scores.F1, scores.MCC, scores.STEPS])]
    return Sheet(f"forecaster {query.task}", columns, rows)


_TABLE = table("forecasts", _sheet, "forecast_sort", "task")


def layout(run: Run, query: PredictionQuery) -> list[Any] | None:
    if (result := run_scores(run, query).forecaster) is None:
        return None
    cases = query.cases(run.house)
    titles = [case_title(each.task, each.minutes) for each in cases.values()]
    overall = scores.with_verdicts(forecasts.overall_by_case(result, cases))
    rows = [
        [
            title,
            share(row["correct"], 2),
            share(row["best"], 2),
            html.Span(row["verdict"], className="worse" if row["is_worse"] else ""),
            f"{row['steps']:,}",
        ]
        for title, row in zip(titles, overall.to_dict("records"), strict=True)
    ]
    headings = ["Task", "Correct", "Best baseline", "Against the baselines", "Steps scored"]
    mains = (
        "The mains includes every appliance, so the score with it is given apart."
        if run.house.mains
        else "This house has no mains channel, so there is no score with one."
    )
    return [
        card(
            "Each task, over all appliances",
            plain_table("Each task", headings, rows),
            about=f"{MEANINGS['forecaster']} With a failed sensor, nothing from the appliance "
            f"or from a channel that includes it is an input. {mains}",
        ),
        controls(task_select(run, query), appliance_select(run, query, "All appliances")),
        side_by_side(
            card(
                "Calibration",
                graph("prediction-calibration", "Calibration", forecaster.HEIGHT),
                about="Of the scored steps given 70%, about 70% should turn out on.",
            ),
            card(
                "What it relies on",
                graph("prediction-importances", "What the forecaster relies on", forecaster.HEIGHT),
                about="How much each input helped the trees in training. It shows no cause.",
            ),
        ),
        card(
            "Each appliance", html.P(id="prediction-choices", className="answer"), _TABLE.layout()
        ),
    ]


@callback(
    Output("prediction-calibration", "figure"),
    Output("prediction-importances", "figure"),
    Output("prediction-choices", "children"),
    part("trust", "task", "appliance"),
)
def draw(stored: Stored) -> tuple[Any, ...]:
    run, query = view.read(stored)
    found = forecasts.chosen_estimators(run, query)
    return (
        forecaster.calibration(forecasts.pooled_calibration(found)),
        forecaster.importance(forecasts.mean_importances(found, run.names)),
        _choices(run, query.changed(appliance=None)),
    )


def _choices(run: Run, query: PredictionQuery) -> str:
    if (result := run_scores(run, query).forecaster) is None or result.note:
        return ""
    case, found = query.cases(run.house)[query.task], forecasts.chosen_estimators(run, query)
    told = choices_sentence(result.scores, case.task, case.horizon, found)
    return f"{case_title(case.task, case.minutes)}: {told}"
