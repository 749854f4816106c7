"""The Prediction page's link, and what its services make of small houses with known answers."""

from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.prediction.forecaster.estimator import (
    CalibrationBin,
    EstimatorInfo,
    FeatureImportance,
)
from analytics.prediction.scores import OVERALL, Model, Scores, StateScore, Task
from analytics.prediction.steps import Steps
from components.prediction import accuracy, answer
from components.prediction import timeline as charts
from harness.files import four_appliances, write_days, write_table
from harness.houses import house_of, minute
from harness.servers import ROOT
from harness.stores import import_file, run_jobs
from services.jobs.records import list_jobs
from services.runtime.actor import Actor, Level, acting_as
from services.views.prediction import forecasts, jobs, timeline
from services.views.prediction.query import PredictionQuery
from services.views.prediction.scores import RunScores, run_scores
from services.views.query import BadSetting

parse = PredictionQuery.parse


@pytest.fixture
def add(sqlite_store, tmp_path):
    """Import a house, and compute its default SPMM."""

    def imported(series, *start, **choices):
        run = import_file(
            write_table(tmp_path / "a.parquet", series, *start), models=True, **choices
        )
        run_jobs("spmm")
        return run

    return imported


@pytest.mark.parametrize("typed", ["0, 5, 30.5", "30.5 0 5", "0;5;5;30.5", "0 W, 5w, 30.50 W"])
def test_bands_are_read_as_they_are_typed(typed):
    query = parse({"bands": "tv:0:100"})
    query = query.changed(bands=query.bands_with("fridge", typed))
    assert query.search() == "?bands=fridge:0:5:30.5,tv:0:100"
    assert query.spmm.bands == (("fridge", (0, 5, 30.5)), ("tv", (0, 100)))
    assert query.changed(bands=query.bands_with("tv", " ")).bands == ("fridge:0:5:30.5",)


def test_a_link_is_refused_for_the_part_that_is_wrong(add):
    run = add(four_appliances(3))
    for field, value, reason in [
        ("m", "61", "at most 60"),
        ("r", "1", "below 1"),
        ("bands", "tv:low", "numbers of watts"),
        ("bands", "oven:0:5", "oven"),
        ("appliance", "oven", "oven"),
        ("task", "mains_assisted", "state, 15min, 60min, failed_sensor"),
        ("day", "2024-01-04", "outside the record"),
        ("at", "9999-12-31T23:59:00Z", "outside the record"),
    ]:
        with pytest.raises(BadSetting, match=reason) as error:
            parse({field: value}).check(run)
        assert error.value.parameter == field


def test_settings_past_a_limit_are_refused_before_any_job_is_made(add):
    run, query = add(four_appliances(3)), parse({"m": 10, "k": 9})
    queued = list_jobs()
    found = jobs.status(run, query, "spmm")
    assert found.state == "refused" and "87,380 sequences, and the limit is 25,000" in found.detail
    with pytest.raises(InputError, match="the limit is 25,000"):
        jobs.request(run, query, "spmm")
    jobs.request(run, PredictionQuery(), "spmm")  # It is there already.
    assert list_jobs() == queued


def test_a_sweep_holds_the_present_values_and_drops_those_past_a_limit(monkeypatch):
    house, query = house_of(four_appliances(1)), parse({"m": 7, "r": 0.25})
    assert query.sweep(house).m == (2, 3, 5, 7, 10, 15) and 0.25 in query.sweep(house).r
    monkeypatch.setattr("analytics.prediction.settings.MAX_SEQUENCES", 400)
    assert query.sweep(house).k == (2, 3, 4, 5)
    query.sweep(house).check(house)


def test_the_days_of_the_timeline_add_up_to_the_scores(add):
    run, query = add(four_appliances(5)), parse({"split": "2024-01-04", "appliance": "fridge"})
    jobs.request(run, query, "spmm")
    run_jobs("spmm")
    for task in (Task.STATE, Task.FAILED_SENSOR):
        days = [
            timeline.shown_timeline(run, query.changed(day=date(2024, 1, d), task=task))
            for d in (4, 5)
        ]
        row = (
            run_scores(run, query).table(Model.SPMM, task, run.names).set_index("id").loc["fridge"]
        )
        assert sum(each.line.known.sum() for each in days) == row["steps"] == 2 * 1440 - 5
        assert sum(each.line.wrong.sum() for each in days) == round(row["wrong"] * row["steps"]) > 0


def test_appliances_are_ranked_by_the_errors_that_the_best_model_avoids(add):
    run = add(four_appliances(6))
    run_jobs("forecaster")
    assert PredictionQuery().target(run.house) == "lamp"  # on longer than all but the fridge
    rows = run_scores(run).comparison(Task.STATE, run.names)
    assert rows.index[0] == OVERALL and rows["gain"][1:].dropna().is_monotonic_decreasing
    fridge = rows.loc["fridge"]
    assert fridge["winner"] == "forecaster" and fridge["gain"] > 0.9
    assert fridge["gain"] == pytest.approx(1 - (1 - fridge["forecaster"]) / (1 - fridge["best"]))


def scored(model, errors):
    """A result with these errors in 100 steps by appliance, where "same as now" makes 20."""
    states = [
        StateScore(key, Task.STATE, 5, who, 0, 0, 0, 0)
        if wrong is None
        else StateScore(key, Task.STATE, 5, who, 0, made, 0, 100 - made)
        for key, wrong in errors.items()
        for who, made in ((model, wrong), (Model.SAME_AS_NOW, 20))
    ]
    return SimpleNamespace(scores=Scores(5, tuple(states)))


def test_the_best_of_both_models_and_the_baselines_is_named_for_every_appliance():
    spmm = scored(Model.SPMM, {"dead": None, "tie": 20, "lost": 30, "fridge": 15, "tv": 5, "pc": 8})
    forecaster = scored(
        Model.FORECASTER, {"dead": None, "tie": 20, "lost": 21, "fridge": 10, "tv": 25, "pc": 9}
    )
    rows = RunScores(spmm, forecaster).comparison(Task.STATE, {})
    assert list(rows.index) == ["tv", "pc", "fridge", "dead", "tie", "lost"]
    winners = ["spmm", "spmm", "forecaster", "", "same_as_now", "same_as_now"]
    assert list(rows["winner"].fillna("")) == winners
    assert list(rows["gain"].dropna()) == [0.75, 0.6, 0.5]
    assert accuracy.sentence(rows, Task.STATE, Steps(0, 60, 9, 0, "UTC"), 5) == (
        "Will it be on within 5 hours? The SPMM is best for 2 of 5 appliances, "
        "a simple baseline for 2 and the forecaster for 1."
    )
    early = RunScores(spmm, None).comparison(Task.STATE, {})
    assert early["forecaster"].isna().all() and early["winner"]["fridge"] == "spmm"
    assert RunScores(spmm, forecaster).comparison(Task.ENERGY, {}).empty


@pytest.mark.parametrize(
    "link", [{"m": "10"}, {"table": "forecaster"}, {"chart": "energy"}, {"state_sort": "-f1"}]
)
def test_a_short_link_of_0_1_0_still_opens_the_papers_tables(link):
    tables = parse(link)
    assert (tables.tab, tables.values().keys()) == ("scores", link.keys())
    assert tables.changed(**dict.fromkeys(link)).search() == "?tab=scores"
    summary = tables.changed(tab="summary")
    assert parse(summary.values()).tab == summary.changed(r=0.3).tab == parse({}).tab == "summary"


def test_each_step_of_a_repeated_hour_can_be_chosen(add):
    run = add(four_appliances(3), minute("2024-10-25T00:00Z"), timezone="Europe/Zurich")
    query = parse({"day": "2024-10-27"})
    shown = timeline.shown_timeline(run, query)
    assert len(shown.line.minutes) == 25 * 60
    for place in (150, 210):  # both 02:30
        assert timeline.shown_timeline(run, query.changed(**shown.at(place))).chosen == place
    drawn = charts.chart(shown.line, "spmm", 1, "Europe/Zurich", None, "")
    assert "before the clock change" in drawn["layout"]["xaxis"]["title"]["text"]


def test_what_comes_next_borrows_only_an_earlier_forecaster_and_never_for_a_pinned_run(
    sqlite_store, tmp_path
):
    series = {"fridge": four_appliances(5)["fridge"]}  # on for the first 20 minutes of every 50

    def add_days(first, last, to=None):
        path = write_days(tmp_path / "a.parquet", series, first, last)
        return import_file(path, to=to, models=True)

    first = add_days(0, 1)
    second = add_days(1, 3, first)
    run_jobs("spmm")
    usual = PredictionQuery()
    assert forecasts.next_forecast(second, usual) is None
    run_jobs("forecaster")
    own = forecasts.next_forecast(second, PredictionQuery(run=second.id))
    assert own.latest.minute == minute("2024-01-04T00:00Z")
    found = forecasts.next_forecast(third := add_days(3, 4, second), usual)
    assert (found.trained_on.number, found.latest.minute) == (2, minute("2024-01-05T00:00Z"))
    [fridge] = found.latest.appliances
    assert (fridge.is_on, fridge.since_minutes) == (True, 4 * 1440 % 50)
    assert forecasts.next_forecast(third, PredictionQuery(run=third.id)) is None
    assert forecasts.next_forecast(first, usual) is None


def test_calibration_pools_by_steps_and_importances_over_the_trees_that_decide():
    def forecast(key, bins, *importances, chosen=Model.FORECASTER):
        calibration = tuple(CalibrationBin(*each) for each in bins)
        shares = tuple(FeatureImportance(*each) for each in importances)
        return EstimatorInfo(
            key, Task.STATE, 5, (), chosen=chosen, importances=shares, calibration=calibration
        )

    found = [
        forecast("tv", [(30, 0.92, 1.0)], ("OTHER", "lamp", 0.6), ("TIME", "", 0.4)),
        forecast("lamp", [(5, 0.0, 0.2), (10, 1.0, 0.6)], ("OTHER", "tv", 1.0)),
        forecast("fan", [], ("POWER", "", 1.0), chosen=Model.SAME_AS_NOW),
    ]
    pooled = [
        (each.steps, each.predicted, each.observed) for each in forecasts.pooled_calibration(found)
    ]
    np.testing.assert_allclose(pooled, [(5, 0, 0.2), (40, 0.94, 0.9)])
    assert forecasts.mean_importances(found, {}) == [("other appliances", 0.8), ("the clock", 0.2)]
    assert forecasts.mean_importances(found[:1], {"lamp": "Desk lamp"})[0] == ("Desk lamp", 0.6)


@pytest.mark.parametrize(
    ("errors", "ending"),
    [
        (
            {"spmm": 1200},
            "88.0% of the time. Merely repeating the current state does better: 95.0%.",
        ),
        ({"spmm": 500}, "Merely repeating the current state does just as well."),
        (
            {"spmm": 1},
            "over 99.9% of the time. Merely repeating the current state does worse: 95.0%.",
        ),
        ({"forecaster": 101}, "with 79% fewer errors than repeating the current state."),
        ({"forecaster": 501}, "with 1 more error than repeating the current state."),
        ({"spmm": 400, "always_off": 300}, "The baseline “Always off” does best of all: 97.0%."),
    ],
)
def test_the_answer_says_who_does_better(errors, ending):
    overall = {
        Model(model): StateScore(OVERALL, Task.STATE, 5, Model(model), 0, wrong, 0, 10_000 - wrong)
        for model, wrong in ({"same_as_now": 500} | errors).items()
    }
    said = answer.sentences(overall, step=60)
    assert said.startswith("Will an appliance be on within the next 5 hours?")
    assert said.endswith(ending)


def test_a_viewer_sees_what_is_missing_but_cannot_start_or_stop_it(add):
    run, query = add(four_appliances(2)), PredictionQuery()
    with acting_as(Actor("viewer", Level.VIEWER)):
        states = [jobs.status(run, query, kind).state for kind in ("spmm", "forecaster", "sweep")]
        assert states == ["ready", "working", "missing"]
        for action, kind in ((jobs.request, "sweep"), (jobs.cancel, "forecaster")):
            with pytest.raises(InputError, match="can look but not change"):
                action(run, query, kind)


def test_every_parameter_of_the_link_is_documented():
    manual = "".join((ROOT / f"docs/{each}.md").read_text() for each in ("links", "prediction"))
    assert [name for name in PredictionQuery.model_fields if f"`{name}`" not in manual] == []
