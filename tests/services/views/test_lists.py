"""The lists of houses and jobs: searching, paging, and a cost that does not grow with them."""

import pytest
from sqlalchemy import event

from app import server
from benchmarks.fleet_copies import copy_houses
from db.models import HouseRow
from harness.dash_client import DashClient, is_fault
from harness.files import four_appliances, write_table
from harness.many_jobs import add_summary_jobs
from harness.stores import import_file, run_jobs
from services.houses.catalog import find_house, list_houses, rename_house
from services.houses.tags import change_tags
from services.results import summaries
from services.views.houses import HousesQuery, cards, offered, summary_ids
from services.views.jobs import JobsQuery, board
from services.web.guard import LOCAL


@pytest.fixture
def run(store, tmp_path, monkeypatch):
    monkeypatch.setitem(server.config, LOCAL, True)
    run = import_file(write_table(tmp_path / "a.csv", four_appliances(3)), "First", models=True)
    run_jobs("summary")
    return run


def test_names_source_ids_and_tags_are_searched_as_plain_text_in_any_case(store, run):
    copy_houses(4, is_whole=False)
    rename_house(run, "Große 100%")
    with store.writing() as session:
        session.get(HouseRow, find_house("Home 100001")).source_id = "ZÄHLER_7"
    change_tags([find_house("Home 100002")], ["Øst Feeder"])
    add_summary_jobs(["failed"])
    for text, names in {
        "GROSSE": ["Große 100%"],
        "%": ["Große 100%"],
        "zähler": ["Home 100001"],
        "_": ["Home 100001"],
        " ØST  feed": ["Home 100002"],
        "home 100003": ["Home 100003"],
        "1_0": [],
        "/\\'\0": [],
    }.items():
        assert [each.name for each in list_houses(text)] == names, text
        assert list(offered(text)[0].values()) == names
        jobs = (job for each in board(JobsQuery(find=text)).jobs.values() for job in each)
        assert {job.house_id for job in jobs} == set(map(find_house, names))
    assert board(JobsQuery(find="SUMMARY for")).counts["failed"] == 3


def test_pages_hold_every_house_and_job_once(run):
    copy_houses(55, is_whole=False)
    add_summary_jobs(["failed"])
    names = ["First", *(f"Home {100_001 + each}" for each in range(54))]
    pages = [cards(HousesQuery(page=each)) for each in (1, 2, 10**30)]
    assert [card.house.name for shown, _ in pages for card in shown] == names
    assert {count for _, count in pages} == {3}
    failed = [job for at in (1, 2, 9) for job in board(JobsQuery(failed=at)).jobs["failed"]]
    assert [job.title for job in failed] == [f"Summary for {each}" for each in names[:0:-1]]
    assert offered("home")[1] == 4

    def over_http(search):
        answer = server.test_client().get(f"/api/v1/houses{search}").json
        return answer["total"], [each["name"] for each in answer["houses"]]

    assert over_http("") == (55, names)
    assert over_http("?offset=53") == (55, names[53:])
    assert over_http("?search=HOME&limit=2&offset=1") == (54, names[2:4])


def test_a_new_search_begins_on_the_first_page():
    assert HousesQuery(page=3).changed(name="a", page=3) == HousesQuery(name="a")
    assert HousesQuery(name="a").changed(name="a", page=3).page == 3
    assert JobsQuery(failed=2, ended=3).changed(find="a") == JobsQuery(find="a")


@pytest.mark.parametrize("environment", ["sqlite"], indirect=True)
def test_a_new_summary_redraws_only_the_page_that_shows_it(store, run):
    copy_houses(30, is_whole=False)
    before = [summary_ids(HousesQuery(page=each)) for each in (1, 2)]
    with store.writing() as session:
        summaries.queue(session, session.get(HouseRow, run.house_id))
    run_jobs("summary")
    assert [summary_ids(HousesQuery(page=at)) == before[at - 1] for at in (1, 2)] == [False, True]


@pytest.mark.parametrize("environment", ["sqlite"], indirect=True)
def test_queries_and_bytes_do_not_grow_with_the_houses(store, run):
    client, statements = DashClient(server.test_client()), []
    event.listen(store.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))

    def cost(address):
        client.open(*address)  # to fill the caches
        statements.clear()
        answers = client.open(*address)
        assert not any(map(is_fault, answers))
        return len(statements), sum(len(each.data) for each in answers)

    addresses = [
        ("/",),
        ("/jobs",),
        (f"/houses/{run.house_id}/data",),
        ("/portfolio", "?tab=houses"),
    ]
    costs = []
    for houses in (120, 1200):
        copy_houses(houses, is_whole=False)
        add_summary_jobs(["done", "queued", "failed"])
        costs.append([*map(cost, addresses)])
    for (queries, size), later in zip(*costs, strict=True):
        assert later == (queries, pytest.approx(size, rel=0.02))
