import gzip
import random

import pytest

from analytics.errors import InputError
from analytics.ingest.base import limits
from analytics.ingest.tables import text
from tests.analytics.ingest.test_green_button import HOME
from tests.analytics.ingest.test_layouts import dat
from tests.analytics.ingest.test_table_layouts import ACROSS
from tests.analytics.ingest.test_tables import CLEAN, SAME
from tests.analytics.ingest.test_values import history
from tests.analytics.ingest.uploads import at, look_at, read_all, table, to_bytes

REFUSED = {
    "empty": (b"", "is empty"),
    "blank": ("\n \n", "is empty"),
    "empty zip": ({".DS_Store": b"x"}, "is empty"),
    "header only": (CLEAN[:1], "no rows"),
    "prose": (["Dear all,", "here is the data, at last."], "not a table of readings"),
    "binary": (bytes(range(256)) * 9, "not a table of readings"),
    "no time": (["kettle,fridge", "1,2", "3,4"], "no column holds dates and times"),
    "no values": (table({"note": ["fine"] * 9}), "no readings of power"),
    "daily": (table({"a (kWh)": [3, 1] * 9, "b (kWh)": [1, 2] * 9}, 1440), "daily totals"),
    "daily, no unit": (table({"a": [3.5, 1] * 9, "b": [1, 2] * 9}, 1440), "daily totals"),
    "a row a day": (
        table({k: [5] * 9 for h in range(24) for k in (f"{h}:00", f"flag {h}")}, 1440),
        "a row for each time",
    ),
    "cut zip": (to_bytes({"a.csv": CLEAN})[:-30], "cut short"),
    "cut gzip": (gzip.compress(to_bytes(CLEAN))[:-30], "cut short"),
    "cut Excel": (SAME["Excel"][:-30], "cut short"),
    "cut Parquet": (SAME["Parquet"][:-30], "cut short"),
    "HDF5": (b"\x89HDF\r\n\x1a\n" + bytes(99), "can run code.*to_csv"),
    "nested": ({"a.zip": {"b.zip": {"c.zip": {"d.csv": CLEAN}}}}, "more than 3 archives"),
    "unquoted commas": ([CLEAN[0], *(r + ",5,5" for r in CLEAN[1:])], "3 headings, but 5 cells"),
    "side by side": (
        ["time,tv,time,pc", *(f"{at(n)},90,{at(n + 5)},60" for n in range(9))],
        "each with its own times",
    ),
    "no AM or PM": (table(step=30, spelling="%Y-%m-%d %I:%M"), "without AM or PM"),
    "too wide": (table({f"plug {n}": [1] * 3 for n in range(20_000)}), "20,001 columns"),
    "tar": (bytes(257) + b"ustar" + bytes(99), "Pack it as zip"),
    "two tables": ([*CLEAN, "time,fridge,kettle", *CLEAN[1:]], "other headings further down"),
}


@pytest.mark.parametrize("work", [read_all, look_at])
@pytest.mark.parametrize("kind", REFUSED)
def test_a_file_that_cannot_be_used_names_the_cause(kind, work):
    content, cause = REFUSED[kind]
    with pytest.raises(InputError, match=cause):
        work(content)


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("UPLOAD_BYTES", 100, CLEAN),
        ("UNPACKED_BYTES", 2000, {"a.csv": CLEAN}),
        ("FILES", 1, SAME["file per period"]),
        ("CHANNELS", 1, SAME["long"]),
        ("HOUSES", 1, {"house1.csv": CLEAN, "house2.csv": CLEAN}),
        ("WORKBOOK_BYTES", 12_000, SAME["Excel"]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_input_past_a_limit_is_refused(limit, value, content, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=r"limit|unpacks to over"):
        read_all(content)


BLANKS = b"\n" * 2_000_000


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(BLANKS),
        {"a.csv": BLANKS},
        {"a.csv.gz": gzip.compress(BLANKS)},
        gzip.compress(to_bytes(CLEAN)) + gzip.compress(BLANKS),
    ],
    ids=["gzip", "zip", "gzip in zip", "after an ordinary start"],
)
def test_an_archive_that_is_packed_too_tightly_for_readings_is_refused(content, monkeypatch):
    monkeypatch.setattr(limits, "PACKED_TIGHTLY_BYTES", 1_000_000)
    monkeypatch.setattr(text, "_BLOCK_BYTES", 500_000)
    with pytest.raises(InputError, match="over 300 times its size"):
        read_all(content)


def damaged(content, rng):
    if isinstance(content, dict) and rng.random() < 0.7:
        return {name: damaged(inner, rng) for name, inner in content.items()}
    data = bytearray(to_bytes(content))
    pieces = [b'"', b",", b";", b"\n", b"\r", b"\0", b"\xff", b"-", b"e99", b"9" * 25, b"nan", b" "]
    for _ in range(rng.choice([1, 2, 5, 30])):
        at = rng.randrange(min(len(data), rng.choice([60, 10**9])) + 1)
        size = rng.choice([0, 1, 1, 8, 200, 10**9 * (rng.random() < 0.2)])
        data[at : at + size] = rng.choice([*pieces, b"", rng.randbytes(1), data[:at][-40:]])
    return bytes(data)


SEEDS = [
    *SAME.values(),
    HOME,
    ACROSS,
    history(tv_energy={0: 1.5, 7: "unknown", 9: 0, 70: 1.6, 300: 0.1}, pc={0: 5, 99: "on"}),
    {"house_1/labels.dat": ["2 tv"], "house_1/channel_2.dat": dat(90, range(9))},
    {"01/01/2012-06-01.csv": ["1.5", "-1"] * 99},
]


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_file_gives_a_result_or_a_message(seed):
    rng = random.Random(seed)
    for content in SEEDS * 2:
        try:
            recordings = read_all(upload := damaged(content, rng), timezone="Europe/Paris")
            assert look_at(upload).houses
        except InputError as error:
            assert len(str(error)) > 15  # noqa: PT017
        else:
            assert all(each.start < each.end for one in recordings for each in one.channels)
