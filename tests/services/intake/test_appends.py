from datetime import date
from itertools import pairwise

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.model.channels import Kind
from harness.files import four_appliances, write_days, write_street, write_table
from harness.houses import MONDAY
from harness.stores import import_file, run_jobs
from services.houses.catalog import list_houses
from services.houses.undoing import undo
from services.intake import pending
from services.intake.imports import request_import, request_survey
from services.intake.plans import ImportPlan
from services.jobs.records import get_job
from services.results.changes import changes_since_last_run
from services.runs import open_run
from services.views.data import use_table
from tests.analytics.ingest.test_seams import log, watts
from tests.analytics.ingest.uploads import table, to_bytes
from tests.services.intake.test_any_order import assert_same
from tests.services.intake.test_imports import staged

SERIES = four_appliances(30)
STREET = {"a": 100, "b": 200, "c": 300}


def tv_wh(run):
    return run.house.usage.energy_wh[run.house.usage.keys.index("tv"), :, 10].tolist()


def test_a_house_takes_its_own_rows_of_a_streets_file(sqlite_store, tmp_path):
    run = import_file(write_street(tmp_path / "1.csv", STREET, 1), "Elm Row", houses=("b",))
    assert tv_wh(import_file(write_street(tmp_path / "2.csv", STREET, 2), to=run)) == [200, 200]
    with pytest.raises(InputError, match="of house 'a', but this house's were of 'b'"):
        import_file(write_street(tmp_path / "3.csv", STREET, 3), to=run, houses=("a",))


def test_a_house_with_no_source_id_goes_by_its_name_or_else_asks(sqlite_store, tmp_path):
    first = write_days(tmp_path / "a.csv", SERIES, 0, 1)
    street = write_street(tmp_path / "street.csv", STREET, 2)
    assert tv_wh(import_file(street, to=import_file(first, "C"))) == [0, 300]
    with pytest.raises(InputError, match=r"several houses \(a, b, c\).*which is Other"):
        import_file(street, to=import_file(first, "Other"))


def test_a_house_takes_no_id_from_an_append_that_was_forced(sqlite_store, tmp_path):
    run = import_file(write_days(tmp_path / "a.csv", {"kettle": SERIES["kettle"]}, 0, 1))
    upload = staged(write_street(tmp_path / "b.csv", {"a": 100}, 2))
    request_import(upload, ImportPlan(house_id=run.house_id, force=True))
    run_jobs("import")
    assert [(each.latest.number, each.source_id) for each in list_houses()] == [(2, None)]


def test_a_meter_exchange_is_confirmed_once_and_can_be_undone(sqlite_store, tmp_path):
    run = import_file(write_street(tmp_path / "1.csv", {"old": 100}, 1))
    upload = staged(write_street(tmp_path / "2.csv", {"new": 100}, 2))
    request_import(upload, ImportPlan(house_id=run.house_id, force=True))
    run_jobs("import")
    run = import_file(write_street(tmp_path / "3.csv", {"new": 100}, 3), to=run)
    assert (tv_wh(run), list_houses()[0].source_id) == ([100] * 3, "new")
    undo(undo(run))
    assert list_houses()[0].source_id == "old"


def test_a_refused_upload_is_kept_and_can_be_forced(sqlite_store, tmp_path):
    run = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 2))
    early = {name: watts[:1440] for name, watts in SERIES.items()}
    upload = staged(write_table(tmp_path / "b.csv", early, MONDAY - 4 * 365 * 1440))
    job = request_import(upload, ImportPlan(house_id=run.house_id))
    run_jobs("import")
    assert "4 years from" in get_job(job.id).error and open_run(run.house_id).id == run.id
    request_import(upload, ImportPlan(house_id=run.house_id, force=True))
    run_jobs("import")
    assert open_run(run.house_id).info.summary.first_day.year == 2020


def test_a_preview_reads_what_the_survey_only_samples(sqlite_store, tmp_path, monkeypatch):
    monkeypatch.setattr("analytics.ingest.formats.table._SURVEYED_FILES", 2)
    run = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 1))
    files = [write_days(tmp_path / f"{day}.csv", SERIES, day, day + 1) for day in range(1, 5)]
    plan = ImportPlan(house_id=run.house_id)
    job = request_survey([id_ for each in files for id_ in staged(each)], plan)
    run_jobs("survey")
    assert pending.survey_of(get_job(job.id)).is_sample
    assert len(pending.preview_of(get_job(job.id)).check.new_days) == 4


def test_what_changed_is_of_the_days_that_were_added_in_any_order(sqlite_store, tmp_path):
    def add(first, last, factor):
        series = SERIES | {"kettle": SERIES["kettle"] * factor}
        grown = import_file(write_days(tmp_path / "b.csv", series, first, last), to=run)
        changes, kettle = changes_since_last_run(grown), use_table(grown).loc["kettle"]
        kwh = [round(kettle[f"kwh_{side}"], 3) for side in ("before", "after")]
        return len(changes.growth.days), changes.turn, kwh

    run = import_file(write_days(tmp_path / "a.csv", SERIES, 10, 15))
    assert add(25, 30, 1) == (5, date(2024, 1, 15), [0.1, 0.1])
    assert add(0, 10, 2) == (10, date(2024, 1, 10), [0.1, 0.2])
    assert add(15, 25, 3) == (10, None, [0.15, 0.3])


def test_hours_that_complete_a_day_count_as_added(sqlite_store, tmp_path):
    first = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 2), timezone="America/Denver")
    run = import_file(write_days(tmp_path / "b.csv", SERIES, 2, 3), to=first)
    growth = changes_since_last_run(run).growth
    assert (len(growth.days), growth.completing_hours, growth.is_new.sum()) == (1, 7, 24)
    assert use_table(run).loc["kettle", "kwh_after"] == pytest.approx(0.1)


def test_an_undo_has_lost_days_and_channels_and_nothing_to_compare(sqlite_store, tmp_path):
    first = import_file(
        write_days(tmp_path / "a.csv", {"tv": SERIES["tv"], "kettle": SERIES["kettle"]}, 0, 3)
    )
    undo(import_file(write_table(tmp_path / "b.csv", SERIES), to=first))
    undone = open_run(first.house_id)
    changes = changes_since_last_run(undone)
    assert (changes.growth.days, changes.growth.lost_days, changes.turn) == ((), 27, None)
    assert set(changes.rules["change"]) == {"no longer shown"}
    assert set(changes.rules["antecedent"]) <= set(undone.names) and use_table(undone).empty


def in_pieces(folder, lines, cuts, order, **choices):
    """The house that a table's rows make, when they are cut at these rows and sent in an order."""
    header, *rows = lines
    pieces, run = [rows[first:last] for first, last in pairwise([0, *cuts, None])], None
    for each in order:
        (path := folder / "piece.csv").write_bytes(to_bytes([header, *pieces[each]]))
        run = import_file(path, f"In {len(order)}", run, **{} if run else choices)
    return run.house


HOURS = np.arange(20 * 24)
USE = 300.0 + HOURS % 7 * 40
SUN = 3000 * np.sin((HOURS % 24 - 6) * np.pi / 12).clip(0).round(2) * (HOURS >= 10 * 24)
GLITCHES = np.where(np.isin(HOURS, [460, 465, 470]), -500, USE)


@pytest.mark.parametrize(
    ("columns", "choices", "kind"),
    [
        ({"mains (W)": USE - SUN}, {}, "net_total"),
        (
            {"mains (W)": (USE - SUN).clip(0), "solar (W)": np.where(HOURS < 240, "", SUN)},
            {},
            "net_total",
        ),
        ({"mains (W)": USE, "solar (W)": np.where(HOURS < 240, "", SUN)}, {}, "total"),
        ({"mains (W)": GLITCHES}, {}, "total"),
        ({"mains (W)": USE - SUN}, {"kinds": {"mains": Kind.TOTAL}}, "total"),
    ],
    ids=["exports", "imports beside solar", "use beside solar", "a faulty night", "chosen"],
)
def test_a_home_that_gets_solar_has_the_total_of_one_import(
    sqlite_store, tmp_path, columns, choices, kind
):
    lines = table(columns, 60)
    whole = in_pieces(tmp_path, lines, [], [0], **choices)
    grown = in_pieces(tmp_path, lines, [240, 456], [0, 1, 2], **choices)
    assert grown["mains"].kind == whole["mains"].kind == kind
    assert_same(grown, whole)


@pytest.mark.parametrize(
    ("name", "values", "known_kwh"),
    [
        # It was held at 2 kW through the hole, and on until the next row, 14 hours later.
        ("power", [2000, 0] * 50, 10),
        # The hole's whole rise was put just before the next row.
        ("energy", 50 + np.arange(100) / 10, 0.8),
    ],
)
def test_what_fills_a_forgotten_hole_leaves_no_false_energy(
    sqlite_store, tmp_path, monkeypatch, name, values, known_kwh
):
    monkeypatch.setattr("analytics.ingest.gridding.edges._NARROW_SEAMS", 0)
    times = [1 + 60 * (n - 50 + 13 * (n >= 60)) for n in range(100)]  # none from 9:01 to 23:01
    lines = log(*((f"heater_{name}", *row) for row in zip(values, times, strict=True)))
    heater = watts(in_pieces(tmp_path, lines, [51, 60], [0, 2, 1, 1]), "heater")[1 : 1 + 23 * 60]
    assert np.isnan(heater[9 * 60 : -1]).all()
    assert np.nansum(heater) / 60_000 == pytest.approx(known_kwh, abs=0.01)


def test_a_failed_meter_is_found_by_an_append_and_leaves_earlier_runs_alone(sqlite_store, tmp_path):
    minutes = np.arange(20 * 1440)
    series = {"fridge": 90.0 * (minutes % 70 < 25) * (minutes < 15 * 1440)}
    series["tv"] = 80.0 * (minutes // 60 % 24 == 20)
    first = import_file(write_days(tmp_path / "a.parquet", series, 0, 17))
    second = import_file(write_days(tmp_path / "b.parquet", series, 17, 20), to=first)
    whole = import_file(write_days(tmp_path / "c.parquet", series, 0, 20), "Whole")
    assert_same(open_run(first.house_id).house, whole.house)
    assert not second.house.usage.observed[0, 15:].any()
    for run in (open_run(first.house_id, first.id), undo(second)):
        assert run.house.usage.observed.all() and not run.house["fridge"].flat
