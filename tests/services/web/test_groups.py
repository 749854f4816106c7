"""Choosing and pinning groups, their studies, and their analyses over HTTP."""

from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from analytics.analyses import GROUP_ANALYSES
from analytics.analyses.programme_settings import SizingSettings
from analytics.analyses.settings import BadSetting
from db.models import HouseRow, JobState, StudyRow, SummaryRow
from harness.files import write_days
from harness.stores import import_file, run_jobs
from services.errors import Forbidden
from services.houses import groups, studies, study_batches
from services.houses.catalog import delete_house
from services.houses.events import add_event
from services.houses.groups import GroupChoice, members
from services.houses.pruning import prune
from services.houses.tags import change_tags
from services.jobs.records import get_job, list_jobs
from services.results.summaries import queue_missing
from services.runs import open_run
from services.runtime.actor import Actor, Level, acting_as
from services.runtime.cache import forget_everything
from services.views.groups import StoredGroup
from services.views.portfolio import PortfolioQuery, page_of, ranking
from services.worker.housekeeping import sweep
from tests.analytics.portfolio.made import evenings


@pytest.fixture
def add(tmp_path):
    def add(name, watts, first=0, last=30, to=None):
        path = write_days(tmp_path / "a.parquet", {"dryer": evenings([watts] * 60)}, first, last)
        return import_file(path, name, to=to)

    return add


def summarise():
    queue_missing()
    run_jobs("summary")


def names(**choice):
    return [each.name for each in members(GroupChoice(**choice)).members]


def test_houses_are_chosen_and_ranked_in_sql(store, add, monkeypatch):
    big, _, fake = add("Big 100%", 3000), add("small", 600), add("Fake", 6000)
    add("Brief", 9000, last=3)
    with store.writing() as session:
        session.get(HouseRow, fake.house_id).is_simulated = True
    change_tags([big.house_id, fake.house_id], ["Feeder 7"])
    summarise()
    assert names(tag="feeder7") == names(name="%") == names(mean=0.5) == ["Big 100%"]
    assert members(GroupChoice()).notes == ["Simulated houses left out: 1."]
    with store.writing() as session:
        session.query(SummaryRow).filter_by(house_id=big.house_id).one().mean_kw = 1.1496
    assert [len(names(name="big", mean=each)) for each in (1.15, 1.1497, 1.151)] == [1, 0, 0]
    assert names(name="FAKE") == names(simulated="only") == ["Fake"]
    assert names(name="fake", simulated="no") == names(shape="night") == []
    assert names(tag="Feeder 7", simulated="too") == ["Big 100%", "Fake"]
    assert ranking(PortfolioQuery())["name"].tolist() == ["Big 100%", "small", "Brief"]
    monkeypatch.setattr("services.views.portfolio.PAGE_SIZE", 2)
    rows, total = page_of(PortfolioQuery(sort="mean_kw", page=9))
    assert (rows["name"].tolist(), total) == (["Brief"], 3)


def test_a_kept_group_outlasts_appends_events_and_pruning_and_tells_of_a_deletion(
    store, add, client
):
    def sized(**query):
        found = client.get("/api/v1/portfolio/programme.json", query_string=query).json
        return found["rows"][0]["reduction_kw"], found["notes"][0]

    a, b = add("A", 3000), add("B", 1500)
    add_event([a.house_id], "2024-01-20 17:00", "20:00")
    summarise()
    with acting_as(Actor("Vi", Level.VIEWER)):
        kept, unshared = (
            groups.pin(members(GroupChoice(name=each)), timedelta(0)) for each in ("", "a")
        )
        groups.keep(kept)
    assert members(GroupChoice(group=kept)).members[0].pin == open_run(a.house_id).pin
    before = sized(group=kept)
    for first in (30, 35, 40, 45):
        add("A", 6000, first, first + 5, a)
        add("B", 6000, first, first + 5, b)
    add_event([b.house_id], "2024-01-02 17:00", "20:00")
    summarise()
    sweep()
    assert [each.numbers for each in prune(timedelta(0))] == [[2], [2]]
    assert sized(group=kept) == before and (before[0], sized()[0]) == (0.75, 2)
    assert ranking(PortfolioQuery(group=kept))["mean_kw"].tolist() == pytest.approx([1, 0.5])
    with pytest.raises(BadSetting, match="no such group"):
        names(group=unshared)
    delete_house(b)
    kw, note = sized(group=kept)
    assert kw == 1 and note.startswith("Deleted since this group was pinned: 1 of its 2 houses.")


def test_a_large_group_answers_from_a_sample_and_then_whole_by_one_job(
    store, add, client, monkeypatch
):
    def get(analysis, **query):
        return client.get(f"/api/v1/portfolio/{analysis}.json", query_string=query)

    runs = [add(str(watts), watts) for watts in (600, 1200, 3600)]
    direct = {name: get(name).json["rows"] for name in GROUP_ANALYSES}
    monkeypatch.setattr("services.views.groups.MOST_HOUSES", 2)
    sampled = get("programme").json
    assert (sampled["houses"], sampled["houses_read"]) == (3, 2)
    assert "random sample of 2 of the 3 houses" in sampled["notes"][0]
    assert sampled["rows"][0]["enrolled_kw"] == pytest.approx(
        3 * sampled["rows"][0]["reduction_kw"]
    )

    waiting, again = (get(name, whole="yes") for name in ("programme", "day_ahead"))
    assert waiting.status_code == 202 and waiting.json == again.json
    run_jobs("study")
    assert {name: get(name, whole="yes").json["rows"] for name in GROUP_ANALYSES} == direct
    assert client.get(get("programme").headers["Content-Location"]).json == sampled
    delete_house(runs[0])
    with store.reading() as session:
        assert not session.query(StudyRow).count()
    assert get("programme", tag="none").status_code == 404


def test_a_study_in_batches_gives_the_same_and_a_failed_batch_fails_it(store, add, monkeypatch):
    def study(settings):
        job = studies.request(group, settings)
        run_jobs("study")
        assert not list_jobs(kind=study_batches.KIND)
        return get_job(job.id)

    def work_meanwhile(_):
        queued.append(len(list_jobs(kind=study_batches.KIND, state=JobState.QUEUED)))
        run_jobs(study_batches.KIND)

    for watts in (600, 1200, 2400, 3600):
        add(str(watts), watts)
    add("Too brief", 900, 50, 52)
    group, settings, queued = members(GroupChoice()), SizingSettings(), []
    direct = StoredGroup(PortfolioQuery())
    monkeypatch.setattr(study_batches, "HOUSES", 1)
    monkeypatch.setattr(study_batches, "time", SimpleNamespace(sleep=work_meanwhile))
    assert study(settings).state == JobState.DONE and queued == [3, 1]
    stored = studies.get(group, settings)
    assert stored.programme == direct.programme(settings) and stored.programme.absent
    np.testing.assert_array_equal(stored.summed_use.whole.kw, direct.summed_use().whole.kw)

    monkeypatch.setattr(study_batches, "performance", Mock(side_effect=MemoryError))
    assert study(SizingSettings(cycling=80)).error == "The worker ran out of memory."


def test_a_new_setting_opens_no_house_again_and_gives_what_fresh_ones_do(store, add, monkeypatch):
    add("A", 3000), add("B", 1500)
    later = PortfolioQuery.parse({"peak": "18", "hours": "1"})
    fresh = StoredGroup(later).programme(later)
    forget_everything()
    assert StoredGroup(PortfolioQuery()).programme(PortfolioQuery()) != fresh
    monkeypatch.delattr("services.houses.opening.open_run")
    assert StoredGroup(later).programme(later) == fresh


def test_a_withdrawn_group_lets_its_runs_be_pruned(store, add):
    a = add("A", 3000)
    groups.keep(kept := groups.pin(members(GroupChoice())))
    for first in (30, 35, 40, 45):
        add("A", 6000, first, first + 5, a)
    groups.pin(members(GroupChoice()))  # Its link is never copied.
    assert groups.kept_with(a.house_id) == [(kept, 1, 1)]
    assert [each.numbers for each in prune(timedelta(0))] == [[2]]
    with acting_as(Actor("Vi", Level.VIEWER)), pytest.raises(Forbidden):
        groups.withdraw(kept)
    groups.withdraw(kept)
    assert [each.numbers for each in prune(timedelta(0))] == [[1]]
    with pytest.raises(BadSetting, match="withdrawn"):
        names(group=kept)


def test_a_link_with_no_tab_opens_the_one_that_it_is_for_and_keeps_any_other():
    query = PortfolioQuery.parse({"target": "5"})
    assert query.tab == query.changed(target="").tab == "targeting"
    assert query.changed(tab="programme").search() == "?target=5&tab=programme"


def test_a_groups_id_and_events_are_told_without_fetching_every_house(store, add):
    a, b, c = (add(name, 3000).house_id for name in "ABC")
    everyone = GroupChoice()
    assert (groups.stored_id(everyone), groups.with_every_event(everyone)) == (None, [])
    pinned = groups.pin(members(everyone))
    assert groups.stored_id(everyone) == groups.stored_id(GroupChoice(group=pinned)) == pinned
    add_event([b, c], "2024-01-20 17:00", "20:00")
    assert groups.with_every_event(everyone) == [a, min(b, c)]
    assert groups.stored_id(everyone) != pinned
    delete_house(open_run(c))
    assert groups.stored_id(GroupChoice(group=pinned)) != pinned
