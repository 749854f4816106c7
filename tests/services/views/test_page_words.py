"""What pages say must be what they counted: in comparisons, evidence, exports and the report."""

import base64
import io
import json
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from analytics.model.clock import MINUTES_A_DAY
from app import server
from components.base.outages import outage_text
from harness.dash_client import DashClient, is_fault
from harness.files import four_appliances, laundry, write_table
from harness.stores import import_file, using
from services.views import overview
from services.views.rules import evidence, pairs, periods
from services.views.rules.query import RulesQuery
from services.web import guard
from tests.services.views.test_pairs import text_of

DAYS = 152  # January to May 2024: 60 days of winter, and 92 of spring


def query(search):
    return RulesQuery.parse(dict(parse_qsl(search)))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The lamp goes with the tv only in winter, and the amp only in the last three weeks.

    A router draws 9 W throughout, there is no mains, and five days of April are missing.
    """
    folder, series = tmp_path_factory.mktemp("words"), four_appliances(DAYS) | laundry(DAYS)
    day = np.arange(DAYS * MINUTES_A_DAY) // MINUTES_A_DAY
    series["lamp"] = series["lamp"] * (day < 60)
    series["amp"] = series["tv"] * (day >= DAYS - 21)
    series["router"] = np.full(len(day), 9.0)
    series = {name: np.where(day // 5 == 20, np.nan, each) for name, each in series.items()}
    with using({"COLOAD_HOME": str(folder / "home")}), pytest.MonkeyPatch.context() as patch:
        patch.setitem(server.config, guard.LOCAL, True)
        yield import_file(write_table(folder / "a.parquet", series))


def opened(run, page, search=""):
    client = DashClient(server.test_client())
    assert not any(map(is_fault, client.open(f"/houses/{run.house_id}/{page}", f"?{search}")))
    return client


def told(client, id_):
    return text_of(client.components[id_]["children"])


def exported(client, table):
    client.change(f"{table}-csv", n_clicks=1)
    content = client.components[f"{table}-file"]["data"]["content"]
    return pd.read_csv(io.BytesIO(base64.b64decode(content)))


@pytest.mark.parametrize(("period", "days"), [("after", (40, 40)), ("before", (0, 57))])
def test_a_comparisons_evidence_counts_one_of_its_periods(run, period, days):
    search = f"tab=compare&versus=winter&period={period}"
    asked = query(f"{search}&rule=tv,lamp,20")
    rows = periods.comparison(run, asked).rules.set_index(["antecedent", "consequent", "hour"])
    row = rows.loc["tv", "lamp", 20]
    rule = evidence.figures(run, asked, asked.opened).finding
    assert (rule.days_together, rule.days_antecedent) == days
    assert (row[f"days_together_{period}"], row[f"days_antecedent_{period}"]) == days
    asked = query(f"{search}&compare=pairs&members=lamp,tv")
    assert pairs.figures(run, asked).chosen.days_together == days[0]
    assert (pairs.day_by_day(run, asked).calendar["outcome"] == "held").sum() == days[0]


def test_evidence_opens_on_a_period_in_which_the_rule_has_cases(run):
    search = "tab=compare&versus=spring&rule="
    assert periods.open_period(run, query(f"{search}tv,lamp,20")) == "after"
    assert periods.open_period(run, query(f"{search}lamp,tv,20")) == "before"


def test_a_chosen_season_is_halved(run):
    said = told(opened(run, "rules", "tab=compare&season=winter"), "rules-compared")
    assert "30 days of winter from 31 Jan 2024" in said
    assert "against 30 days of winter from 1 Jan 2024 to 30 Jan 2024" in said


def test_periods_that_share_no_month_are_not_called_unchanged(run):
    search = "tab=compare&by=month&before_end=2024-02-29"
    said = told(opened(run, "rules", search), "rules-compared")
    assert said.startswith("Nothing could be compared") and "changed" not in said


def test_periods_that_share_one_month_of_five_are_not_called_unchanged(run):
    search = "tab=compare&by=month&before_end=2024-02-14"
    said = told(opened(run, "rules", search), "rules-compared")
    assert said.startswith("Too little could be compared")


def test_exports_have_the_screens_words(run):
    rows = exported(opened(run, "rules", "tab=same-hour&involving=amp"), "rules-table")
    assert set(rows["status"]) == {"more frequent"} and set(rows["hour"]) == {20, 21}


def test_a_pairs_one_row_counts_hours(run):
    client = opened(run, "rules", "fold=yes&when=lamp")
    titles = [each["headerName"] for each in client.components["rules-table"]["columnDefs"]]
    assert "Hours together" in titles and not any("days" in each.lower() for each in titles)
    assert exported(client, "rules-table")["hours_together"].tolist() == [2 * 40]


def test_a_follow_on_rules_labels_say_whose_uses_they_count(run):
    client = opened(run, "rules", "tab=follow-on&follow=washer,dryer")
    assert "Dryer’s uses that follow100%" in told(client, "rules-follow-all")
    key = json.dumps(client.components["rules-follow-calendar"]["figure"]["data"][1:])
    assert "Every use of Dryer followed Washer (111 days)" in key
    assert "Washer ran, and Dryer did not follow (36 days)" in key


def test_the_report_counts_missing_days_and_claims_nothing_of_outages(run):
    said = told(opened(run, "report"), "report-body")
    assert "5 of the 152 days have no usable readings." in said and "outage" not in said
    assert outage_text([("", 0.4)]).startswith("1 outage, 24 min in all.")


def test_a_router_is_always_on(run):
    said = told(opened(run, "clusters"), "clusters-alone")
    assert "routeralways on" in said and "never on" not in said
    assert "routerAlways, steady" in told(opened(run, "rules"), "rules-hours")
    assert "always on" in told(opened(run, "appliances", "appliance=router"), "appliances-effect")
    assert round(overview.channels(run).set_index("key").hours_on["router"]) == (DAYS - 5) * 24
    assert "at a steady level: router." in told(opened(run, "overview"), "overview-hours-on")


def test_a_run_records_its_linked_pairs(run):
    assert run.info.summary.pairs == len(pairs.linked(run, query("")).strong_pairs.x) == 2
