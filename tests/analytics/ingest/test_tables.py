import gzip
import io
import random
import re
from base64 import b64decode, b64encode
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from analytics.errors import InputError
from analytics.ingest import OpenQuestion
from analytics.ingest.base import buffer
from analytics.ingest.tables import parquet, text
from tests.analytics.ingest.uploads import (
    FIRST,
    FRIDGE,
    KETTLE,
    START,
    assert_clean,
    at,
    channel,
    names,
    read_one,
    reported,
    seen,
    stored,
    table,
    to_bytes,
    workbook,
)

HEADER, *ROWS = CLEAN = table()
SHUFFLED = random.Random(1).sample(ROWS, len(ROWS))
BOTH = {"kettle": KETTLE, "fridge": FRIDGE}
FRAME = pl.read_csv(to_bytes(CLEAN), try_parse_dates=True)
LONG = [f"{at(n)},{name},{values[n]}" for name, values in BOTH.items() for n in range(120)]


def spelt(spell, **more):
    return table({name: [spell(v) for v in values] for name, values in BOTH.items()}, **more)


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def typed(buffer):
    """A notes sheet, a title, and the date and the time of day in cells of their own."""
    with xlsxwriter.Workbook(buffer) as book:
        book.add_worksheet("Notes").write(0, 0, "Exported for a study")
        sheet = book.add_worksheet("Data")
        day, hour = (book.add_format({"num_format": each}) for each in ("yyyy-mm-dd", "hh:mm"))
        sheet.write_row(0, 0, ["From", "2024-01-15"])
        sheet.write_row(2, 0, ["Date", "Time", "kettle (W)", "fridge (W)"])
        for row, (when, *values) in enumerate(FRAME.rows(), 3):
            sheet.write_datetime(row, 0, when.date(), day)
            sheet.write_datetime(row, 1, when.time(), hour)
            sheet.write_row(row, 2, values)


SAME = {
    "clean": CLEAN,
    "unsorted": [HEADER, *SHUFFLED],
    "newest first": [HEADER, *ROWS[::-1]],
    "repeated rows": [HEADER, *ROWS, *ROWS[10:50]],
    "repeated header": [*CLEAN[:40], HEADER, *CLEAN[40:]],
    "tabs": table(sep="\t"),
    "bars": table(sep="|"),
    "spaces": table(sep=" ", spelling="%Y-%m-%dT%H:%M"),
    "padded": table(sep=" , "),
    "decimal commas": spelt(lambda v: str(v).replace(".", ","), sep=";"),
    "quoted decimal commas": spelt(lambda v: f'"{v}"'.replace(".", ",")),
    "thousands": spelt(lambda v: f'"{v:,}"'),
    "thousands with points": spelt(lambda v: f"{v:_}".replace(".", ",").replace("_", "."), sep=";"),
    "units after values": spelt(lambda v: f"{v / 1000} kW" if v > 1000 else f"{v}W"),
    "BOM and CRLF": "\ufeff" + "\r\n".join(CLEAN),
    "CR": "\r".join(CLEAN),
    "UTF-16": "\r\n".join(table(sep="\t")).encode("utf-16"),
    "titles": ["Energy report", "From,2024-01-15", "To,2024-01-16", "", *CLEAN],
    "padded titles": ["Energy report,,", "Exported,2024-02-01 10:00,", ",,", *CLEAN],
    "empty rows": ["", HEADER, "", *ROWS[:9], "", ",,", *ROWS[9:], ""],
    "row of units": [HEADER, ",kW,kW", *spelt(lambda v: v / 1000)[1:]],
    "units twice": ["time,kettle (W),fridge (W)", ",W,W", *ROWS],
    "thousands with spaces": spelt(
        lambda v: f"{v:_.3f}".replace(".", ",").replace("_", " "), sep=";"
    ),
    "all quoted": [re.sub("[^,]+", r'"\g<0>"', line) for line in CLEAN],
    "trailing separators": [HEADER, *(f"{row}," for row in ROWS)],
    "index column": [f",{HEADER}", *(f"{n},{row}" for n, row in enumerate(ROWS))],
    "other columns": [f"{HEADER},Voltage (V),note", *(f'{row},230.1,"a, b"' for row in ROWS)],
    "total row": [*CLEAN, "Total,52507.5,3876"],
    "date and time": table(spelling="%d.%m.%Y,%H:%M", time="Date,Time"),
    "time last": ["kettle,fridge,when", *(f"{row[20:]},{row[:19]}" for row in ROWS)],
    "kW": table({"kettle [kW]": np.divide(KETTLE, 1000), "fridge_kw": np.divide(FRIDGE, 1000)}),
    "Wh": table({"kettle (Wh)": np.divide(KETTLE, 60), "fridge kWh": np.divide(FRIDGE, 60_000)}),
    "gzip": gzip.compress(to_bytes(CLEAN)),
    "cluttered zip": {
        "x/y/data.csv": CLEAN,
        "x/.DS_Store": b"\0\1",
        "__MACOSX/x/._data.csv": b"\0",
        "README.txt": "Taken on, 2024-01-15",
        "manual.pdf": b"%PDF-1.4",
        "about.txt": ["Fitted,2024-01-15,4", "Removed,2024-01-16,4"],
        "metadata.csv": ["appliance,fitted,watts", "oven,2024-01-15,3000"],
        "empty.csv": "time,kettle",
        "photo.png": b"\x89PNG\0\0\n\xff",
    },
    "nested": {"../../inner.zip": {"data.csv.gz": gzip.compress(to_bytes(CLEAN))}},
    "file per period": {"b.csv": CLEAN[:61], "a.csv": [HEADER, *ROWS[50:]]},
    "file per appliance": {
        "kettle_2024-01.csv": table({"Power (W)": KETTLE}),
        "fridge/2024-01-15.csv": table({"value": FRIDGE})[1:],
    },
    "file per plug, any heading": {
        "kettle/data.csv": table({"Momentanwert": KETTLE}),
        "fridge/data.csv": table({"Momentanwert": FRIDGE}),
    },
    "names above measures": [",kettle,fridge", "time,Power (W),Power (W)", *ROWS],
    "dates in a wide title": ["Report,Flat 2", "From,2024-01-15,to,2024-01-16", *CLEAN],
    "long": ["time,appliance,watts", *LONG],
    "long, names spelt loosely": [
        "time,appliance,watts",
        *(row.replace("kettle", " Kettle\xa0") if n % 2 else row for n, row in enumerate(LONG)),
    ],
    "spreadsheet date and a time": table(spelling="45306,%H:%M", time="Date,Time"),
    "years are not houses": {"house_2023.csv": CLEAN[:61], "house_2024.csv": [HEADER, *ROWS[60:]]},
    "aligned with spaces": table(sep="   ", spelling="%Y-%m-%dT%H:%M"),
    "wrapped headings": ['time,"kettle\n(W)","fridge\n(W)"', *ROWS],
    "long, with a constant name": ["name,time,device,value", *(f"power,{r}" for r in sorted(LONG))],
    "long, any headings": ["Zeit,Verbraucher,Leistung", *sorted(LONG)],
    "long with units": [
        "time,device,value,unit",
        *(f"{row},W" for row in LONG),
        *(f"{at(n)},hall,21.5,°C" for n in range(50)),
    ],
    "Parquet": written(FRAME.write_parquet),
    "zipped Parquet": {"a.parquet": written(FRAME.write_parquet)},
    "Excel": written(FRAME.write_excel),
    "typed Excel": written(typed),
    "sheets of notes and summaries": workbook(
        About=["Exported,2024-02-01 10:00", "Meter,123456", "From,2024-01-15"],
        Visits=["Date,Visit,Hours", f"{at(3)},fitted plug,2", f"{at(5000)},moved it,1"],
        Daily=["Date,kettle,fridge", "2024-01-15,0.87,0.06", "2024-01-16,0.5,0.06"],
        Totals=["Date,kettle (kWh),Total", "2024-01-15,0.87,0.93"],
        Data=CLEAN,
    ),
    "a sheet per appliance": workbook(kettle=table({"W": KETTLE}), fridge=table({"W": FRIDGE})),
    "txt beside csv": {"kettle.txt": table({"W": KETTLE}), "fridge.csv": table({"W": FRIDGE})},
    "year to minute": table(spelling="%Y,%-m,%-d,%-H,%-M", time="Year,Month,Day,Hour,Minute"),
    "day, month, year": table(spelling="%d,%m,%Y,%H:%M", time="day,month,year,time"),
    "date, hour, minute": table(spelling="%Y-%m-%d,%-H,%-M", time="Date,Hour,Minute"),
    "a time and its parts": table(spelling="%F %H:%M,%F,%-H", time="time,date,hour"),
    "a.m.": [line.replace("AM", "a.m.") for line in table(spelling="%Y-%m-%d %I:%M %p")],
    "a. m. in its own column": [
        line.replace("AM", "a.\xa0m.") for line in table(spelling="%Y-%m-%d,%I:%M %p", time="d,t")
    ],
    "narrow space": table(spelling="%m/%d/%Y %I:%M\u202f%p"),
    "zone after offset": table(spelling="%Y-%m-%dT%H:%M+00:00[Europe/London]"),
    "zone by name": table(spelling="%Y-%m-%d %H:%M[Asia/Tokyo]", start=START + timedelta(hours=9)),
    "JavaScript": table(spelling="%a %b %d %Y %H:%M:%S GMT+0000 (Greenwich Mean Time)"),
    "Unix date": table(spelling="%a %b %d %H:%M:%S UTC %Y"),
    "long with measures": [
        "time,device,value,metric",
        *(f"{row},power" for row in LONG),
        *(f"{at(n)},kettle,230,voltage" for n in range(120)),
    ],
    "time before date": table(spelling="%H:%M %d/%m/%Y"),
    "time as in a file's name": table(spelling="%Y-%m-%d_%H-%M-%S"),
    "Go": table(spelling="%F %T +0000 UTC"),
    "numpy's seconds": table(spelling=lambda when: f"{when.timestamp():.18e}"),
    "CR CR LF": "\r\r\n".join(CLEAN),
    "UTF-16, big end first": ("\ufeff" + "\n".join(CLEAN)).encode("utf-16-be"),
    "wordy units": table(
        {"kettle (Power, kW)": np.divide(KETTLE, 1000), "fridge (Wh/min)": np.divide(FRIDGE, 60)},
        sep=";",
    ),
    "a plug's other measures": {
        f"{name}_20240115T101500.csv": table(
            {"Max (W)": FRIDGE, "voltage_v": FRIDGE, "current_ma": FRIDGE, "Avg (W)": watts}
        )
        for name, watts in BOTH.items()
    },
    "a status and an energy beside watts": table(
        BOTH | {"kettle_status": np.sign(KETTLE), "fridge_energy": np.divide(FRIDGE, 60_000)}
    ),
    "Parquet folders": {
        f"appliance={name}/part-0.parquet": written(FRAME.select("time", W=name).write_parquet)
        for name in BOTH
    },
    "Parquet with pandas' index and other types": written(
        FRAME.select(
            pl.col("time").dt.date().alias("date"),
            pl.col("time") - pl.col("time").dt.truncate("1d"),
            pl.col("kettle").cast(pl.Decimal(9, 2)),
            pl.col("fridge").cast(pl.String).cast(pl.Binary),
            __index_level_0__=pl.int_range(120).reverse(),
        ).write_parquet
    ),
    "InfluxDB": [
        "#datatype,string,dateTime:RFC3339,dateTime:RFC3339,string,double,string",
        ",result,_start,_time,device,_value,_field",
        *(f",,2024-01-01T00:00:00Z,{row},power" for row in LONG),
    ],
}


@pytest.mark.parametrize("kind", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(kind):
    assert_clean(read_one(SAME[kind]))


@pytest.mark.parametrize("kind", ["unsorted", "repeated rows", "titles", "long", "Parquet"])
def test_small_blocks_and_a_buffer_on_disk_change_nothing(kind, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 20)
    monkeypatch.setattr(parquet, "_BLOCK_CELLS", 20)
    monkeypatch.setattr(buffer, "MEMORY_BYTES", 100)
    assert_clean(read_one(SAME[kind]))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_names_keep_their_letters(encoding):
    lines = table({"Kühlschrank (W)": FRIDGE, "=Café <b> (W)": KETTLE})
    assert names(read_one("\n".join(lines).encode(encoding))) == ["Kühlschrank", "=Café <b>"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_letter_first_met_late_in_a_file_is_kept(encoding, end, monkeypatch):
    monkeypatch.setattr(text, "_HEAD_BYTES", 500)
    monkeypatch.setattr(text, "_BLOCK_BYTES", 1001)
    rows = (f"{at(n)},90,{name}" for name in ("tv", "Zoë’s café") for n in range(120))
    recording = read_one(end.join(["time,watts,appliance", *rows]).encode(encoding))
    assert {each.name: each.readings for each in recording.report.channels} == {
        "tv": 120,
        "Zoë’s café": 120,
    }


def test_a_garbled_line_does_not_change_the_letters_of_the_others():
    rows = (row.replace("kettle", "thé") for row in LONG)
    recording = read_one(to_bytes(["time,appliance,watts", *rows]) + b"\xff\x81,\n")
    assert (names(recording), recording.report.rows_skipped) == (["thé", "fridge"], 1)


def test_a_column_that_starts_with_faults_or_no_values_is_still_read():
    columns = {"tv": ["ERR"] * 11 + FRIDGE[11:], "pc": ["undefined"] * 100 + FRIDGE[100:]}
    report = read_one(table(columns)).report
    assert {each.name: each.readings for each in report.channels} == {"tv": 109, "pc": 20}


def test_repeated_rows_are_counted():
    report = read_one(SAME["repeated rows"]).report
    assert (report.rows_read, report.rows_repeated, report.rows_skipped) == (160, 40, 0)


def test_bad_rows_are_skipped_and_reported_by_line():
    lines = ["A title", *CLEAN]
    lines[4], lines[9], lines[20] = lines[4][:23], "#@!,1,2", f"{at(18)},2o00,0"
    lines[30] += ',"5'
    recording = read_one(lines)
    assert {each.reason: each.lines for each in recording.report.skipped} == {
        "too few or too many cells": (5, 31),
        "no plausible date and time": (10,),
        "a value that is no number": (21,),
    }
    assert np.flatnonzero(np.isnan(stored(recording, "kettle"))).tolist() == [2, 7, 18, 28]


def test_many_bad_rows_are_an_error():
    lines = [row if n % 4 else row[:21] for n, row in enumerate(ROWS)]
    with pytest.raises(InputError, match=r"30 of 120 rows.*too few or too many cells.*line 2, 6"):
        read_one([HEADER, *lines])


def test_a_number_that_could_be_thousands_is_asked_about():
    lines = table({"oven (W)": ["1,500", "230"] * 9, "tv (W)": ["0", "90"] * 9}, sep=";")
    with pytest.raises(OpenQuestion, match="1,500"):
        read_one(lines)
    assert stored(read_one(lines, decimal_comma=False), "oven")[0] == 1500
    assert stored(read_one(lines, decimal_comma=True), "oven")[0] == 1.5


@pytest.mark.parametrize("group", [".", " ", "'"])
def test_a_column_of_grouped_thousands_is_no_text(group):
    columns = {"oven (W)": [f"1{group}200,250"] * 9, "tv (W)": ["3,500"] * 9}
    recording = read_one(table(columns, sep=";"))
    assert [stored(recording, each)[0] for each in names(recording)] == [1200.25, 3.5]


def test_an_appliance_that_starts_late_costs_the_others_nothing():
    recording = read_one(table({"kettle": [""] * 30 + KETTLE[30:90] + ["n/a"] * 30, "f": FRIDGE}))
    kettle = channel(recording, "kettle")
    assert (kettle.start - FIRST, kettle.end - FIRST) == (30, 90)
    assert reported(recording, "f").known_minutes == 120


def test_an_outage_written_as_zeros_or_frozen_values_is_unknown():
    live = list(range(100, 160))
    mains, tv = (live + [0] * 30 + live + [value] * 400 + live for value in (250, 90))
    recording = read_one(table({"Aggregate": mains, "tv": tv}))
    assert np.isnan(seen(recording, "tv")).sum() == pytest.approx(430, abs=1)
    assert (reported(recording, "tv").frozen, reported(recording, "tv").frozen_minutes) == (1, 400)


def test_a_workbook_with_a_cell_in_a_far_corner_is_refused():
    def write(buffer):
        with xlsxwriter.Workbook(buffer) as book:
            book.add_worksheet().write(1_000_000, 16_000, 1)

    with pytest.raises(InputError, match="Delete any stray cells"):
        read_one(written(write))


def test_egauge_counts_up_with_the_newest_row_first():
    totals = 5000 + np.arange(60) * 0.25
    columns = {"use [kWh]": totals * 2, "gen [kWh]": totals * 0, "Dryer [kWh]": totals}
    header, *rows = table(columns, 30, "%-m/%-d/%y %-H:%M", time="Date & Time")
    recording = read_one([header, *rows[::-1]])
    assert [each.is_mains for each in recording.channels] == [True, True, False]
    assert channel(recording, "Dryer").start == FIRST
    np.testing.assert_allclose(stored(recording, "Dryer"), [500] * 59 * 30)


def test_the_finest_of_several_exports_wins():
    hourly = table({"kettle (kWh)": [1] * 24, "fridge (kWh)": [0.1, 0] * 12}, step=60)
    daily = table({"kettle (kWh)": [24, 3] * 6, "fridge (kWh)": [1, 2] * 6}, step=1440)
    recording = read_one({"1MIN.csv": CLEAN, "1H.csv": hourly, "1DAY.csv": daily})
    np.testing.assert_allclose(stored(recording, "kettle"), KETTLE + [1000] * 22 * 60)
    assert channel(recording, "kettle").step == 60


@pytest.mark.parametrize("unit", ["W", "Wh"])
@pytest.mark.parametrize("steps", [(30, 1), (1, 15), (60, 15)])
@pytest.mark.parametrize("time", ["start", "end"])
def test_a_table_that_changes_its_step_keeps_all_its_energy(steps, unit, time):
    lines, expected = [f"{time},tv ({unit})"], []
    for step in steps:
        for watts in [60, 0, 120, 0] * (360 // step):
            value = watts * step / 60 if unit == "Wh" else watts
            lines.append(f"{at(len(expected) + step * (time == 'end'))},{value}")
            expected += [watts] * step
    recording = read_one([lines[0], *lines[:0:-1]])
    assert (channel(recording, "tv").start, channel(recording, "tv").step) == (FIRST, max(steps))
    np.testing.assert_allclose(seen(recording, "tv"), expected)


@pytest.mark.parametrize(
    ("offset", "zone"), [("+05:30", "Asia/Kolkata"), ("-09:30", "Pacific/Marquesas")]
)
def test_parquet_times_at_a_fixed_offset(offset, zone):
    # pandas writes such a zone and polars will not, so it takes the place of a name as long.
    times = pl.col("time").dt.replace_time_zone("UTC").dt.convert_time_zone("Poland")
    content = written(FRAME.with_columns(times).write_parquet)
    schema = pl.read_parquet_metadata(content)["ARROW:schema"].encode()
    changed = b64encode(b64decode(schema).replace(b"Poland", offset.encode()))
    recording = read_one(content.replace(schema, changed))
    assert_clean(recording)
    assert recording.timezone == zone


@pytest.mark.parametrize(("unit", "step"), [("W", 15), ("Wh", 15), ("Wh", 60), ("Wh", 1)])
def test_rows_keep_their_step_when_most_of_them_are_lost(unit, step):
    loads = np.resize([0, 0, 600, 1200, 0], 400)
    lines = table({f"oven ({unit})": loads * (step / 60 if unit == "Wh" else 1)}, step)
    is_kept = np.random.default_rng(0).random(400) < 0.4
    is_kept[[0, -1]] = True
    recording = read_one([lines[0], *np.array(lines[1:])[is_kept]])
    expected = np.where(is_kept, loads, np.nan).repeat(step)
    np.testing.assert_allclose(seen(recording, "oven"), expected)


@pytest.mark.parametrize("rows_a_minute", [2, 6])
def test_energy_rows_that_lost_their_seconds_are_not_taken_for_copies(rows_a_minute):
    used = {"kettle (Wh)": np.resize([0] * 301 + [5] * 20 + [0] * 279, 3000)}
    with pytest.raises(InputError, match="lost their seconds"):
        read_one(table(used, 1 / rows_a_minute, "%Y-%m-%d %H:%M"))
    header, *rows = table(used)
    copied = read_one([header, *rows * rows_a_minute])
    assert np.sum(stored(copied, "kettle")) / 60 == 500
