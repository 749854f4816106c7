from datetime import timedelta
from urllib.parse import parse_qsl

import numpy as np
import pytest
from sqlalchemy import func, select

from analytics.errors import InputError
from analytics.ingest import Source
from analytics.model.clock import to_date
from analytics.model.temperature import daily_celsius
from analytics.progress import silent
from db.models import JobState, WeatherFileRow
from harness.files import four_appliances, write_days, write_street, write_weather
from harness.stores import import_file
from services.errors import Conflict, Forbidden, NotFound
from services.houses import weather
from services.houses.catalog import delete_house, list_houses
from services.houses.pruning import prune
from services.houses.undoing import undo
from services.intake.imports import import_now
from services.intake.plans import ImportPlan
from services.jobs.records import cancel, list_jobs
from services.runs import open_run
from services.runtime.actor import acting_as
from services.runtime.cache import forget_everything
from services.sharing import links
from services.sharing.saved_views import save_view, saved_views
from services.views.days import count_days
from services.views.groups import StoredGroup
from services.views.portfolio import PortfolioQuery
from services.views.rules.query import RulesQuery

HOTTEST = RulesQuery(peak_days="hottest:1", away=True)


@pytest.fixture
def send(tmp_path):
    """Imports weather with a new house of four days, or alone `to` a run's house."""

    def send(celsius, first_day=0, to=None, name="", force=False):
        paths = [write_weather(tmp_path / "weather.csv", celsius, first_day)]
        if not to:
            paths.append(write_days(tmp_path / "a.parquet", four_appliances(4), 0, 4))
        plan = ImportPlan(name, to and to.house_id, force=force)
        job = import_now([Source(each, each.name) for each in paths], plan, silent)
        return open_run(plan.house_id or job.runs[0][0])

    return send


def hottest(run):
    return [each.day for each in count_days(run, HOTTEST.selection).dates]


def files(store):
    with store.reading() as session:
        return session.scalar(select(func.count()).select_from(WeatherFileRow))


def test_houses_share_one_copy_and_more_of_it_makes_no_run(store, send, tmp_path):
    paths = write_street(tmp_path / "street.csv", {"a": 50, "b": 60}, 2), tmp_path / "weather.csv"
    write_weather(paths[1], [1, 9, 2])
    import_now([Source(each, each.name) for each in paths], ImportPlan(), silent)
    run = send([1, 9, 2])
    assert files(store) == 1 and [each.houses for each in weather.list_weather()] == [3]
    send([7], 1, to=run)
    for each in list_houses():
        assert each.latest.number == 1 and 7 in daily_celsius(open_run(each.id).house)


def test_pinned_links_keep_their_weather(store, send):
    first = send([1, 9, 2])
    forecast = send([20, 5], 3, to=first)
    assert (hottest(first), hottest(forecast)) == ([2], [4])
    secret = links.new_guest_link(forecast, HOTTEST, 7).removeprefix("/shared/")
    save_view(forecast, "Heat", "rules", HOTTEST)
    observed = send([3], 3, to=first)
    assert daily_celsius(observed.house).tolist() == [1, 9, 2, 3] and hottest(observed) == [2]
    assert send([20, 5], 3, to=first).pin == observed.pin  # The old forecast is sent again.

    forget_everything()
    pin = dict(parse_qsl(saved_views(first)[0].link.partition("?")[2]))["run"]
    assert hottest(open_run(first.house_id, pin)) == [4]
    assert daily_celsius(open_run(first.house_id, first.id).house)[3] != 3
    with acting_as(guest := links.guest_of(secret)):
        shared = open_run(first.house_id, guest.grant.run_id)
        days = count_days(shared, HOTTEST.selection)
        assert daily_celsius(shared.house)[3] == 20
        assert (days.counted, days.span, days.dates) == (1, None, ())
        asked = {"peak_days": "coldest:2", "peak": "9"}
        assert RulesQuery.granted().narrowed(asked).selection == HOTTEST.selection
        with pytest.raises(Forbidden):
            open_run(first.house_id, observed.pin)
    for version in ("0", "4", "x", "9" * 5000):
        with pytest.raises(NotFound, match="no such weather"):
            open_run(first.house_id, f"{first.id}_w{version}")


def test_a_file_can_be_taken_back_once(sqlite_store, send):
    wrong = send([30], 0, to=send([1, 9, 2]))
    weather.withdraw_file(wrong.weather)
    with pytest.raises(Conflict, match="has changed"):
        weather.withdraw_file(wrong.weather)
    assert hottest(open_run(wrong.house_id)) == [2]
    assert hottest(open_run(wrong.house_id, wrong.pin)) == [1]


def test_another_places_weather_leaves_the_neighbours_alone(sqlite_store, send):
    one, other = (send([5] * 20, name=name) for name in "ab")
    moved = send([15] * 20, to=one)
    assert moved.info.cause.startswith("Weather set to") and moved.weather.id != one.weather.id
    assert open_run(other.house_id).pin == other.pin
    assert undo(moved).weather == other.weather
    send([15] * 20, to=one, force=True)
    assert daily_celsius(open_run(other.house_id).house)[0] == 15


def test_later_runs_keep_the_weather_and_giving_it_can_be_undone(store, send, tmp_path):
    stored = send([1, 9, 2, 3, 30]).weather
    bare = import_file(write_days(tmp_path / "b.csv", four_appliances(5), 0, 4), "Bare")
    assert weather.lacking_weather("UTC") == [bare.house_id]
    assert len(weather.give_to_all(stored.id, [bare.house_id] * 2)) == 1
    grown = import_file(write_days(tmp_path / "c.csv", four_appliances(5), 4, 5), to=bare)
    assert hottest(grown) == [5] and hottest(undone := undo(grown)) == [2]
    assert undo(undone).house.weather is None


def test_an_undo_is_made_with_the_weather_as_it_is_then(sqlite_store, send, tmp_path):
    first = send([1, 9, 2, 3])
    import_file(write_days(tmp_path / "c.csv", four_appliances(5), 4, 5), to=first)
    undone = undo(send([1, 9, 12, 3], to=first))
    assert hottest(undone) == [3] and undone.pin == open_run(first.house_id).pin


def test_weather_goes_with_the_last_run_that_has_it(store, send):
    one, other = (send([1, 9, 2], name=name) for name in "ab")
    delete_house(one)
    assert hottest(open_run(other.house_id)) == [2]
    weather.give_to_all(None, [other.house_id])
    prune(timedelta())
    assert files(store) == 1  # An undo would need it.
    last = send([8, 7, 6], to=other)
    weather.give_to_all(None, [other.house_id])
    for job in list_jobs(state=JobState.QUEUED):
        cancel(job.id)
    prune(timedelta())
    assert [each.id for each in weather.list_weather()] == [last.weather.id]
    delete_house(other)
    assert files(store) == 0


def test_weather_alone_makes_no_house(sqlite_store, tmp_path):
    path = write_weather(tmp_path / "weather.csv", [1, 2])
    with pytest.raises(InputError, match="weather, with no meter readings"):
        import_now([Source(path, path.name)], ImportPlan(), silent)


def test_the_portfolio_follows_its_houses_weather(sqlite_store, send, tmp_path):
    def days(peak_days):
        query = PortfolioQuery(peak_days=peak_days)
        return [to_date(each).day for each in StoredGroup(query).programme(query).days]

    dryer = np.zeros((14, 24, 60))
    dryer[:, 18] = 2000
    dryer[6, 18] = 3000
    run = import_file(write_days(tmp_path / "a.csv", {"dryer": dryer.ravel()}, 0, 14))
    assert (days("hottest:2"), days("highest:1"), days("2024-01-03")) == ([], [7], [3])
    send([1, 9, 2, 8], to=run)
    assert days("hottest:2") == [2, 4]
    send([20], 4, to=run)
    assert days("hottest:2") == [2, 5]
