import re

import numpy as np
from playwright.sync_api import expect

from harness.browsers import cell, choose, drop, settle, upload
from harness.files import four_appliances, write_days, write_street, write_table
from harness.fleets import write_fleet
from services.houses.catalog import find_house
from services.runs import open_run
from tests.analytics.ingest.uploads import table, to_bytes
from tests.pages.dialogs import answer, question


def imported(page, server, name):
    page.get_by_label("Name of the house").fill(name)
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_url("**/houses/*/rules", timeout=90_000)
    with server.store():
        run = open_run(find_house(name))
        return run, {each.name: each for each in run.house.appliances}, run.house


def test_a_corrected_mapping_is_what_gets_imported(page, server, tmp_path):
    series = four_appliances(days=7)
    series["kettle"] /= 1000
    page.goto(server.url)
    upload(page, write_table(tmp_path / "flat.csv", series | {"spare": series["tv"]}))
    expect(page.locator(".answer")).to_contain_text("5 channels, 1 Jan 2024 to 7 Jan 2024")

    page.get_by_label("Name of tv").fill("<b>Telly</b>")
    page.get_by_label("Time zone of the house").and_(page.locator("input")).fill("Zurich")
    page.get_by_role("option", name="Europe/Zurich").click()
    expect(page.locator(".answer")).to_contain_text("to 8 Jan 2024")
    expect(page.get_by_label("Name of tv")).to_have_value("<b>Telly</b>")
    kettle = page.get_by_role("row").filter(has=page.get_by_label("Name of kettle"))
    expect(kettle).to_contain_text("averages up to 0 W")
    choose(page, "Unit of kettle", "kWh counter")
    expect(kettle).to_contain_text("It will be read as kWh counter.")
    choose(page, "Unit of kettle", "kW")
    expect(kettle).to_contain_text(re.compile(r"averages up to [1-9]\d+ W"))
    choose(page, "Kind of lamp", "Load: background")
    page.get_by_label("Use spare").uncheck()

    _, appliances, house = imported(page, server, "Corrected")
    assert set(appliances) == {"<b>Telly</b>", "lamp", "kettle", "fridge"}
    assert appliances["lamp"].role == "background"
    assert house.timezone == "Europe/Zurich"
    assert house.usage.energy_wh[house.usage.keys.index("kettle")].sum() == 7 * 100


def test_a_dropped_folder_keeps_its_paths_and_a_second_drop_joins_it(page, server, tmp_path):
    for name, watts in four_appliances(days=3).items():
        folder = tmp_path / ("later" if name == "fridge" else "plugs") / name
        folder.mkdir(parents=True)
        write_table(folder / "2024-01-01.csv", {"power": watts})
    (tmp_path / "plugs" / "README.txt").write_text("Three plugs")
    held = []
    page.route("**/uploads", lambda route: held.append(route), times=1)
    page.goto(server.url)
    drop(page, tmp_path / "plugs")
    while not held:
        page.wait_for_timeout(50)
    drop(page, tmp_path / "later", tmp_path / "plugs")
    page.wait_for_timeout(300)
    held[0].continue_()
    expect(page.locator(".answer")).to_contain_text("4 channels")
    expect(page.locator(".heading").first).to_contain_text("Upload of plugs and 1 more")
    expect(page.get_by_label("Name of fridge")).to_be_visible()
    expect(page.get_by_text("README")).to_have_count(0)


def test_a_house_with_only_a_total_opens_on_its_use(page, server, tmp_path):
    page.goto(server.url)
    upload(page, write_table(tmp_path / "meter.csv", {"mains": 300 + four_appliances()["kettle"]}))
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_url("**/houses/*/overview", timeout=90_000)


def test_utc_times_are_shown_by_the_analysts_clock_until_the_zone_is_changed(
    new_page, server, tmp_path
):
    page = new_page(timezone_id="America/Chicago")
    page.goto(server.url)
    upload(page, write_table(tmp_path / "utc.csv", four_appliances()))
    expect(page.get_by_text("your computer's time zone")).to_be_visible()
    run, _, house = imported(page, server, "Far away")
    assert house.timezone == "America/Chicago"
    expect(page.locator(".finding").first).to_contain_text("14–16 h")

    page.goto(server.address(run, "appliances"))
    settle(page)
    page.get_by_label("Time zone", exact=True).and_(page.locator("input")).fill("Tokyo")
    page.get_by_role("option", name="Asia/Tokyo").click()
    expect(page.get_by_text("moves from 17:59 to 08:59")).to_be_visible()
    page.get_by_role("button", name="Move the hours").click()
    expect(page.get_by_text("hours in Asia/Tokyo · run 2")).to_be_visible()
    page.get_by_role("link", name="Rules").click()
    expect(page.locator(".finding").first).to_contain_text("5–7 h")


def test_an_interrupted_upload_resumes_where_it_stopped(page, server, tmp_path, faults):
    path = write_table(tmp_path / "long.csv", four_appliances(days=280))
    assert path.stat().st_size > 2 * 8 * 2**20
    offsets, allowed = [], [1]

    def relay(route):
        if route.request.method != "PATCH":
            route.continue_()
        elif len(offsets) < allowed[0]:
            offsets.append(int(route.request.headers["upload-offset"]))
            route.continue_()
        else:
            route.abort()

    page.route("**/uploads/*", relay)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(server.url)
    upload(page, path)
    expect(page.locator("#upload-text")).to_contain_text("The connection is down")
    allowed[0] = 2  # It goes on by itself,
    while len(offsets) < 2:
        page.wait_for_timeout(100)
    expect(page.locator("#upload-text")).to_contain_text("The connection is down")
    page.reload()  # and after a reload, when given the same file.
    allowed[0] = 3
    upload(page, path)

    _, appliances, house = imported(page, server, "Resumed")
    assert offsets == [0, 8 * 2**20, 16 * 2**20]
    assert (house.usage.known_minutes == 60).all()
    assert len(house.usage.days) == 280 and len(appliances) == 4
    faults[:] = [each for each in faults if "ERR_FAILED" not in each]


def test_the_upload_library_is_loaded_only_once_a_file_is_chosen(page, server, tmp_path):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.url)
    settle(page)
    assert not any("/vendor/tus" in each for each in asked)
    series = four_appliances(days=4)
    upload(page, *(write_days(tmp_path / f"Küche {n}.csv", series, n, n + 2) for n in (0, 2)))
    expect(page.locator(".answer")).to_contain_text("1 Jan 2024 to 4 Jan 2024")
    assert sum("/vendor/tus" in each for each in asked) == 1
    assert all(each.startswith(server.url) for each in asked)
    page.get_by_role("button", name="Discard").click()
    answer(page, "Discard this upload?", "Discard the upload")
    page.wait_for_url(f"{server.url}/")


def test_an_upload_shows_a_refusal_and_outlasts_a_passing_fault(page, server, tmp_path, faults):
    path = write_table(tmp_path / "refused.csv", four_appliances(days=2))
    failures, methods = [("PATCH", 507)], []

    def relay(route):
        methods.append(route.request.method)
        if failures and failures[0][0] == route.request.method:
            route.fulfill(status=failures.pop(0)[1], json={"error": "<b>No room</b>"})
        else:
            route.continue_()

    page.route(re.compile(r"/uploads(/\w+)?$"), relay)
    page.goto(server.url)
    upload(page, path)
    expect(page.locator("#upload-problem")).to_have_text("<b>No room</b>")
    expect(page.locator("#upload-status")).to_be_hidden()
    failures += [("HEAD", 503), ("PATCH", 502)]
    upload(page, path)
    expect(page.locator(".answer")).to_contain_text("4 channels")
    assert methods == ["POST", "PATCH", "HEAD", "HEAD", "PATCH", "HEAD", "PATCH"]
    page.get_by_role("button", name="Discard").click()
    answer(page, "Discard this upload?", "Discard the upload")
    page.wait_for_url(f"{server.url}/")
    faults[:] = [each for each in faults if not re.search(r"\b50[237]\b", each)]


def held_upload(page, path):
    """Start an upload, and return the request with its bytes, which waits to be let through."""
    held = []
    page.route("**/uploads/*", lambda route: held.append(route), times=1)
    upload(page, path)
    while not held:
        page.wait_for_timeout(50)
    return held[0]


def test_a_finished_upload_leaves_unsaved_changes_alone(page, server, tmp_path):
    path = write_table(tmp_path / "<b>late.csv", four_appliances(days=2))
    page.goto(server.address(server.house("four"), "data"))
    request = held_upload(page, path)
    page.get_by_role("link", name="Appliances", exact=True).click()
    page.get_by_label("Name", exact=True).fill("telly")
    request.continue_()
    message = page.get_by_role("alert").filter(has_text="Upload of <b>late.csv has finished.")
    page.once("dialog", lambda dialog: dialog.dismiss())
    message.get_by_role("link", name="Review it").click()
    expect(page.locator("#appliances-changes")).to_contain_text("renamed “telly”")
    page.once("dialog", lambda dialog: dialog.accept())
    message.get_by_role("link", name="Review it").click()
    expect(page.locator(".answer").last).to_contain_text("4 channels")
    expect(message).to_have_count(0)

    page.get_by_role("button", name="Discard").dblclick()
    expect(question(page, "Discard this upload?")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("button", name="Discard").click()
    answer(page, "Discard this upload?", "Discard the upload")
    page.wait_for_url("**/data")


def test_an_upload_that_fails_says_so_on_any_page(page, server, tmp_path, faults):
    page.goto(server.url)
    request = held_upload(page, write_table(tmp_path / "a.csv", four_appliances(days=2)))
    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_role("heading", name="Jobs", exact=True)).to_be_visible()
    request.fulfill(status=507, json={"error": "No room"})
    expect(page.get_by_role("alert").filter(has_text="upload failed")).to_contain_text("No room")
    faults[:] = [each for each in faults if "507" not in each]


def test_an_open_question_must_be_answered(page, server, tmp_path):
    rows = [f"01/02/2024 10:{minute:02},{minute * 30},80" for minute in range(60)]
    (path := tmp_path / "one day.csv").write_text("\n".join(["time,tv (W),lamp (W)", *rows]))
    page.goto(server.url)
    upload(page, path)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Answer this first")).to_be_visible()
    page.get_by_role("radio", name=re.compile("month first", re.IGNORECASE)).check()
    expect(page.get_by_role("radio")).to_have_count(0)
    expect(page.locator(".answer")).to_contain_text("2 Jan 2024")
    run, _, _ = imported(page, server, "Asked")
    assert "too short" in run.info.summary.note


def test_dates_without_a_year_wait_for_one(page, server, tmp_path):
    rows = [f"03/25 10:{minute:02},{minute * 30},80" for minute in range(60)]
    (path := tmp_path / "model.csv").write_text("\n".join(["time,tv (W),lamp (W)", *rows]))
    page.goto(server.url)
    upload(page, path)
    page.get_by_label("have no year").and_(page.locator("input")).click()
    page.get_by_role("option", name="2019").click()
    expect(page.locator(".answer")).to_contain_text("25 Mar 2019")
    run, _, _ = imported(page, server, "Simulated")
    assert "2019" in str(run.info.summary)


def test_a_sample_of_many_houses_does_not_pass_for_all_of_them(page, server, tmp_path):
    files = {f"house_{n}.csv": table({"tv (W)": [90, 0] * 5}) for n in range(1, 71)}
    (path := tmp_path / "street.zip").write_bytes(to_bytes(files))
    page.goto(server.url)
    upload(page, path)
    expect(page.locator(".answer")).to_contain_text("at least 60 houses")
    which = page.get_by_placeholder("All in the files")
    which.fill("house_12")
    which.press("Enter")
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_url("**/houses/*/*", timeout=90_000)
    with server.store():
        assert find_house("house_12")


def test_a_failure_names_its_cause_and_can_be_discarded(page, server, tmp_path):
    (path := tmp_path / "nothing.csv").write_text("")
    page.goto(server.url)
    upload(page, path)
    expect(page.locator(".notice.problem:visible")).to_contain_text("empty")
    page.get_by_role("link", name="Houses").click()
    row = page.locator(".pending", has_text="nothing.csv")
    row.get_by_role("link").click()
    page.get_by_role("button", name="Discard").click()
    answer(page, "Discard this upload?", "Discard the upload")
    page.wait_for_url(f"{server.url}/")
    settle(page)
    expect(row).to_have_count(0)


def test_an_append_says_what_changed_and_a_repeat_changes_nothing(page, server, tmp_path):
    series = four_appliances()
    first = server.add(write_days(tmp_path / "a.csv", series, 0, 4), "Growing")
    later = write_days(tmp_path / "b.csv", series | {"fan": np.ones(56 * 1440)}, 4, 56)
    page.goto(server.address(first, "data"))
    upload(page, later)
    expect(page.get_by_role("row", name="Use fan")).to_contain_text("A new channel")
    page.get_by_role("button", name="Add this data").click()
    expect(page.locator(".answer", has_text="since run 1")).to_contain_text("4 new, 0 expired")
    expect(page.locator("#data-changes .ag-row").first).to_contain_text("100%")
    expect(page.get_by_text("The record has grown by")).to_be_visible()
    expect(cell(page, "data-use", "kettle", "kwh_after")).to_have_text("0.10")

    upload(page, later)
    page.get_by_role("button", name="Add this data").click()
    expect(page.get_by_text("already held all of that upload")).to_be_visible()
    expect(page.get_by_role("link", name=re.compile(r"^Run \d"))).to_have_count(2)


def test_an_append_that_does_not_belong_is_shown_first_and_must_be_confirmed(
    page, server, tmp_path
):
    series = four_appliances(7)
    first = server.add(write_days(tmp_path / "a.csv", series, 0, 4), "Next door")
    other = {name: 2 * watts for name, watts in series.items()}
    page.goto(server.address(first, "data"))
    upload(page, write_days(tmp_path / "b.csv", other, 1, 7))
    check = page.locator("#import-check")
    expect(check).to_contain_text("does not seem to belong to Next door")
    expect(check).to_contain_text("3 new days (5 Jan 2024 to 7 Jan 2024)")
    expect(check.get_by_role("row", name="kettle")).to_contain_text("0.300.60")
    page.get_by_label("Use lamp").uncheck()  # A correction is checked before it can be forced.
    page.get_by_role("button", name="Add this data").click()
    expect(check).to_contain_text("Stored readings of 3 channels")
    page.get_by_role("button", name="Add this data").click()
    answer(page, "Add data that does not seem to belong?", "Add it anyway")
    expect(page.get_by_text("stored readings of 3 channels replaced")).to_be_visible()
    expect(page.get_by_text("The record has grown by 3 days.")).to_be_visible()


def test_a_corrected_append_is_checked_again_before_it_lands(page, server, tmp_path):
    series = four_appliances(3)
    first = server.add(write_days(tmp_path / "a.csv", series, 0, 2), "Renamed plug")
    series["plug"] = 2 * series.pop("kettle")
    page.goto(server.address(first, "data"))
    upload(page, write_days(tmp_path / "b.csv", series, 0, 3))
    check = page.locator("#import-check")
    expect(check).to_contain_text("No stored reading would be replaced")
    page.get_by_label("Name of plug").fill("kettle")
    page.get_by_role("button", name="Add this data").click()
    expect(check).to_contain_text("Stored readings of 1 channel would be replaced")
    page.get_by_role("button", name="Add this data").click()
    expect(page.get_by_text("The record has grown by 1 day.")).to_be_visible()


def test_the_review_asks_which_house_to_take_unless_it_knows(page, server, tmp_path):
    first = server.add(write_days(tmp_path / "a.csv", four_appliances(), 0, 1), "On the street")
    page.goto(server.address(first, "data"))
    upload(page, write_street(tmp_path / "b.csv", {"31": 100, "32": 200}, day=2))
    page.get_by_role("button", name="Add this data").click()
    expect(page.get_by_text("Choose the house to take first")).to_be_visible()
    choose(page, "House to take", "32")
    expect(page.locator("#import-check")).to_contain_text("1 new day (2 Jan 2024)")
    page.get_by_role("button", name="Add this data").click()
    expect(page.get_by_text("The record has grown by 1 day.")).to_be_visible()

    upload(page, write_street(tmp_path / "c.csv", {"31": 100, "32": 200}, day=3))
    expect(page.get_by_label("House to take").and_(page.locator("input"))).to_have_value("32")
    expect(page.locator("#import-check")).to_contain_text("1 new day (3 Jan 2024)")


def test_kinds_are_shown_asked_about_and_changed(page, server, tmp_path):
    series = four_appliances(days=7)
    del series["fridge"]
    spare = np.roll(series["kettle"], 200)
    columns = {"Z": sum(series.values()) + spare, "pv": 0 * spare, **series}
    page.goto(server.url)
    upload(page, write_table(tmp_path / "kinds.csv", columns))
    page.get_by_label("a circuit", exact=True).click()
    expect(page.get_by_text("The files leave this open")).to_have_count(0)
    expect(page.get_by_label("Kind of Z").and_(page.locator("input"))).to_have_value("Load")
    choose(page, "Kind of pv", "Load: unused")
    choose(page, "Kind of lamp", "Generation")

    _, appliances, _ = imported(page, server, "Kinds")
    assert [appliances[name].kind for name in ("Z", "pv", "lamp")] == ["load", "load", "generation"]


def test_a_night_of_stored_houses_is_added_to_each_and_reported(page, server, tmp_path):
    server.add(write_fleet(tmp_path / "first.csv", 2, range(3), "meters"), "Fleet")
    page.goto(server.url)
    upload(page, write_fleet(tmp_path / "night.csv", 3, range(3, 4), "meters"))
    expect(page.get_by_text("2 of 3 houses are stored already")).to_be_visible()
    page.get_by_role("button", name="Add to the stored houses").dblclick()
    report = page.locator("#import-report")
    expect(report).to_contain_text("2 added, 1 with an unknown id", timeout=90_000)
    expect(page.get_by_role("row", name="100002")).to_contain_text("No stored house")
    with page.expect_download() as download:
        page.get_by_role("link", name="Whole report as CSV").click()
    assert download.value.path().read_text().count(",added,") == 2
