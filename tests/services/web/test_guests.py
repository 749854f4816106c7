"""No request of a guest's, on any tab or with any query, returns a finding that was not shared."""

import json
import random
import re
from base64 import b64decode
from collections import Counter
from urllib.parse import urlencode

import numpy as np
import pytest

from analytics.model.clock import MINUTES_A_DAY
from harness.dash_client import DashClient, is_fault
from harness.files import write_table
from harness.stores import import_file, using
from services.access import audit
from services.sharing import links
from services.views.rules import follow_on, found, pairs, periods
from services.views.rules.query import RulesQuery

KEYS = ("toaster", "kettle", "radio", "tv", "lamp", "oven")
PAIR = "(?:{0}),(?:{0})".format("|".join(KEYS))
TABLES = {
    "same-hour": "rules-table",
    "compare": "rules-compare",
    "follow-on": "rules-follow-table",
}
SHARED = [
    "involving=toaster",
    "hour=22-7&when=tv,radio&confidence=0.5&days=weekdays&view=matrix",
    "preset=paper&among=tv,lamp,oven&status=steady&fold=yes",
    "by=weekday&slot=2-3&then=lamp&confidence=0.3&q=1",
    "together=999",  # no rule, but its sender saw candidates
    "tab=compare&hour=6-20",
    "tab=compare&involving=oven&unchanged=yes&before_end=2024-02-04",
    "tab=follow-on&when=toaster&delay=30",
    "tab=follow-on&involving=tv&unproven=yes&share=0.6&times=1",
]
# What a guest might ask for: looser, stricter and other than what was shared, or cleared.
ASKED = {
    **dict.fromkeys(("involving", "when", "then", "among"), (*KEYS, "tv,lamp", ",".join(KEYS))),
    **dict.fromkeys(("confidence", "q", "ftu", "utility", "share", "follow_q"), (0, 0.9, 1)),
    **dict.fromkeys(("together", "lift", "kwh", "times", "follow_count"), (1, 3)),
    **dict.fromkeys(("background", "parts", "away", "unproven", "unchanged"), ("yes", "no")),
    **dict.fromkeys(("delay", "pause", "shortest"), (5, 600)),
    **dict.fromkeys(("start", "before_end", "after_start", "day"), ("2024-01-20",)),
    **dict.fromkeys(("fold", "more"), ("yes", "no")),
    "hour": ("0-23", "7", "19-21", "6-23"),
    "status": ("steady", "new,expired,steady"),
    "away_rule": ("quiet",),
    "preset": ("paper", "default"),
    "days": ("all", "weekends"),
    "versus": ("winter",),
    "tab": (*TABLES, "pairs"),
    "compare": ("pairs", "rules"),
    **dict.fromkeys(("ratio", "kw", "pair_q"), (0, 0.1, 1)),
    "weak": ("yes", "no"),
    "view": ("table", "matrix", "network", "scatter"),
}
WIDEST = {
    **dict.fromkeys(("involving", "when", "then", "among"), ",".join(KEYS)),
    **dict.fromkeys(("confidence", "ftu", "utility", "share", "times"), 0),
    **dict.fromkeys(("background", "parts", "unproven", "unchanged"), "yes"),
    "q": 1,
    "pair_q": 1,
    "ratio": 0,
    "kw": 0,
    "weak": "yes",
    "hour": "",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Groups of appliances share simulated habits, some of which begin or end half-way."""
    folder, chance, days = tmp_path_factory.mktemp("guests"), np.random.default_rng(0), 84
    watts = {key: np.zeros((days, MINUTES_A_DAY)) for key in KEYS}
    early, late = range(days // 2), range(days // 2, days)
    habits = [
        (7, ("toaster", "kettle", "radio"), range(days)),
        (12, ("oven", "radio"), early),
        (17, ("oven", "kettle"), late),
        (19, ("tv", "lamp", "oven"), range(days)),
        (22, ("tv", "lamp"), range(days)),
        (23, ("radio", "lamp"), late),
    ]
    for hour, keys, span in habits:
        for day in (each for each in span if chance.random() < 0.6):
            for at, key in enumerate(keys):
                start = hour * 60 + 15 * at
                watts[key][day, start : start + 10] = 500 * (chance.random() < 0.92)
    for keys in (KEYS[:3], KEYS[3:]):  # Each night, these follow one another at no fixed time.
        starts = chance.integers(0, 330, days)
        for at, key in enumerate(keys):
            watts[key][np.arange(days), starts + 10 * at] = 500
    series = {key: each.ravel() for key, each in watts.items()}
    with using({"COLOAD_HOME": str(folder / "home")}):
        yield import_file(write_table(folder / "a.parquet", series))


def parsed(search):
    given = dict(each.split("=") for each in search.split("&") if each)
    return RulesQuery.parse({"tab": "same-hour"} | given)


def listed(run, query):
    """The ids of the rules that the sender's tab lists."""
    if query.tab == "follow-on":
        rows = follow_on.table(run, query)[["antecedent", "consequent"]]
    else:
        is_compare = query.tab == "compare"
        rules = (
            periods.comparison(run, query).rules if is_compare else found.rule_table(run, query)[0]
        )
        rows = rules[["antecedent", "consequent", query.by]]
    return {",".join(map(str, row)) for row in rows.to_numpy()}


def guest_of(app, run, query):
    path = links.new_guest_link(run, query, 7)
    return DashClient(app.test_client(), path.removeprefix("/shared/")), path


def parts(tree):
    """Every branch and leaf of an answer, but for the view's state, which echoes the question."""
    echoes = {"address", "values"}, {"parts", "values"}, {"shown", "done"}
    if isinstance(tree, dict) and any(each <= tree.keys() for each in echoes):
        return
    yield tree
    branches = tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    for branch in branches:
        yield from parts(branch)


def check(responses, shared):
    """Fail if these name or count a rule outside the shared ones, or tell of a single day."""
    in_slot = Counter(each.rpartition(",")[2] for each in shared)
    for part in parts([each.json for each in responses if each.status_code == 200]):
        if isinstance(part, str):
            assert '"members"' not in part
            text = re.sub(r'", ?"', ",", part)  # A button names a follow-on rule as a list.
            if '"rule"' in part or '"follow"' in part or re.fullmatch(rf"{PAIR}(,\d+)?", part):
                assert set(re.findall(rf"{PAIR}(?:,\d+)?", text)) <= shared
            for count in re.findall(r"(\d+) (?:proven |follow-on )*(?:rule|row|link)", part):
                assert int(count) <= len(shared), part
        elif isinstance(part, dict):
            assert not {"first_day", "last_day"} & part.keys()
            for slot, count in enumerate(part.get("counts", ()), part.get("first", 0)):
                assert count <= in_slot[str(slot)]


def questions(chance, query, count):
    for _ in range(count):
        fields = chance.sample(sorted(ASKED.keys() - {"hour" * (query.by != "hour")}), 8)
        yield {field: chance.choice([*ASKED[field], ""]) for field in fields}


def forged(guest, values):
    """Call each callback of the Rules page, on any tab, with a state that no control would give."""
    for id_, props in guest.components.items():
        if id_.startswith("rules-view"):
            props["data"] = props["data"] | {"values": values}
    of_rules = [each for each in guest.callbacks if "rules-" in each["output"]]
    return [guest.send(guest.request(each)) for each in of_rules]


def rows(guest, tab):
    return guest.components[TABLES[tab]]["rowData"]


@pytest.mark.parametrize("search", SHARED)
def test_no_request_returns_a_rule_that_was_not_shared(app, run, search):
    query, chance = parsed(search), random.Random(search)
    shared, (guest, path) = listed(run, query), guest_of(app, run, query)
    everything = listed(
        run, parsed(f"tab={query.tab}&by={query.by}&confidence=0.3&q=1&unchanged=yes")
    )
    assert everything - shared and bool(shared) == (search != "together=999")

    guest.open(path, "?view=table&fold=no")
    whole = {each["id"]: each for each in rows(guest, query.tab)}
    assert whole.keys() == shared
    for values in (WIDEST, *questions(chance, query, 2)):
        answers = guest.open(path, f"?{urlencode(values)}")
        answers += guest.change("rules-change", data=next(questions(chance, query, 1)))
        answers += guest.change("rules-change", data={"view": "table", "fold": False})
        assert not any(map(is_fault, answers))
        for row in rows(guest, query.tab):  # A candidate has fewer figures, and a reason.
            assert row.items() - whole[row["id"]].items() <= {("reason", row.get("reason"))}
        check(answers + forged(guest, values), shared)

    field = "follow" if query.tab == "follow-on" else "rule"
    for rule in sorted(shared)[:1] + chance.sample(sorted(everything - shared), 1):
        answers = guest.open(path, f"?{field}={rule}") + forged(
            guest, {field: rule, "by": query.by}
        )
        check(answers, shared)
        assert any("95% interval" in each.text for each in answers) == (rule in shared)
        assert not any("calendar" in each.text for each in answers if each.status_code == 200)


def members_listed(run, query):
    """The members of each pair and routine that the sender's tab lists."""
    if query.tab == "compare":
        table, routines = periods.pair_comparison(run, query).rules, []
    else:
        linked = pairs.linked(run, query)
        table, routines = linked.pairs.table(), [each.members for each in linked.routines]
    return set(map(frozenset, [*routines, *table[["first", "second"]].to_numpy()]))


def members_told(responses, hours):
    """All that these name. Fail on a single day, a rule, or a count in an hour not shared."""
    told, several = set(), "(?:{0})(?:,(?:{0}))+".format("|".join(KEYS))
    for part in parts([each.json for each in responses if each.status_code == 200]):
        if isinstance(part, str):
            assert not re.search(rf"{PAIR},\d|calendar", part)
            if '"members"' in part or re.fullmatch(several, part):
                told |= {frozenset(each.split(",")) for each in re.findall(several, part)}
            assert {int(each) for each in re.findall(r", (\d+)–\d+ h: ", part)} <= hours
        elif isinstance(part, dict):
            assert not {"first_day", "last_day"} & part.keys()
            bars = decoded(part["y"]) if part.get("type") == "bar" else part.get("counts", ())
            assert set(np.flatnonzero(bars).tolist()) <= hours
    return told


def decoded(array):
    return np.frombuffer(b64decode(array["bdata"]), array["dtype"]) if "bdata" in array else array


@pytest.mark.parametrize(
    "search",
    [
        "tab=pairs&involving=toaster",
        "tab=pairs&hour=19-22&kw=0.1&weak=no",
        "tab=compare&compare=pairs&hour=12-17",
    ],
)
def test_no_request_returns_a_pair_or_a_routine_that_was_not_shared(app, run, search):
    query, chance = parsed(search), random.Random(search)
    shared, (guest, path) = members_listed(run, query), guest_of(app, run, query)
    hidden, hours = members_listed(run, parsed("tab=pairs")) - shared, {*(query.slots or range(24))}
    assert {2, 3} <= set(map(len, hidden)) and shared
    assert query.tab == "compare" or 3 in map(len, shared)

    assert members_told(guest.open(path), hours) == shared
    for values in (WIDEST, *questions(chance, query, 2)):
        answers = guest.open(path, f"?{urlencode(values)}")
        answers += guest.change("rules-change", data=next(questions(chance, query, 1)))
        assert not any(map(is_fault, answers))
        assert members_told(answers + forged(guest, values), hours) <= shared

    by_size = {
        (len(each), each in shared): sorted(each) for each in sorted(shared | hidden, key=sorted)
    }
    for (_, is_shared), members in by_size.items():
        answers = guest.open(path, f"?members={','.join(members)}")
        answers += forged(guest, {"members": members}) + forged(guest, {"rule": "tv,lamp,19"})
        assert members_told(answers, hours) <= shared
        assert any("Expected by chance" in each.text for each in answers) == is_shared
        assert not any("95% interval" in each.text for each in answers)


@pytest.mark.parametrize("tab", ["pairs", *TABLES])
def test_a_guest_is_not_sent_the_listed_days(app, run, tab):
    dates = [f"2024-{month:02}-{day}" for month in (1, 2, 3) for day in range(11, 18)]
    guest, path = guest_of(app, run, parsed(f"tab={tab}&peak_days={','.join(dates)}"))
    answers = guest.open(path) + guest.change("rules-change", data={"involving": ["tv"]})
    said = "".join(each.text for each in answers)
    assert "listed days" in said and not any(map(is_fault, answers))
    assert not [each for each in dates if each in said]


def test_a_guest_of_rules_gets_no_pair(app, run):
    guest, path = guest_of(app, run, parsed("involving=tv"))
    answers = guest.open(path, "?tab=pairs&members=tv,lamp")
    answers += forged(guest, {"tab": "pairs", "members": ["tv", "lamp"]})
    assert not any("as often as by chance" in each.text for each in answers)


@pytest.mark.parametrize("search", ["involving=toaster&confidence=0.5", SHARED[5], SHARED[7]])
def test_clearing_and_unknown_parameters_give_the_shared_view(app, run, search):
    query = parsed(search)
    shared, (guest, path) = listed(run, query), guest_of(app, run, query)
    for asked in ("", "?utm_source=x", "?ref=mail", "?colour=lift", "?involving=&when=&hour="):
        assert not any(each.text.count("Clear the filters") for each in guest.open(path, asked))
        assert {each["id"] for each in rows(guest, query.tab)} == shared

    guest.change("rules-change", data={"then": ["kettle"], "hour": "12", "confidence": 0.9})
    assert {each["id"] for each in rows(guest, query.tab)} < shared
    guest.change("rules-change", data=dict.fromkeys(ASKED))
    assert {each["id"] for each in rows(guest, query.tab)} == shared
    assert guest.components["rules-view"]["data"]["address"] == path


def test_a_guest_is_offered_only_what_was_shared(app, run):
    guest, path = guest_of(app, run, parsed("involving=toaster&when=kettle&hour=6-12&lift=1.2"))
    guest.open(path)
    bound = {
        json.loads(id_).get("field"): c for id_, c in guest.components.items() if id_[0] == "{"
    }
    assert [each["value"] for each in bound["involving"]["data"]] == ["kettle", "toaster"]
    assert [each["value"] for each in bound["when"]["data"]] == ["kettle"]
    assert (
        float(bound["lift"]["data-min"]),
        bound["confidence"]["min"],
        float(bound["q"]["data-max"]),
    ) == (
        1.2,
        0.75,
        0.05,
    )
    assert not any('"background"' in id_ for id_ in guest.components)
    slots = guest.components["rules-map-slots"]["data"]
    assert np.flatnonzero(slots["offered"]).tolist() == list(range(6, 13))
    assert slots["ranges"] == [["6–13 h", [6, 12]], ["Morning", [6, 11]]]


def test_one_persons_link_can_be_told_apart_and_withdrawn(run):
    paths = {
        name: links.new_guest_link(run, RulesQuery(), 7, f" {name}\n") for name in ("Ann", "Bo")
    }
    [anns] = [each for each in links.live_links(run) if each.label == "Ann"]
    links.withdraw(run, anns.id)
    live = [name for name, path in paths.items() if links.guest_of(path.removeprefix("/shared/"))]
    assert live == ["Bo"]
    named = [each.action for each in audit.entries() if "“Ann”" in each.subject]
    assert named == ["withdrew link", "shared"]
