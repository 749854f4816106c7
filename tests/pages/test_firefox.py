"""One whole journey in Firefox, on a simulated house. Every other page test runs in Chromium."""

import time

import pandas as pd
import pytest
from selenium.webdriver import Keys

from harness.event_houses import changed, event_on, steady
from harness.files import four_appliances, write_table
from harness.firefox import Firefox
from harness.servers import Server


@pytest.fixture
def local_server(tmp_path):
    started = Server(tmp_path)
    yield started
    started.stop()
    assert "Traceback" not in started.logged(), started.logged()


@pytest.fixture
def firefox(local_server, faults, tmp_path):
    """It shows an empty Coload."""
    with Firefox(faults, tmp_path / "downloads") as browser:
        browser.get(local_server.url)
        yield browser


def go_to(firefox, name):
    firefox.press(name, within="//*[@id='side-bar']")
    firefox.reach(f"/{name.lower()}$")


def import_a_house(firefox, folder):
    """Its heater is cut by 1 kW from 17:00 to 20:00 on 30 January."""
    heater = changed(steady(2000, noise=50), [event_on(29)], -1000)
    firefox.reach("/$")
    firefox.upload(write_table(folder / "Elm.csv", four_appliances(42) | {"water heater": heater}))
    firefox.read(".answer", "5 channels")
    firefox.press("Import")
    firefox.reach("/houses/")


def filter_rules_and_open_evidence(firefox):
    go_to(firefox, "Rules")
    firefox.press("More filters")
    firefox.box("kW together, from").send_keys(Keys.CONTROL, "a")
    for key in "0.105":
        firefox.switch_to.active_element.send_keys(key)
        time.sleep(0.4)  # long enough for the page to answer between keys
    firefox.reach(r"=0\.105$")
    assert firefox.box("kW together, from").get_property("value") == "0.105"
    firefox.centred("#rules-pairs")  # A grid draws once it is seen.
    firefox.click('#rules-pairs [row-index="0"] [col-id="first"]')
    firefox.read("[role=dialog] .legendtext", r"Together \(28 days\)")
    firefox.back()
    firefox.reach(r"/rules\?\w+=0\.105$")
    firefox.until(lambda: not firefox.shown("[role=dialog]"), "the evidence to close")


def cut_the_dendrogram(firefox):
    go_to(firefox, "Clusters")
    firefox.choose("Measure", "Utility (FTU)")
    firefox.reach("measure=ftu")
    firefox.drag_line("clusters-tree", 0.25, "xaxis2")
    firefox.reach(r"cut=0\.2")
    firefox.read(".cluster .members", "^(tv, lamp|lamp, tv)$")


def plan_a_peak(firefox):
    go_to(firefox, "Flexibility")
    firefox.choose("Lasts", "2 h")
    firefox.reach("hours=2")
    firefox.read("#flexibility-answer", r"\d days")


def measure_an_event(firefox):
    go_to(firefox, "Events")
    firefox.box("Start").send_keys("2024-01-30 17:00")
    firefox.box("End").send_keys("20:00")
    firefox.press("Add the event")
    return firefox.read(".answer", r"(0\.9|1\.0)\d kW below")


def copied_link(firefox):
    """Firefox lets no script read the clipboard, so paste it into a box."""
    firefox.reach("/events")
    firefox.press("Copy link")
    box = firefox.box("Name")

    def paste():
        box.send_keys(Keys.CONTROL, "v")
        return box.get_property("value")

    return firefox.until(paste, "the server's link to reach the clipboard")


def export_the_portfolio(firefox, downloads):
    go_to(firefox, "Portfolio")
    firefox.press("Houses", within="//*[@role='tablist']")
    firefox.centred("#portfolio-houses")
    firefox.read('#portfolio-houses .ag-row [col-id="name"]', "Elm")
    firefox.click("#portfolio-houses-csv")
    [path] = firefox.until(
        lambda: [each for each in downloads.glob("*.csv") if each.stat().st_size], "the export"
    )
    return pd.read_csv(path)


def test_from_an_upload_to_a_link_opened_afresh(firefox, tmp_path):
    import_a_house(firefox, tmp_path)
    filter_rules_and_open_evidence(firefox)
    cut_the_dendrogram(firefox)
    plan_a_peak(firefox)
    measured, link = measure_an_event(firefox), copied_link(firefox)
    houses = export_the_portfolio(firefox, tmp_path / "downloads")
    assert houses["daily_kwh"].tolist() == [pytest.approx(47.93 + 1.15, abs=0.1)]  # heater + rest

    assert "/events?run=" in link
    firefox.open_afresh(link)
    assert firefox.read(".answer", "kW below") == measured
