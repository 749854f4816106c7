"""After its zone is corrected, a house's weather and events meet the same readings as before."""

import numpy as np
import pandas as pd
import pytest

from analytics.ingest import Choices, Source
from analytics.model.temperature import outdoor_celsius
from analytics.prepare.correcting import Corrections
from analytics.progress import silent
from harness.files import four_appliances
from harness.stores import run_jobs
from services.houses import events, weather
from services.houses.corrections import request_corrections
from services.houses.undoing import undo
from services.intake.imports import import_now
from services.intake.plans import ImportPlan
from services.runs import open_run

RIGHT = "America/Chicago"  # whose clocks go back on 3 November 2024
MINUTES = pd.date_range("2024-10-31", periods=6 * 1440, freq="min", name="time")


@pytest.fixture
def house(store, tmp_path):
    """Imports a house with weather and an event. Only the weather's times may have a zone."""

    def imported(name, zone, weather_zone=None):
        paths = tmp_path / "house.csv", tmp_path / "weather.csv"
        pd.DataFrame(four_appliances(6), MINUTES).to_csv(paths[0])
        hours = MINUTES[::60].tz_localize(weather_zone)
        pd.DataFrame({"temperature (°C)": np.arange(144) / 10}, hours).to_csv(paths[1])
        plan = ImportPlan(name, choices=Choices(zone, unit="W"))
        [(house_id, _)] = import_now([Source(a, a.name) for a in paths], plan, silent).runs
        events.add_event([house_id], "2024-11-04 17:00", "20:00")
        return open_run(house_id)

    return imported


def corrected(run, zone=RIGHT):
    request_corrections(run, Corrections(source_timezone=zone))
    run_jobs("correction")
    return open_run(run.house_id)


def times(run):
    return [each.described(run.house.timezone) for each in run.house.events]


@pytest.mark.parametrize("wrong", [None, "Asia/Kolkata"])
def test_times_with_no_zone_move_with_the_readings_and_back(house, wrong):
    first, neighbour = house("House", wrong), house("Neighbour", wrong)
    run = corrected(first)
    assert run.house.timezone == RIGHT and times(run) == ["2024-11-04 17:00 to 20:00"]
    np.testing.assert_allclose(outdoor_celsius(run.house), outdoor_celsius(first.house))
    assert open_run(run.house_id, run.id).house.events == run.house.events
    for same in open_run(first.house_id, first.pin), open_run(neighbour.house_id), undo(run):
        assert (same.weather, same.house.events) == (first.weather, first.house.events)


def test_neighbours_that_are_corrected_share_their_weather_again(house):
    runs = [corrected(each) for each in (house("House", None), house("Neighbour", None))]
    assert runs[0].weather == runs[1].weather
    assert sorted(each.houses for each in weather.list_weather()) == [0, 2]


def test_times_with_an_offset_stay(house):
    first = house("House", "Europe/Berlin", weather_zone="UTC")
    events.add_event([first.house_id], "2024-11-02T22:00Z", "2024-11-02T23:00Z")
    run = corrected(first)
    assert run.weather == first.weather
    assert times(run) == ["2024-11-02 17:00 to 18:00", "2024-11-04 17:00 to 20:00"]


def test_nothing_moves_where_the_houses_own_clock_was_right(house):
    first = house("House", RIGHT)
    run = corrected(first, "UTC")
    assert run.info.number == 2
    assert (run.weather, run.house.events) == (first.weather, first.house.events)
