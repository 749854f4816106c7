"""Which tab a link of the Rules page opens, and what its first tab says."""

import json
import re
from urllib.parse import parse_qsl

import numpy as np
import pytest

from analytics.model.clock import MINUTES_A_DAY
from app import server
from harness.dash_client import DashClient, is_fault
from harness.files import four_appliances, laundry, write_table
from harness.stores import import_file, using
from services.views.query import BadSetting
from services.views.rules.query import RulesQuery
from services.web import guard


def query(search):
    return RulesQuery.parse(dict(parse_qsl(search, keep_blank_values=True)))


@pytest.mark.parametrize(
    ("search", "listing"),
    [
        *((each, "pairs") for each in ("", "hour=21&among=a,b", "ratio=2", "run=r1&tab=pairs")),
        ("tab=pairs&confidence=0.5", "pairs"),
        ("tab=compare&compare=pairs", "compare-pairs"),
        # as version 0.1.0 made them
        *((each, "same-hour") for each in ("run=r1", "run=r1&hour=21", "preset=paper", "by=month")),
        *((each, "same-hour") for each in ("q=0.05", "when=a", "view=matrix", "rule=a,b,7")),
        ("tab=compare", "compare"),
    ],
)
def test_a_link_opens_its_tab_and_keeps_it_in_every_form(search, listing):
    opened = query(search)
    forms = opened.search(), opened.pinned("r1"), opened.changed(hour=None, q=None).search()
    assert {each.listing for each in (opened, *(query(form[1:]) for form in forms))} == {listing}


@pytest.mark.parametrize(
    ("search", "change", "expected"),
    [
        ("confidence=0.5", {"confidence": None}, "tab=same-hour"),
        ("hour=7", {"preset": "paper"}, "preset=paper&hour=7"),
        ("by=month&slot=3", {"tab": "pairs"}, ""),
        ("hour=7", {"tab": "compare"}, "hour=7&compare=pairs&tab=compare"),
        ("tab=same-hour", {"tab": "compare"}, "tab=compare"),
        ("tab=compare&by=month", {"compare": "pairs"}, "compare=pairs&tab=compare"),
        ("tab=compare&compare=pairs", {"tab": "pairs"}, ""),
        ("members=a,b&day=2024-01-01", {"members": None, "rule": "a,b,7"}, "tab=pairs&rule=a,b,7"),
    ],
)
def test_changes_between_tabs(search, change, expected):
    assert query(search).changed(**change).search().lstrip("?") == expected


@pytest.mark.parametrize(
    "search", ["tab=pairs&by=month", "members=a", "members=a,a", "members=a,b&rule=a,b,7"]
)
def test_a_link_that_cannot_be_shown_is_refused(search):
    with pytest.raises(BadSetting):
        query(search)


def text_of(tree):
    if isinstance(tree, dict):
        return text_of(tree["props"].get("children"))
    return "".join(map(text_of, tree)) if isinstance(tree, list) else tree or ""


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """`opened(house, search)` gives the components of that simulated house's Rules page."""
    folder, four, wash = tmp_path_factory.mktemp("pairs"), four_appliances(), laundry()
    chance = np.random.default_rng(0)
    amp = np.roll(four["tv"], 5)
    oven = np.zeros((56, MINUTES_A_DAY))
    oven[chance.random(56) < 0.5, 20 * 60 : 20 * 60 + 30] = 2000
    apart = {"tv": four["tv"], "kettle": four["kettle"], "oven": oven.ravel()}
    houses = {
        "routine": four | {"amp": amp},
        "apart": apart,
        "short": {key: each[: 10 * MINUTES_A_DAY] for key, each in apart.items()},
        "fortnight": laundry(14) | four_appliances(14),
        "laundry": wash | {"Dryer": np.roll(wash["Dryer"], 30)},
    }
    with using({"COLOAD_HOME": str(folder / "home")}), pytest.MonkeyPatch.context() as patch:
        patch.setitem(server.config, guard.LOCAL, True)
        runs = {
            name: import_file(write_table(folder / f"{name}.parquet", series), name)
            for name, series in houses.items()
        }

        def open_(house, search=""):
            client = DashClient(server.test_client())
            answers = client.open(f"/houses/{runs[house].house_id}/rules", f"?away=yes&{search}")
            assert not any(map(is_fault, answers))
            return client.components

        yield open_


def test_a_routine_is_told_once_with_its_order_and_its_pairs_stay_in_the_table(opened):
    page = opened("routine", "members=tv,amp,lamp")
    told = text_of(page["rules-linked"]["children"])
    assert told.startswith("1 routineOver 56 days") and told.count("by chance") == 1
    assert "lamp, tv and amp are on together 1.4" in told and "74 hours against" in told
    assert "lamp first, tv 10 min later, amp 5 min later0.24 kWmostly 20–22 h" in told
    assert [len(page[f"rules-{each}"]["rowData"]) for each in ("routines", "pairs")] == [1, 3]
    assert "74 of its 74" in text_of(page["rules-pair-figures"]["children"])
    assert len(page["rules-pair-traces"]["figure"]["data"]) == 3
    assert len(re.findall(r"\w+,\w+,2[01]", json.dumps(page["rules-pair-history"]))) == 8

    part = text_of(opened("routine", "among=tv,lamp&hour=21")["rules-linked"]["children"])
    assert part.startswith("1 linked pair at 21–22 h") and "37 hours against" in part


@pytest.mark.parametrize(
    ("house", "search", "meaning"),
    [
        ("apart", "", "These appliances can be moved independently"),
        ("routine", "involving=kettle", "kettle can be moved independently"),
        ("routine", "hour=3", "In these hours, these appliances can be moved independently"),
        ("short", "", "10 days are too few to tell"),
        ("laundry", "", "1 follow-on rule ties"),
        ("fortnight", "among=tv,lamp,kettle", "hourly rules are proven"),
        ("fortnight", "among=tv,lamp,kettle&hour=3", "14 days are too few to tell"),
        ("routine", "kw=5", "No clear link passes these filters"),
    ],
)
def test_what_it_means_that_nothing_is_linked(opened, house, search, meaning):
    told = text_of(opened(house, search)["rules-linked"]["children"])
    assert meaning in told and ("moved independently" in told) == ("moved" in meaning)


@pytest.mark.parametrize(
    ("members", "said"),
    [("kettle,tv", "were never on together.not linked"), ("kettle,tv,oven", "are not a routine")],
)
def test_the_evidence_of_what_is_not_linked_says_so(opened, members, said):
    assert said in text_of(opened("apart", f"members={members}")["rules-pair-figures"]["children"])
