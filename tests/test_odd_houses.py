"""Small, odd houses through the commands, every job, every page and every API call."""

import logging
import re

import dash
import numpy as np
import pandas as pd
import pytest

from harness.dash_client import DashClient
from harness.files import four_appliances, write_days
from harness.stores import import_file, run_jobs
from services.cli import main
from services.houses.catalog import find_house
from services.jobs.records import list_jobs
from services.web.api.routes import MEDIA_TYPES
from services.web.guard import LOCAL


def table(names, start="2024-03-29", days=6, step=15, zone="UTC", **constants):
    """Mean watts in each step. The names take the tv's and the lamp's power by turns."""
    watts = four_appliances(days)
    series = {name: 20 * watts[("tv", "lamp")[at % 2]] for at, name in enumerate(names)}
    time = pd.date_range(start, periods=days * 1440, freq="min", tz=zone, name="time")
    return pd.DataFrame(series | constants, time).resample(f"{step}min").mean().add_suffix(" (W)")


def with_gaps():
    watts = table(["ev", "dryer"], days=30, dead=np.nan, spare=0.0, router=8.0, mains=4000.0)
    watts.iloc[:3, 2] = 60
    watts.iloc[300:, 0] = watts.iloc[:2200, 1] = np.nan
    return watts.drop(watts.index[900:2000])


def with_mixed_steps():
    watts = table(["washer", "dryer"], zone="Europe/London", step=5)
    return watts.assign(**{"dryer (W)": watts["dryer (W)"].resample("h").mean()})


def states():
    return (table(["washer", "dryer"]) > 0).astype(int).set_axis(["washer", "dryer"], axis=1)


NAMES = ["冰箱", "洗衣机", "(overall)", "time", "=1+1", "nan", "0"]
HOUSES = {  # the zone whose hours are shown, and the file
    "one appliance, never on": ("UTC", lambda: table([], dishwasher=0.0, solar=-50.0)),
    "on and off only": ("Asia/Kolkata", states),
    "hours across clock hours": ("Australia/Adelaide", lambda: table(["ev"], "2024-04-04", 9, 60)),
    "odd names, and a day with no midnight": (
        "America/Santiago",
        lambda: table(NAMES, "2024-09-05", zone="America/Santiago"),
    ),
    "mixed steps": ("Europe/London", with_mixed_steps),
    "gaps": ("Asia/Kathmandu", with_gaps),
    "three minutes": ("Pacific/Kiritimati", lambda: table(["a", "b"], days=1, step=1).head(3)),
}
SEARCHES = {
    "rules": [
        "?preset=paper&tab=compare",
        "?tab=follow-on&unproven=yes",
        "?tab=same-hour",
        "?tab=compare&compare=pairs",
    ],
    "prediction": ["?tab=scores", "?tab=timeline", "?tab=forecaster", "?tab=next"],
}


@pytest.mark.parametrize("name", HOUSES)
def test_an_odd_house_meets_no_fault(name, sqlite_store, tmp_path, caplog, monkeypatch):
    from app import server

    zone, make = HOUSES[name]
    make().to_csv(path := tmp_path / "meters.csv")
    main(["analyze", str(path), "--timezone", zone, "--out", str(tmp_path), "--models", "spmm"])
    found = pd.read_csv(tmp_path / "appliances.csv", dtype=str, keep_default_na=False)
    headings = [each.removesuffix(" (W)") for each in make()]
    assert [each.lstrip("'") for each in found["appliance"]] == headings

    main(["import", str(path), "--timezone", zone, "--house", name])
    run_jobs()
    run_jobs()  # The forecaster follows the SPMM.
    done = {job.kind for job in list_jobs() if job.is_done}
    assert done == {"import", "summary", "spmm", "forecaster"}

    monkeypatch.setitem(server.config, LOCAL, True)
    http, house_id = server.test_client(), find_house(name)
    for route in server.url_map.iter_rules():
        if route.rule.startswith("/api/v1/houses") and "GET" in route.methods:
            url = route.rule.replace("<house_id>", house_id)
            for each in {re.sub("<.*:format>", ending, url) for ending in MEDIA_TYPES}:
                assert http.get(each).status_code == 200, each
    client = DashClient(http)
    paths = [page["path_template"] or "" for page in dash.page_registry.values()]
    for page in ["/", "/portfolio", *(each for each in paths if "<house_id>" in each)]:
        for search in ["", *SEARCHES.get(page.rpartition("/")[2], [])]:
            answers = client.open(page.replace("<house_id>", house_id), search)
            assert max(each.status_code for each in answers) < 400, (page, search)
            assert "link cannot be used" not in answers[0].text, (page, search)
    assert [each for each in caplog.records if each.levelno >= logging.ERROR] == []


@pytest.mark.parametrize(("factor", "is_named"), [(0, False), (1, False), (2, True)])
def test_no_largest_change_is_named_where_use_is_level(
    factor, is_named, sqlite_store, tmp_path, monkeypatch
):
    from app import server

    kettle = four_appliances(4)["kettle"] * bool(factor)
    run = import_file(write_days(tmp_path / "a.csv", {"kettle": kettle}, 0, 2))
    import_file(write_days(tmp_path / "b.csv", {"kettle": kettle * factor}, 2, 4), to=run)
    monkeypatch.setitem(server.config, LOCAL, True)
    page = DashClient(server.test_client()).open(f"/houses/{run.house_id}/data")[0].text
    assert f"used {0.1 * factor:.2f} kWh a day in the new days" in page
    assert ("The largest change is in kettle" in page) == is_named
