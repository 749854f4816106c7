"""A pinned link means the same whatever the defaults become."""

from dataclasses import replace
from datetime import date
from importlib import import_module
from urllib.parse import parse_qsl

import pytest
from pydantic import create_model

from analytics.analyses import ANALYSES, flexibility
from analytics.associations.presets import PRESETS, Limits
from analytics.flexibility.suggestions import Suggestion
from analytics.model.days import EVERY_DAY, DaySelection
from analytics.model.end_uses import Flexibility, LoadClass
from harness.files import laundry, write_table
from harness.stores import import_file
from services.runtime.cache import forget_everything
from services.views.appliances import AppliancesQuery
from services.views.clusters import ClustersQuery
from services.views.data import DataQuery
from services.views.flexibility import studies
from services.views.flexibility.query import FlexibilityQuery
from services.views.overview import OverviewQuery
from services.views.portfolio import PortfolioQuery
from services.views.prediction.query import PredictionQuery
from services.views.report import ReportQuery
from services.views.rules.query import RulesQuery

# Beside the orders of tables, all that a pinned link may leave out. None of it changes a number.
VIEW_ONLY = {
    OverviewQuery: "trace zoom",
    RulesQuery: "view more rule follow members period day",
    ClustersQuery: "",
    PredictionQuery: "columns day at",
    FlexibilityQuery: "",
    ReportQuery: "involving when then among status by hour slot unproven",  # which it refuses
    AppliancesQuery: "appliance",
    DataQuery: "unchanged",
    PortfolioQuery: "tab page",
}


def values(search):
    return dict(parse_qsl(search.removeprefix("?"), keep_blank_values=True))


@pytest.mark.parametrize("kind", VIEW_ONLY)
def test_every_field_is_pinned_or_is_known_to_change_no_number(kind):
    unsaid = kind.model_fields.keys() - values(kind().pinned("r1"))
    assert {each for each in unsaid if not each.endswith("sort")} == set(VIEW_ONLY[kind].split())


def test_no_page_takes_an_analysiss_setting_for_view_state():
    for kind in VIEW_ONLY.keys() - {ReportQuery}:
        for each in ANALYSES.values():
            if issubclass(kind, each.settings):
                assert not kind.view_only() & each.settings.model_fields.keys()


@pytest.mark.parametrize(
    ("kind", "short"),
    [
        *((kind, "") for kind in VIEW_ONLY),
        (RulesQuery, "&preset=paper&hour=21&lift=2&sort=-lift"),
        (RulesQuery, "&by=month&slot=3&view=matrix&rule=a,b,3"),
        (ClustersQuery, "&preset=paper&k=3"),
    ],
)
def test_a_pinned_link_opens_as_the_short_one(kind, short):
    query = kind.parse(values(f"run=r1{short}"))
    opened = kind.parse(values(query.pinned("r1")))
    assert opened == query and opened.search() == f"?run=r1{short}"


@pytest.mark.parametrize("kind", [RulesQuery, ClustersQuery])
def test_a_pinned_link_can_still_switch_its_preset(kind):
    opened = kind.parse(values(kind().pinned("r1")))
    assert opened.changed(preset="paper") == kind(run="r1", preset="paper")


@pytest.mark.parametrize(
    ("kind", "defaults"),
    [
        (RulesQuery, {"hour": "17-20", "season": "summer", "delay": 60, "involving": ("tv",)}),
        (RulesQuery, {"preset": "paper", "follow_q": 0.01, "start": date(2020, 1, 1)}),
        (ClustersQuery, {"measure": "rhythm", "k": 4}),
        (PredictionQuery, {"m": 10, "r": 0.1, "split": date(2020, 1, 1)}),
        (FlexibilityQuery, {"peak": "16:00", "hours": 4, "resume": "23:00", "tariff": "own"}),
        (ReportQuery, {"peak": "16:00", "share": 0.9, "k": 3, "measure": "rhythm"}),
        (DataQuery, {"step": "1h"}),
        (PortfolioQuery, {"cycling": 100, "target": 5.0}),
    ],
)
def test_new_defaults_change_a_short_link_but_not_a_pinned_one(kind, defaults):
    fields = {
        name: (kind.model_fields[name].rebuild_annotation(), each)
        for name, each in defaults.items()
    }
    later, then = create_model("Later", __base__=kind, **fields), kind(run="r1")
    assert dict(later.parse(values(then.search()))) != dict(then)
    opened = later.parse(values(then.pinned("r1")))
    assert dict(opened) == dict(then) == dict(later.parse(opened.values()))


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("kind", [RulesQuery, ClustersQuery, OverviewQuery, ReportQuery])
def test_nor_does_a_new_preset(kind, preset, monkeypatch):
    then = kind(run="r1", preset=preset)
    short, pinned = then.search(), then.pinned("r1")
    days = DaySelection() if then.away else EVERY_DAY
    other = replace(PRESETS[preset], days=days, limits=Limits(min_lift=3), linkage="complete")
    monkeypatch.setitem(PRESETS, preset, other)
    assert kind.parse(values(short)) != then == kind.parse(values(pinned))


def test_a_height_goes_with_its_measure():
    cut = ClustersQuery(cut=0.5)
    assert cut.changed(preset="paper") == ClustersQuery(preset="paper", measure="ftu")
    assert cut.changed(measure="rhythm").cut is None
    assert cut.changed(linkage="single").cut == 0.5


def test_a_report_hands_its_settings_to_each_finding():
    report = ReportQuery.parse(values("season=winter&confidence=0.5&linkage=single&k=3&away=yes"))
    assert report.rules.search() == "?away=yes&confidence=0.5"
    assert report.clusters.search() == "?away=yes&linkage=single"
    assert (report.prediction.search(), report.overview.search()) == ("?k=3", "?away=yes")


def test_nor_do_new_suggestions_change_a_pinned_plan(sqlite_store, tmp_path, monkeypatch):
    run = import_file(write_table(tmp_path / "a.parquet", laundry(14)))
    short = FlexibilityQuery.parse({"classes": "washer:fixed"})
    pinned = FlexibilityQuery.parse(values(short.resolved(run).pinned(run.id)))
    assert pinned.classes == ("*:fixed", "dryer:schedulable:240")
    assert studies.with_classes(run, pinned, {}) == ["washer:fixed"]
    then = studies.study(run, short)

    pausing = Suggestion(Flexibility(LoadClass.INTERRUPTIBLE, 30), "")
    monkeypatch.setattr(flexibility, "suggest", lambda *_: pausing)
    forget_everything()
    now = studies.study(run, pinned)
    assert studies.study(run, short).plan.classes != then.plan.classes == now.plan.classes
    assert pinned.peak_days != "auto" and list(now.replay.impact.days) == list(
        then.replay.impact.days
    )


@pytest.mark.parametrize(
    ("page", "kind", "short"),
    [
        ("rules", RulesQuery, ""),
        ("rules", RulesQuery, "&preset=paper&confidence=0.5&status=meter+stopped&sort=lift"),
        ("clusters", ClustersQuery, "&preset=paper&away=no"),
        ("overview", OverviewQuery, "&preset=paper"),
        ("prediction", PredictionQuery, "&bands=tv:0:5&at=2024-01-01T00:00:00%2B01:00"),
        ("flexibility", FlexibilityQuery, "&peak=16:30"),
        ("flexibility", FlexibilityQuery, "&resume=20:00"),
        ("report", ReportQuery, ""),
        ("appliances", AppliancesQuery, "&appliance=tv"),
    ],
)
def test_the_migration_pins_what_a_stored_link_meant(page, kind, short):
    """When a default changes, these expectations must be written out. The migration must not."""
    migration = import_module("db.migrations.versions.0005_pinned_links")
    stored = f"?run=r1{short}"
    former = {"measure": "ftu"} if "measure" in kind.model_fields else {}
    if "release" in kind.model_fields and "resume" not in short:
        former["release"] = "quiet"
    expected = kind.parse(former | values(stored)).pinned("r1")
    spelt, expected = values(migration._spelt_out(page, stored)), values(expected)
    # Later migrations add two of these, and the peak's window matters only to peak days.
    for name in {"away_rule", "peak_days", "peak", "hours"} - spelt.keys():
        expected.pop(name, None)
    for field in ("ratio", "kw", "pair_q", "weak", "compare") if "q" in expected else ():
        expected.pop(field, None)  # These came with linked pairs, and change no hourly rule.
    expected.pop("retie", None)  # No run of that time has a saved tie.
    expected.pop("event_days", None)  # Nor has it events.
    for field in ("accuracy", "cycling"):
        expected.pop(field, None)  # These came later: a view, and a plan's strategy.
    assert spelt == expected
