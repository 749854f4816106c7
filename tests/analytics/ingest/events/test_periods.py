from collections import Counter
from datetime import datetime, time

import polars as pl
import pytest
import xlsxwriter

from analytics.errors import InputError
from analytics.ingest import Choices, OpenQuestion, Source, read_events, typed_event
from analytics.model.events import MOST_EVENTS, Event
from harness.houses import minute
from harness.real_data import real_file

ZONE = "America/New_York"
EVENING = Event(minute("2024-07-15T21:00Z"), minute("2024-07-16T00:00Z"))  # 17:00 to 20:00


@pytest.fixture
def read(tmp_path):
    def events(text, encoding="utf-8", **choices):
        (path := tmp_path / "e.csv").write_text(text, encoding)
        return read_events(Source(path, path.name), ZONE, Choices(**choices))

    return events


@pytest.mark.parametrize(
    "text",
    [
        "start,end\n2024-07-15 17:00,2024-07-15 20:00",
        "start,end\n2024-07-15T21:00:00Z,2024-07-15T20:00:00-04:00",
        "Start (UTC),End (UTC)\n2024-07-15 21:00,2024-07-16 00:00",
        "start,end\n1721077200,1721088000",
        "From 2024-06-01, to 2024-09-01\n\nEND;START\n\n15.07.2024 20:00;15.07.2024 17:00\n;",
        "Event ID\tEventStart\tEventEnd\n7\t7/15/2024 5:00 PM\t7/15/2024 7:59:59 PM",
        'Day,Date,Start time,End time\nMon,"Jul 15, 2024",5 pm,8 p.m.',
        "date,from,to\n2024-07-15,17,20",
        "date,start,end\n2024-07-15,17:00-04:00,20:00-04:00",
        "Start date,Start time,End date,End time\n15/07/2024,17:00,15/07/2024,20:00",
        "start,end,name\n2024-07-15 17:00,20:00\n2024-07-15 17:00,2024-07-15 20:00,",
    ],
)
def test_spellings_of_one_event(read, text):
    assert read(text) == (EVENING,)


@pytest.mark.parametrize(
    ("times", "hours"),
    [("20:00,24:00", 4), ("05:00,00:00", 19), ("22:00,02:00", 4), ("00:00,24:00", 24)],
)
def test_an_end_may_be_at_midnight_or_after_it(read, times, hours):
    [event] = read(f"date,start,end\n2024-07-15,{times}")
    assert event.start == minute(f"2024-07-15T{times[:5]}-04:00")
    assert event.end - event.start == 60 * hours


def test_a_night_of_a_clock_change_has_its_true_length(read):
    [event] = read("start,end\n2024-11-02 23:00,03:00")
    assert event.end - event.start == 5 * 60


def test_names_are_kept_and_letter_case_makes_no_kind(read):
    rows = ["2024-07-17 17:00,20:00,Été  chaud", "2024-07-16 17:00,20:00,été chaud"]
    found = read("\n".join(["start,end,Event type", *rows, "2024-07-15 17:00,20:00,=1"]), "utf-16")
    assert [each.name for each in found] == ["=1", "Été chaud", "Été chaud"]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("2024-07-15 20:00,2024-07-15 17:00", "row 2: .* does not end after it starts"),
        ("2024-07-15 11:00,2:00", "row 2: .* give its end's date"),
        ("2024-07-15 17:00,2024-08-15 20:00", "row 2: .* lasts 747 hours"),
        ("2024-07-15,2024-07-16", "row 2: .* no times of day"),
        ("\n2024-07-15 17:00,", "row 3: it has no end"),
        ("17:00,20:00", "row 2: its start, '17:00', has no date"),
        ("soon,20:00", "row 2: its start, 'soon', is not a time"),
        ("7/15/2024 17:00,20:00\n7/32/2024 17:00,20:00", "row 3: its start, '7/32"),
        ("15-07-24 17:00,20:00", "four digits"),
        ("2024-07-15T21:00Z,20:00", "row 2: only one .* has an offset"),
        ("2024-03-10 02:30,05:00", "row 2: .* at no time"),
        ("2024-11-03 01:30,05:00", "row 2: .* twice"),
        ("2024-07-15 19:00,21:00\n2024-07-15 17:00,20:00", "row 2: .* overlaps .*row 3"),
        ("2024-07-15 17:00,20:00,hot", "row 2: it has more cells"),
        ('2024-07-15 17:00,20:00\n"2024-07-16 17:00,20:00\n', "row 3: its quotes do not match"),
        pytest.param("1\n" * 5 * MOST_EVENTS, "more than 5,000 events", id="too many"),
    ],
)
def test_a_refusal_names_the_row_and_the_cause(read, rows, said):
    with pytest.raises(InputError, match=said):
        read(f"start,end\n{rows}")


def test_other_tables_are_refused(read):
    with pytest.raises(InputError, match="no columns headed 'start' and 'end'"):
        read("time,kW\n2024-07-15 17:00,3")
    with pytest.raises(InputError, match=r"'meter_id' in e\.csv names several houses"):
        read("meter_id,start,end\na,2024-07-15 17:00,20:00\nb,2024-07-16 17:00,20:00")


def test_the_order_of_day_and_month_is_proven_or_asked(read):
    text = "start,end\n07/08/2024 17:00,20:00\n07/09/2024 17:00,20:00\n"
    with pytest.raises(OpenQuestion, match="07/08/2024"):
        read(text)
    assert read(text, day_first=True)[0].start == minute("2024-08-07T21:00Z")
    assert read(text + "07/15/2024 17:00,20:00")[0].start == minute("2024-07-08T21:00Z")
    with pytest.raises(InputError, match="Write them as in 2024-07-15"):
        typed_event("07/08/2024 17:00", "20:00", "", ZONE)


def test_workbooks_and_parquet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "e.xlsx") as book:
        book.add_worksheet().write(0, 0, "Notes")
        sheet, clock = book.add_worksheet(), book.add_format({"num_format": "hh:mm"})
        sheet.write_row(2, 0, ["Date", "Start", "End"])
        sheet.write(3, 0, datetime(2024, 7, 15), book.add_format({"num_format": "d/m/yyyy"}))
        sheet.write_row(3, 1, [time(17), time(20)], clock)
    times = {"start": [datetime(2024, 7, 15, 17)], "end": [datetime(2024, 7, 15, 20)]}
    zoned = pl.DataFrame(times).select(pl.all().dt.replace_time_zone(ZONE))
    zoned.write_parquet(tmp_path / "e.parquet")
    for name in ("e.xlsx", "e.parquet"):
        assert read_events(Source(tmp_path / name, name), ZONE) == (EVENING,)


def test_londons_events():
    path = real_file("meters/london_events.csv")
    events = read_events(Source(path, path.name), "Europe/London")
    assert Counter(each.name for each in events) == {"high price": 69, "low price": 92}
    assert events[0] == Event(minute("2013-01-04T14:00Z"), minute("2013-01-04T17:00Z"), "low price")
