import io
from dataclasses import replace

import numpy as np
import pytest
from sqlalchemy import func, select

from analytics.errors import InputError
from analytics.ingest import Choices, Source, read
from analytics.model.house import Role
from analytics.model.meters import meters_of
from analytics.prepare.appending import new_house
from analytics.prepare.editing import Edits
from analytics.prepare.named_roles import by_key
from analytics.progress import silent
from db import months
from db.models import Base, BlobRow, UploadRow
from harness.files import four_appliances, write_days, write_table
from harness.stores import import_file, renamed_run, run_jobs
from services.access import audit
from services.errors import Conflict, NotFound
from services.houses import catalog, publishing
from services.houses.edits import request_edit
from services.intake import appends, imports, pending, review, uploads
from services.intake.imports import ImportPlan, request_import, request_survey
from services.jobs.records import get_job
from services.results.changes import changes_since_last_run
from services.runs import open_run, runs_of
from services.runtime.cache import forget_everything
from services.sharing.saved_views import save_view
from services.views.query import ViewQuery

SERIES = four_appliances(days=70)


def staged(path):
    upload = uploads.begin(path.name, path.stat().st_size)
    uploads.add_stream(upload.id, 0, io.BytesIO(path.read_bytes()))
    return [upload.id]


def count(store, table):
    with store.reading() as session:
        return session.scalar(select(func.count()).select_from(table))


def assert_same(house, other):
    assert house.appliances == other.appliances
    assert (house.usage.days, house.outages) == (other.usage.days, other.outages)
    for name, table in house.usage.tables.items():
        np.testing.assert_array_equal(table, other.usage.tables[name])
    for key in house.usage.keys:
        span = key, house.start, house.end
        np.testing.assert_array_equal(house.watts(*span), other.watts(*span))


def test_a_stored_house_opens_as_it_was_made(store, tmp_path):
    path = write_table(tmp_path / "a.csv", SERIES)
    job = request_import(staged(path), ImportPlan("Flat", choices=Choices(timezone="Asia/Kolkata")))
    run_jobs("import")
    [ids] = get_job(job.id).runs
    [recording] = read([Source(path, path.name)], Choices())
    made = new_house(recording.channels, recording.blocks, "Asia/Kolkata")
    assert_same(open_run(*ids).house, made)
    assert count(store, UploadRow) == 0


def test_an_append_shares_old_months_reads_none_of_them_and_leaves_the_old_run(
    store, tmp_path, monkeypatch
):
    first = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 69), threshold_w=10)
    before, months_read, fetch = count(store, BlobRow), set(), months.StoredBlocks.several
    with monkeypatch.context() as patch:

        def spy(self, places):
            found = fetch(self, places)
            months_read.update(month for _, month in found)
            return found

        patch.setattr(months.StoredBlocks, "several", spy)
        second = import_file(write_days(tmp_path / "b.csv", SERIES, 69, 70), to=first)
    january = (2024 - 1970) * 12
    assert months_read == {january, january + 2}  # The first week says when the house settles.
    assert count(store, BlobRow) == before  # March has grown, and its old version is a patch.

    forget_everything()
    whole = import_file(write_table(tmp_path / "c.csv", SERIES), "Whole", threshold_w=10)
    assert_same(second.house, whole.house)
    old = open_run(first.house_id, first.id)
    assert (old.is_latest, len(old.house.usage.days)) == (False, 69)


def test_thresholds_stay_unless_asked_for_afresh(sqlite_store, tmp_path):
    first = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 3), threshold_w=100)
    later = write_days(tmp_path / "b.csv", SERIES, 3, 6)
    assert import_file(later, to=first).house["lamp"].threshold_w == 100
    request_import(staged(later), ImportPlan(house_id=first.house_id, fresh_thresholds=True))
    run_jobs("import")
    assert open_run(first.house_id).house["lamp"].threshold_w == 5


def test_a_repeated_upload_makes_no_run(sqlite_store, tmp_path):
    path = write_days(tmp_path / "a.csv", SERIES, 0, 3)
    first = import_file(path)
    assert import_file(path, to=first).id == first.id


def test_names_and_choices_outlast_a_rename_and_carry_into_appends(sqlite_store, tmp_path):
    first = import_file(
        write_days(tmp_path / "a.csv", SERIES, 0, 3), names={"tv": "Telly"}, leave_out=("fridge",)
    )
    renamed_run(first, {"lamp": "Reading light"})
    renamed = {"Reading light" if name == "lamp" else name: w for name, w in SERIES.items()}
    for start, series in ((3, SERIES), (6, renamed)):
        run = import_file(write_days(tmp_path / "b.csv", series, start, start + 3), to=first)
    assert run.names == {"telly": "Telly", "lamp": "Reading light", "kettle": "kettle"}
    assert run.house.usage.observed.all() and len(run.house.usage.days) == 9
    with pytest.raises(Conflict, match="Two appliances"):
        renamed_run(run, {"kettle": "Telly"})
    with pytest.raises(InputError, match="cannot change that"):
        import_file(tmp_path / "b.csv", to=first, timezone="Europe/Paris")


def test_an_append_that_is_overtaken_starts_again_and_loses_nothing(store, tmp_path, monkeypatch):
    first = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 3))

    def overtaken(*arguments):
        monkeypatch.setattr(appends, "stage", publishing.stage)
        import_file(write_days(tmp_path / "c.csv", SERIES, 6, 9), to=first)
        return publishing.stage(*arguments)

    monkeypatch.setattr(appends, "stage", overtaken)
    run = import_file(write_days(tmp_path / "b.csv", SERIES, 3, 6), to=first)
    assert [each.number for each in runs_of(run)] == [3, 2, 1]
    assert run.house.usage.observed.all() and len(run.house.usage.days) == 9


def test_heating_that_stops_in_spring_is_reported_as_out_of_season(sqlite_store, tmp_path):
    series = four_appliances(days=112)
    series["boiler"] = series.pop("lamp")
    series["boiler"][77 * 1440 :] = 0
    first = import_file(write_days(tmp_path / "a.csv", series, 0, 70))
    changes = changes_since_last_run(
        import_file(write_days(tmp_path / "b.csv", series, 70, 112), to=first)
    )
    assert "0 new, 0 expired, 4 out of season, 0 changed and 0 no longer" in changes.sentence


def test_a_habit_that_stops_is_reported_as_expired(sqlite_store, tmp_path):
    series = four_appliances(days=84)
    series["lamp"][56 * 1440 :] = 0
    first = import_file(write_days(tmp_path / "a.csv", series, 0, 56))
    changes = changes_since_last_run(import_file(write_table(tmp_path / "b.csv", series), to=first))
    found = changes.rules[["antecedent", "hour", "change"]].to_numpy().tolist()
    assert sorted(found) == [
        ["lamp", 20, "expired"],
        ["lamp", 21, "expired"],
        ["tv", 20, "no longer shown"],
        ["tv", 21, "no longer shown"],
    ]
    assert changes_since_last_run(first) is None


def test_a_rule_that_only_lacked_the_days_is_not_called_a_new_habit(sqlite_store, tmp_path):
    series = four_appliances()
    first = import_file(write_days(tmp_path / "a.csv", series, 0, 6))
    changes = changes_since_last_run(import_file(write_table(tmp_path / "b.csv", series), to=first))
    assert list(changes.rules["change"]) == ["newly proven"] * 4
    assert "4 new," in changes.sentence and "4 held about as often before" in changes.sentence


def test_a_rule_that_a_setting_reveals_did_not_lack_the_days(sqlite_store, tmp_path):
    first = import_file(write_table(tmp_path / "a.csv", four_appliances()))
    for parent in ("tv", None):
        request_edit(first, Edits(part_of={"lamp": parent}))
        run_jobs("edit")
    changes = changes_since_last_run(open_run(first.house_id))
    assert list(changes.rules["change"]) == ["new"] * 4


@pytest.mark.parametrize("named", [None, "UTC", "America/Denver"])
def test_another_zone_moves_the_hours_and_later_files_still_line_up(store, tmp_path, named):
    def zoneless(name, first, last):
        path = write_days(tmp_path / name, SERIES, first, last)
        path.write_text(path.read_text().replace("+0000", ""))
        assert "2024-01-05T00:00:00.000," in path.read_text()
        return path

    first = import_file(zoneless("a.csv", 0, 31))
    request_edit(first, Edits(timezone="America/Denver"))
    run_jobs("edit")
    moved = open_run(first.house_id)
    assert moved.info.cause == "Hours moved to America/Denver"
    assert changes_since_last_run(moved) is None and first.house.timezone == "UTC"

    grown = import_file(whole := zoneless("b.csv", 0, 70), to=first, timezone=named)
    forget_everything()
    at_once = import_file(whole, "At once", timezone="America/Denver", source_timezone="UTC")
    assert_same(open_run(grown.house_id).house, at_once.house)


def test_an_edit_makes_a_run_and_copies_no_minutes(store, tmp_path):
    first = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 20))
    before = first.house.blocks.manifest
    request_edit(first, Edits({"lamp": 50}, {"kettle": Role.BACKGROUND}, {"tv": "fridge"}))
    run_jobs("edit")
    house = open_run(first.house_id).house
    assert (house["lamp"].role, house["kettle"].role) == (Role.UNUSED, Role.BACKGROUND)
    assert house["tv"].part_of == "fridge"
    assert house.blocks.manifest == before
    assert first.house["lamp"].role is Role.APPLIANCE


def test_a_failure_at_the_last_moment_leaves_only_its_cause_and_the_upload(store, tmp_path):
    path = write_days(tmp_path / "a.csv", SERIES, 0, 3)
    job = request_import(staged(path), ImportPlan("Taken"))
    import_file(path, "taken")
    before = count(store, BlobRow)
    run_jobs("import")
    assert "A house called 'Taken' exists" in get_job(job.id).error
    assert (len(catalog.list_houses()), count(store, BlobRow)) == (1, before)
    assert [each.id for each in pending.pending_jobs()] == [job.id]


def test_a_table_of_several_houses_makes_them_all(sqlite_store, tmp_path):
    rows = [
        f"{house},2024-01-01T10:{minute:02}:00Z,{name},{minute * 20}"
        for house in "ab"
        for name in ("tv", "lamp")
        for minute in range(60)
    ]
    (path := tmp_path / "street.csv").write_text("\n".join(["house,time,appliance,watts", *rows]))
    import_file(path, "Street")
    assert [each.name for each in catalog.list_houses()] == ["Street a", "Street b"]


def test_deleting_a_house_removes_all_that_is_its_own(store, tmp_path):
    path = write_days(tmp_path / "a.csv", SERIES, 0, 20)
    run = import_file(path, models=True)
    run_jobs("spmm")
    save_view(run, "Mine", "rules", ViewQuery())
    request_import(staged(path), ImportPlan(house_id=run.house_id))
    request_survey(staged(path), ImportPlan(house_id=run.house_id))
    run_jobs("survey")
    catalog.delete_house(run)
    left = [table.name for table in Base.metadata.sorted_tables if count(store, table)]
    assert left == ["audit_log", "counters"]
    assert [(each.action, each.subject) for each in audit.entries(1)] == [("deleted", "House")]
    with pytest.raises(NotFound):
        open_run(run.house_id, run.id)


def test_a_run_opens_only_under_its_own_house(sqlite_store, tmp_path):
    path = write_days(tmp_path / "a.csv", SERIES, 0, 2)
    one, other = import_file(path, "One"), import_file(path, "Other")
    with pytest.raises(NotFound, match="no such run"):
        open_run(one.house_id, other.id)


def test_what_is_said_of_one_append_does_not_hold_for_the_next(sqlite_store, tmp_path):
    first = import_file(write_days(tmp_path / "a.csv", SERIES, 0, 3), leave_out=("fridge",))
    import_file(write_days(tmp_path / "b.csv", SERIES, 0, 6), to=first, only=("fridge",))
    run = import_file(write_days(tmp_path / "c.csv", SERIES, 3, 9), to=first)
    days = dict(
        zip(run.house.usage.keys, run.house.usage.observed.all(axis=2).sum(axis=1), strict=True)
    )
    assert days == {"tv": 9, "lamp": 9, "kettle": 9, "fridge": 6}


def test_a_review_can_bring_back_a_channel_that_was_left_out(sqlite_store, tmp_path):
    path = write_days(tmp_path / "a.csv", SERIES, 0, 3)
    first, upload = import_file(path, leave_out=("fridge",)), staged(path)
    job = request_survey(upload, plan := ImportPlan(house_id=first.house_id))
    run_jobs("survey")
    survey = pending.survey_of(get_job(job.id))
    ticked = [replace(row.now, included=True) for row in review.rows_of(survey, plan)]
    request_import(upload, review.corrected(plan, survey, ticked, []))
    run_jobs("import")
    assert "fridge" in open_run(first.house_id).names


def test_a_channel_made_a_total_in_a_review_is_not_taken_for_solar(sqlite_store, tmp_path):
    hour = np.arange(7 * 1440) // 60 % 24
    series = {"barn": np.where((hour >= 10) & (hour < 15), 800.0, 0), "fridge": SERIES["fridge"]}
    upload = staged(write_days(tmp_path / "a.csv", series, 0, 7))
    job = request_survey(upload, plan := ImportPlan())
    run_jobs("survey")
    survey = pending.survey_of(get_job(job.id))
    totals = [replace(row.now, role="total") for row in review.rows_of(survey, plan)]
    job = request_import(upload, review.corrected(plan, survey, totals, []))
    run_jobs("import")
    meters = meters_of(open_run(*get_job(job.id).runs[0]).house)
    assert meters.totals == ("barn", "fridge") and not meters.generation


def test_a_new_channel_with_a_display_name_does_not_overwrite_its_bearer(sqlite_store, tmp_path):
    first = import_file(write_days(tmp_path / "a.csv", {"plug": SERIES["tv"]}, 0, 3))
    renamed_run(first, {"plug": "lamp"})
    both = {"plug": SERIES["tv"], "lamp": SERIES["lamp"]}
    run = import_file(write_days(tmp_path / "b.csv", both, 3, 6), to=first)
    assert run.names == {"plug": "lamp", "lamp": "lamp (2)"}
    assert run.house.usage.energy_wh[:, 3:].sum(axis=(1, 2)).tolist() == [400, 160]


def test_a_role_goes_to_the_channel_that_is_spelt_as_given():
    names = {"tv": "TV", "tv_2": "tv", "lamp": "Lamp"}
    roles = by_key({"TV": Role.UNUSED, "LAMP": Role.BACKGROUND}, names)
    assert roles == {"tv": Role.UNUSED, "lamp": Role.BACKGROUND}


def test_text_that_no_database_can_hold_is_no_fault(store, tmp_path):
    with pytest.raises(NotFound):
        open_run("a\0b\ud800" + "c" * 10_000)
    path = write_days(tmp_path / "a.csv", SERIES, 0, 1)
    job = imports.import_now([Source(path, "K\udcfcche\0.csv")], ImportPlan("House"), silent)
    assert job.title == "Import K?che?.csv"


def test_a_review_takes_headings_as_they_are_until_one_is_changed(sqlite_store, tmp_path):
    path = write_days(tmp_path / "a.csv", {"lamp, " * 25 + "hall": SERIES["lamp"]}, 0, 1)
    job = request_survey(staged(path), ImportPlan())
    run_jobs("survey")
    survey = pending.survey_of(get_job(job.id))
    untouched = [row.now for row in review.rows_of(survey, ImportPlan())]
    assert review.corrected(ImportPlan(), survey, untouched, []).choices == Choices()


def test_a_role_may_name_a_channel_that_only_some_houses_have(sqlite_store, tmp_path):
    meters = ("a", "tv"), ("a", "lamp"), ("b", "tv"), ("b", "pump")
    rows = [f"{house},2024-01-01T10:0{at}Z,{name},90" for house, name in meters for at in range(9)]
    (path := tmp_path / "street.csv").write_text("\n".join(["house,time,appliance,watts", *rows]))
    sources = [Source(path, path.name)]
    with pytest.raises(InputError, match="'pmup', which is not among"):
        imports.import_now(sources, ImportPlan(roles={"pmup": Role.UNUSED}), silent)
    job = imports.import_now(sources, ImportPlan(roles={"pump": Role.UNUSED}), silent)
    assert open_run(*job.runs[1]).house["pump"].role is Role.UNUSED
