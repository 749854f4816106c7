"""What a release's store holds: something of every kind that a user can leave in one."""

from dataclasses import asdict, replace
from datetime import timedelta
from io import BytesIO

import numpy as np
import polars as pl

from analytics.analyses.programme_settings import SizingSettings
from analytics.flexibility.tariffs import EXAMPLE_TARIFF
from analytics.model.house import Role
from analytics.prediction.settings import SweepSettings
from analytics.prepare.editing import Edits
from app import server
from db.models import ACTIVE
from harness.files import four_appliances, laundry, write_days, write_weather
from harness.houses import MONDAY
from harness.stores import import_file, run_jobs
from harness.workers import Command, queue_import, until
from services.access import tokens, users
from services.houses import event_studies, groups, studies
from services.houses.edits import request_edit
from services.houses.pruning import prune
from services.jobs.records import list_jobs
from services.results.predictions import SWEEP
from services.runs import open_run
from services.sharing import links
from services.sharing.saved_views import save_view
from services.views.flexibility.query import FlexibilityQuery
from services.views.flexibility.tariffs import save_tariff
from services.views.rules.query import RulesQuery

PASSWORD = "a long enough password"
SERIES = four_appliances(49) | laundry(49)
STREET_DAYS = 60
CELSIUS = 8 + 6 * np.sin(np.arange(STREET_DAYS + 1) / 2)  # The last day is left for the tests.
EVENTS = (
    b"start,end,name\n"
    b"2024-02-06 17:00,2024-02-06 20:00,cold snap\n"
    b"2024-02-20 17:00,2024-02-20 20:00,cold snap\n"
)


class Api:
    """The HTTP API with a token. A post waits for its jobs."""

    def __init__(self, token):
        self.client, self.headers = server.test_client(), {"Authorization": f"Bearer {token}"}

    def get(self, path):
        response = self.client.get(path, headers=self.headers)
        assert response.status_code == 200, response.text
        return response

    def post(self, path, **form):
        response = self.client.post(f"/api/v1{path}", data=form, headers=self.headers)
        assert response.status_code < 300, response.text
        wait_for_jobs()
        return response.json

    def answers(self, *paths):
        return {f"/api/v1{path}": self.get(f"/api/v1{path}").json for path in paths}

    def tables(self, *paths):
        """The rows of each download, by the address that spells out its run and its settings."""
        responses = [self.get(f"/api/v1{path}") for path in paths]
        assert all(each.json["rows"] for each in responses)
        return {each.headers["Content-Location"]: {"rows": each.json["rows"]} for each in responses}


def wait_for_jobs():
    until(lambda: not list_jobs(state=ACTIVE))
    assert not list_jobs(state="failed")


def fill(folder):
    """Fill the store. Return what a test needs to get in, and the answers that must hold."""
    users.add_user("ops", "admin", PASSWORD)
    server.config["SECRET_KEY"] = None  # so that signing in stores the key of this store's cookies
    server.test_client().post("/login", data={"name": "ops", "password": PASSWORD})
    api = Api(token := tokens.new_api_token("Nightly", "ops"))
    worker = Command(folder, "worker")
    try:
        answers = fill_street(folder, api)  # first, as it prunes
    finally:
        worker.kill()
    first, run, guest_link = fill_house(folder)
    house = f"/houses/{run.house_id}"
    results = ("rules", "follow-on", "clusters", "scores", "forecast")
    answers |= api.answers(house, f"{house}/rules?run={first.id}")
    answers |= api.answers(*(f"{house}/{each}" for each in results))
    answers |= api.tables(*(f"{house}/{each}.json" for each in ("appliances", "pairs")))
    return {"house": run.house_id, "token": token, "guest_link": guest_link, "answers": answers}


def fill_house(folder):
    """Two runs with every kind of result and link, and an append that is still waiting."""
    first = import_file(write_days(folder / "a.csv", SERIES, 0, 42), timezone="Europe/London")
    edits = Edits({"lamp": 20}, {"kettle": Role.BACKGROUND}, {"kettle": "fridge"})
    request_edit(first, replace(edits, names={"tv": "Telly"}))
    run_jobs("edit")
    run = open_run(first.house_id)
    SWEEP.request(run, SweepSettings())
    run_jobs()
    run_jobs("forecaster")

    tariff = save_tariff(asdict(replace(EXAMPLE_TARIFF, name="Own prices", flat=0.31)))
    save_view(run, "Peak", "flexibility", FlexibilityQuery.parse({"tariff": tariff}))
    evening = RulesQuery.parse({"hour": "20-21", "days": "weekdays"})
    links.note_copied(first, "rules", evening)
    guest_link = links.new_guest_link(run, evening, 90)
    queue_import(write_days(folder / "b.csv", SERIES, 42, 43), to=run)
    return first, run, guest_link


def fill_street(folder, api):
    """A tagged fleet with weather, events, nights, a correction, an undo and a studied group."""
    readings = street_readings()

    def days(first, last):
        cut = readings.filter(pl.col("day").is_between(first, last - 1)).drop("day")
        return BytesIO(cut.write_csv().encode()), "street.csv"

    with write_weather(folder / "weather.csv", CELSIUS[:-1]).open("rb") as weather:
        given = {"name": "Street", "timezone": "Europe/London", "tags": "pilot", "weather": weather}
        job = api.post("/houses", file=days(0, STREET_DAYS - 2), **given)
    house = "/houses/" + api.get(f"/api/v1/jobs/{job['id']}").json["runs"][0]["house"]
    api.post(f"{house}/corrections", remove="heat pump")
    api.post(f"{house}/undo")
    for day in (STREET_DAYS - 2, STREET_DAYS - 1):
        night = api.post("/data", file=days(day, day + 1))
    assert prune(timedelta(0))
    before = api.tables(f"{house}/load_shape.json")
    api.post("/events", file=(BytesIO(EVENTS), "events.csv"), tag="pilot")
    with write_weather(folder / "forecast.csv", CELSIUS[-1:], STREET_DAYS).open("rb") as weather:
        api.post(f"{house}/data", weather=weather)

    group = groups.members(groups.GroupChoice(tag="pilot"))
    studies.request(group, SizingSettings())
    event_studies.request(group, 1)
    groups.keep(group.id)
    wait_for_jobs()
    of_house = ("temperature_response", "flexibility", "event_results", "day_ahead_scores")
    of_group = ("programme", "coincident_peak", "event_summary")
    return (
        before
        | api.answers(house, "/tags", "/events", "/weather", f"/jobs/{night['id']}/report.json")
        | api.tables(f"{house}/readings.json?step=1d", *(f"{house}/{n}.json" for n in of_house))
        | api.tables(*(f"/portfolio/{name}.json?group={group.id}" for name in of_group))
    )


def street_readings():
    """Three homes by the hour: a total, a heat pump, and a water heater that has a counter."""
    random, hours = np.random.default_rng(0), np.arange(24 * len(CELSIUS))
    homes = []
    for number in (1, 2, 3):
        heating = 80 * number * (16 - CELSIUS.repeat(24)) * random.uniform(0.8, 1.2, len(hours))
        water = 2000 * np.isin(hours % 24, (7, 18)) * random.uniform(0.5, 1, len(hours))
        columns = {
            "house": f"M{number}",
            "day": hours // 24,
            "time": pl.Series(60_000 * (MONDAY + 60 * hours)).cast(pl.Datetime("ms", "UTC")),
            "mains (W)": (heating + water + random.uniform(200, 600, len(hours))).round(),
            "heat pump (W)": heating.round(),
            "water heater (kWh)": (100 + (water.cumsum() - water) / 1000).round(3),
        }
        homes.append(pl.DataFrame(columns))
    return pl.concat(homes)
