"""The Rules page's link, and the services that answer it."""

from datetime import date, timedelta

import numpy as np
import pytest

from analytics.associations.compare import Change, leading_changes
from analytics.associations.presets import PRESETS, Status
from analytics.associations.rules import rule_table
from analytics.model.clock import MINUTES_A_DAY
from components.base import day_count
from harness.files import four_appliances, write_table
from harness.servers import ROOT
from harness.stores import import_file, run_jobs, using
from services.runs import open_run
from services.views import thresholds
from services.views.days import count_days
from services.views.query import BadSetting
from services.views.rules import evidence, found, periods
from services.views.rules.query import RuleId, RulesQuery


def query(search=""):
    return RulesQuery.parse(dict(each.split("=") for each in search.split("&") if each))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """After 60 days with the tv, the lamp is never on again, and the radio's meter stops."""
    folder, series = tmp_path_factory.mktemp("rules"), four_appliances(120)
    series["radio"] = series["lamp"] / 2
    series["lamp"][60 * MINUTES_A_DAY :] = 0
    series["radio"][60 * MINUTES_A_DAY :] = np.nan
    with using({"COLOAD_HOME": str(folder / "home")}):
        yield import_file(write_table(folder / "a.parquet", series))


@pytest.mark.parametrize(
    ("search", "change", "expected"),
    [
        ("hour=22-2", {}, "hour=22-2"),
        ("hour=07 – 07", {}, "hour=7"),
        ("confidence=0.75&q=0.05&away=no", {}, "tab=same-hour"),
        ("background=yes&confidence=0", {}, "background=yes&confidence=0"),
        ("preset=paper&background=yes&away=no", {}, "preset=paper&away=no"),
        ("confidence=0.9&hour=3", {"preset": "paper"}, "preset=paper&hour=3"),
        ("preset=paper", {"preset": "default"}, "tab=same-hour"),
        ("confidence=0.9", {"confidence": ""}, "tab=same-hour"),
        ("hour=3&rule=a,b,3&day=2020-01-01", {"by": "month"}, "by=month"),
        ("rule=a,b,3&day=2020-01-01", {"rule": "b,a,3"}, "rule=b,a,3"),
    ],
)
def test_a_link_holds_only_what_differs_from_its_preset(search, change, expected):
    changed = query(search).changed(**change)
    assert changed.search().lstrip("?") == expected
    assert query(expected) == changed


@pytest.mark.parametrize(
    "search",
    [
        "hour=24",
        "hour=1-2-3",
        "hour=٣",
        "slot=3",
        "by=month&hour=3",
        "by=weekday&slot=0",
        "rule=tv",
        "rule=tv,tv,3",
        "rule=tv,lamp,24",
        "rule=tv,toaster,3",
        "when=toaster",
        "confidence=75",
        "preset=other",
        "day=1999-01-01",
    ],
)
def test_a_mangled_link_names_its_culprit(run, search):
    with pytest.raises(BadSetting) as caught:
        found.answer(run, query(search))
    assert caught.value.parameter == search.split("&")[-1].split("=")[0]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_bare_link_gives_its_presets_rules(run, preset):
    asked = query(f"preset={preset}")
    table, passing = found.rule_table(run, asked)
    assert asked.selection == PRESETS[preset].days
    assert table.equals(rule_table(found.counts(run, asked), PRESETS[preset].limits))
    assert passing == len(table) == sum(found.rules_by_slot(run, asked)) > 0


def test_a_stopped_meter_is_not_an_ended_habit(run):
    statuses = found.answer(run, query("hour=21")).statuses
    assert (statuses[Status.EXPIRED], statuses[Status.METER_STOPPED]) == (1, 4)


def test_a_candidate_is_unproven_only_if_it_fails_the_usual_limits(run):
    [strict] = found.answer(run, query("when=lamp&then=tv&kwh=999")).candidates
    [weak] = found.answer(run, query("when=tv&then=lamp")).candidates
    assert (strict.is_proven, weak.is_proven) == (True, False)
    assert weak.reason == "confidence of 50.0% is under 75.0%"


@pytest.mark.parametrize("search", ["rule=tv,lamp,21", "by=weekday&days=weekends&rule=tv,radio,6"])
def test_a_rules_totals_agree_with_its_days(run, search):
    asked = query(search)
    totals, days = (
        ask(run, asked, asked.opened) for ask in (evidence.figures, evidence.day_by_day)
    )
    for name in ("both", "antecedent_only", "consequent_only", "neither", "interval"):
        assert getattr(totals, name) == getattr(days, name)
    assert totals.both > 0


def test_traces_open_on_the_last_day_that_held_and_lead_to_a_failure(run):
    first, rule = run.info.summary.first_day, RuleId("tv", "lamp", 21)
    shown = evidence.traces(run, query(), rule)
    days = [(each - first).days for each in (shown.day, shown.earlier, shown.later, shown.failure)]
    assert days == [59, 58, 61, 119]
    assert [watts[21 * 60] for watts in shown.watts] == [120, 40]
    failed = evidence.traces(run, query(f"day={shown.failure}"), rule)
    assert (failed.outcome, failed.later, failed.watts[1].max()) == ("failed", None, 0)


def test_periods_default_to_halves_and_show_what_went(run):
    compared = periods.comparison(run, query("hour=21"))
    assert (compared.before.counted, compared.after.counted, compared.overlap) == (60, 60, False)
    assert compared.tally[Change.NO_DATA] == 4  # the radio's
    assert set(zip(compared.rules.antecedent, compared.rules.change, strict=True)) >= {
        ("tv", "went")
    }
    turn = run.info.summary.first_day + timedelta(days=20)
    assert periods.comparison(run, query(f"after_start={turn}")).before.counted == 20
    assert periods.comparison(run, query(f"before_end={date.max}")).after.counted == 0
    assert periods.comparison(run, query(f"after_start={date.min}")).before.counted == 0


def test_a_season_is_compared_with_all_others_where_the_record_lacks_its_opposite(run):
    assert [periods.opposite(run, each) for each in ("winter", "summer")] == [None, "winter"]
    compared = periods.comparison(run, query("versus=winter"))
    assert (compared.before.counted, compared.after.counted, compared.overlap) == (60, 60, False)
    told = leading_changes(compared.rules, 5)
    assert ("tv", "lamp", "appeared") in told.set_index(
        ["antecedent", "consequent", "change"]
    ).index


def test_picking_an_hour_only_hides_compared_rules(run):
    every, one = (periods.comparison(run, query(each)) for each in ("", "hour=21"))
    assert one.rules.equals(every.rules[every.rules.hour == 21])
    assert one.by_slot == every.by_slot and one.by_slot[21] == len(one.rules) > 0


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("season=spring", "Over 60 days."),
        (
            "season=autumn",
            "This record has no autumn days. It runs from 1 Jan 2024 to 29 Apr 2024.",
        ),
        ("days=weekends&end=2024-01-05", "This record has no weekend days in the chosen dates."),
    ],
)
def test_the_days_are_counted_or_their_lack_explained(run, search, expected):
    assert day_count.over(count_days(run, query(search).selection)).startswith(expected)


@pytest.mark.parametrize(
    ("shared", "asked", "changes"),
    [
        (
            "days=weekends&tab=same-hour",
            "start=2020-02-29&lift=2&tab=compare&day=2020-02-29&hour=3",
            "lift=2&hour=3",
        ),
        ("days=weekends", "by=week&slot=9&preset=paper&utm_source=x&ref=y", ""),
        ("involving=tv&confidence=0.5&hour=7", "involving=&confidence=&hour=", ""),
        ("lift=2&q=0.01", "lift=1&q=1&together=1&background=yes&parts=yes", ""),
        ("preset=paper", "q=0.5&parts=no&utility=0", "q=0.5&parts=no"),
        (
            "when=tv,lamp&then=tv&status=new",
            "when=lamp,radio&then=radio&status=fading",
            "when=lamp",
        ),
        ("hour=22-2", "hour=0-9", "hour=0-2"),
        ("hour=22-2", "hour=9", ""),
        ("hour=22-2", "hour=2-22", ""),
        ("view=matrix&sort=lift", "view=table&sort=", "view=table&sort="),
        ("tab=compare", "hour=3&lift=2&unchanged=yes&versus=winter&tab=same-hour", "hour=3"),
        ("ratio=2&weak=no", "ratio=1&kw=1&weak=yes&pair_q=1&lift=2&hour=3", "kw=1&hour=3"),
        ("tab=compare&compare=pairs", "hour=3&kw=1&compare=rules", ""),
        ("tab=follow-on", "share=0.9&times=1&unproven=yes&delay=5&follow_q=1", "share=0.9"),
    ],
)
def test_a_guest_can_only_narrow_a_query(shared, asked, changes):
    values = dict(each.split("=") for each in asked.split("&"))
    assert query(shared).narrowed(values) == query(f"{shared}&{changes}")


def test_the_other_run_is_at_five_watts_and_then_automatic_again(run):
    automatic = thresholds.in_force(run)
    for expected in (thresholds.InForce(5, 5), automatic):
        thresholds.request_other(open_run(run.house_id))
        run_jobs("edit")
        assert thresholds.in_force(open_run(run.house_id)) == expected
    assert not automatic.is_papers


def test_the_papers_view_points_to_the_rule_that_it_overstates_most(tmp_path, sqlite_store):
    heater, laptop = np.zeros((2, 20, MINUTES_A_DAY))
    heater[:5, :60], laptop[2:, :60] = 900, 50
    series = {"heater": heater.ravel(), "laptop": laptop.ravel()}
    run = import_file(write_table(tmp_path / "a.parquet", series))
    doubts = found.answer(run, query("preset=paper")).doubts
    assert (doubts.unreliable, doubts.chance, doubts.worst_score) == (1, 1, 1)
    assert (doubts.worst.consequent, doubts.worst.confidence) == ("laptop", 3 / 5)


def test_every_link_parameter_is_documented():
    manual = (ROOT / "docs/links.md").read_text()
    assert [field for field in RulesQuery.model_fields if f"`{field}`" not in manual] == []


def test_thresholds_are_automatic_again_after_a_look_at_the_papers(tmp_path, sqlite_store):
    run = import_file(write_table(tmp_path / "a.parquet", four_appliances(2)))
    for is_set in (True, False):
        thresholds.request_other(open_run(run.house_id))
        run_jobs("edit")
        assert open_run(run.house_id).house["tv"].threshold_is_set == is_set


def test_a_look_at_the_papers_threshold_loses_none_that_an_analyst_set(tmp_path, sqlite_store):
    run = import_file(write_table(tmp_path / "a.parquet", four_appliances(2)), threshold_w=33)
    for expected in (5, 33):
        thresholds.request_other(open_run(run.house_id))
        run_jobs("edit")
        assert open_run(run.house_id).house["tv"].threshold_w == expected
