from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from analytics.errors import InputError
from analytics.flexibility.plan import EventWindow, Plan
from analytics.model.end_uses import FIXED
from harness.files import write_table
from harness.stores import import_file
from services.views.flexibility import studies, tariffs
from services.views.flexibility.query import FlexibilityQuery
from services.views.query import BadSetting
from services.views.rules.query import RulesQuery
from tests.analytics.flexibility.made import delay, habits, pause

FORM = {"name": "Night", "currency": "£", "flat": 0.3, "standard": "0.2", "rates": []}


def test_a_link_holds_the_whole_plan_in_one_spelling():
    assert FlexibilityQuery().plan == Plan()
    query = FlexibilityQuery.parse(
        {
            "peak": "23",
            "hours": "2.5",
            "classes": "hob:fixed,dryer:schedulable:90,heat:interruptible:30:100",
            "untie": "hob:dishes,dishes:hob",
            "resume": "3:30",
            "target": "1.5",
        }
    )
    assert query.search() == (
        "?peak=23:00&hours=2.5&classes=dryer:schedulable:90,heat:interruptible:30,hob:fixed"
        "&untie=dishes:hob&target=1.5&resume=03:30"
    )
    assert query.plan == Plan(
        EventWindow(23 * 60, 90),
        classes={"hob": FIXED, "dryer": delay(90), "heat": pause(30)},
        broken={frozenset(("hob", "dishes"))},
        target_kw=1.5,
        resume=210,
    )


@pytest.mark.parametrize(
    ("field", "text", "reason"),
    [
        ("peak", "17:10", "half hour"),
        ("hours", "13", "12"),
        ("hours", "1.2", "multiple of 0.5"),
        ("hours", "1e-12", "0.5"),
        ("classes", "dryer:later", "hob:fixed"),
        ("classes", "dryer:schedulable:0", "from 1 to 720 minutes"),
        ("classes", "heat:interruptible:30:900", "0 to 200%"),
        ("untie", "hob:hob", "two appliances"),
    ],
)
def test_a_bad_link_names_its_fault(field, text, reason):
    with pytest.raises(BadSetting, match=reason) as refusal:
        FlexibilityQuery.parse({field: text})
    assert refusal.value.parameter == field


def test_tables_and_links_follow_the_plan(sqlite_store, tmp_path):
    run = import_file(write_table(tmp_path / "house.parquet", habits()))
    query = FlexibilityQuery(days="weekends", run=run.id, resume="20:00")
    days = studies.day_table(run, query)
    assert len(days) == 24 and days.reduction_kw.median() == pytest.approx(1)
    assert (days.saving == 0).all()  # the example has no weekend peak
    assert studies.load_table(run, query).loc[0, ["id", "mean_kwh"]].tolist() == ["ev", 3]

    assert studies.with_classes(run, query, {"ev": delay(480), "dryer": FIXED}) == ["dryer:fixed"]
    assert studies.letting_move(run, query, "iron") == ["iron:schedulable:240"]
    tie = studies.study(run, query).replay.ties[0]
    link, same_hour = (studies.rule_link(run, query, t) for t in (tie, replace(tie, hour=18)))
    assert link.endswith(
        f"/rules?run={run.id}&tab=follow-on&among=washer,dryer&follow=washer,dryer"
    )
    assert same_hour.endswith("&rule=washer,dryer,18")
    for each in (link, same_hour):
        RulesQuery.parse(dict(parse_qsl(urlsplit(each).query))).check(run)
    for wrong in ({"classes": "pool:fixed"}, {"untie": "ev:pool"}, {"tariff": "gone"}):
        with pytest.raises(BadSetting):
            studies.check(run, query.changed(**wrong))


def test_a_tariff_replaces_only_the_one_that_was_agreed_to(sqlite_store):
    example = tariffs.tariff_by_id(None)
    form = FORM | {"name": tariffs.offered_name(example)}
    first = tariffs.save_tariff(form)
    assert tariffs.save_tariff(form) == first  # as a second click does
    assert tariffs.offered_name(example) == "My tariff (2)"
    with pytest.raises(tariffs.NameTaken):
        tariffs.save_tariff(form | {"name": "MY  tariff", "flat": 0.4})
    colleagues = tariffs.save_tariff(form | {"flat": 0.5}, replacing=first)
    with pytest.raises(tariffs.NameTaken):
        tariffs.save_tariff(form | {"flat": 0.4}, replacing=first)
    assert tariffs.tariff_names() == {colleagues: "My tariff"}


def test_an_edited_or_deleted_tariff_leaves_the_list_and_keeps_its_prices(store):
    first = tariffs.save_tariff(FORM)
    second = tariffs.save_tariff(FORM | {"name": " night ", "flat": 0.4}, replacing=first)
    assert [tariffs.tariff_by_id(each).flat for each in (first, second)] == [0.3, 0.4]
    assert tariffs.tariff_names() == {second: "night"}
    assert tariffs.tariff_names(first)[first] == "Night (old prices)"
    other = tariffs.save_tariff(FORM | {"name": "Day"})
    tariffs.delete_tariff(second)
    assert tariffs.tariff_names() == {other: "Day"}
    assert tariffs.tariff_by_id(second).flat == 0.4


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"flat": ""}, "needs its flat price"),
        ({"standard": "nan"}, "must be a number"),
        ({"name": " "}, "A name needs"),
        ({"currency": " "}, "A currency needs"),
        ({"rates": [{"start": 0, "end": 60, "price": None}]}, "Rate 1 needs its price"),
        ({"rates": [{"start": 10, "end": 60, "price": 1}]}, "half hour"),
    ],
)
def test_a_tariff_that_cannot_be_used_is_refused(sqlite_store, change, reason):
    with pytest.raises(InputError, match=reason):
        tariffs.save_tariff(FORM | change)
    assert tariffs.tariff_names() == {}


def test_every_parameter_is_documented():
    manual = (Path(__file__).parents[3] / "docs/links.md").read_text()
    assert [name for name in FlexibilityQuery.model_fields if f"`{name}`" not in manual] == []
