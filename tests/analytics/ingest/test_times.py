from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from analytics.errors import InputError
from analytics.ingest import OpenQuestion
from tests.analytics.ingest.uploads import (
    FIRST,
    assert_clean,
    channel,
    look_at,
    read_one,
    reported,
    stored,
    table,
)

LONDON = ZoneInfo("Europe/London")
SPELLINGS = {
    "epoch": lambda t: str(int(t.timestamp())),
    "fractional epoch": lambda t: str(t.timestamp() + 0.25),
    "milliseconds": lambda t: str(int(t.timestamp()) * 1000),
    "nanoseconds": lambda t: str(int(t.timestamp()) * 10**9),
    "spreadsheet days": lambda t: f"{t.timestamp() / 86400 + 25569:.8f}",
    "offset": lambda t: t.astimezone(ZoneInfo("Asia/Kolkata")).isoformat(),
    "abbreviation": lambda t: f"{t.astimezone(ZoneInfo('America/New_York')):%Y-%m-%d %H:%M %Z}",
    "mixed": lambda t: f"{t:%Y-%m-%d %H:%M:%S.%f}" if t.minute else f"{t:%Y/%m/%d %H:%M}",
    "bare midnight": lambda t: f"{t:%Y-%m-%d %H:%M}".removesuffix(" 00:00"),
    "no minutes": lambda t: f"{t:%Y-%m-%d %-I:%M%p}".replace(":00", ""),
} | {
    each: each
    for each in (
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%d/%m/%Y %H:%M",
        "%-m/%-d/%y %-I:%M %p",
        "%d.%m.%Y %H.%M.%S",
        "%d-%b-%Y %H:%M",
        '"%B %-d, %Y %I:%M:%S %p"',
        "%a %d %b %Y %H:%M",
        "%Y%m%d%H%M",
        "%Y%m%dT%H%M%SZ",
    )
}


def local(when):
    return f"{when.astimezone(LONDON):%Y-%m-%d %H:%M}"


@pytest.mark.parametrize("kind", SPELLINGS)
def test_every_spelling_gives_the_same_dates(kind):
    assert_clean(read_one(table(spelling=SPELLINGS[kind])))


@pytest.mark.parametrize("order", ["oldest first", "newest first", "sorted", "each twice"])
@pytest.mark.parametrize("step", [1, 30, 60])
@pytest.mark.parametrize("day", [(2024, 10, 26), (2024, 3, 30)])
def test_no_hour_is_lost_or_invented_when_the_clocks_change(day, step, order):
    start, watts = datetime(*day, 20, tzinfo=UTC), np.arange(720 // step) + 100
    header, *rows = table({"a (W)": watts, "b (W)": watts * 0}, step, local, start)
    rows = {"newest first": rows[::-1], "sorted": sorted(rows)}.get(order, rows)
    rows = [row for row in rows for _ in range(2 if order == "each twice" else 1)]
    recording = read_one([header, *rows], timezone="europe/london")
    assert channel(recording, "a").start == start.timestamp() // 60
    np.testing.assert_array_equal(stored(recording, "a"), watts.repeat(step))
    np.testing.assert_array_equal(stored(recording, "b"), np.zeros(720))


def test_the_source_zone_can_differ_from_the_one_shown():
    recording = read_one(table(), timezone="Europe/London", source_timezone="Europe/Berlin")
    assert (recording.timezone, channel(recording, "kettle").start) == ("Europe/London", FIRST - 60)
    assert_clean(read_one(table(time="time_utc"), timezone="Asia/Tokyo"))
    zoned = read_one(table(time="time,tz", spelling="%Y-%m-%d %H:%M,Europe/Berlin"))
    assert (zoned.timezone, channel(zoned, "kettle").start) == ("Europe/Berlin", FIRST - 60)


@pytest.mark.parametrize("spelling", ["%-d-%-m-%Y %H:%M", "%m/%d/%Y %H:%M", "%y-%m-%d %H:%M"])
@pytest.mark.parametrize("first_day", [2, 10])
def test_one_order_of_day_and_month_holds_for_the_whole_column(spelling, first_day):
    start = datetime(2012, 8, first_day, tzinfo=UTC)
    tv = channel(read_one(table({"tv (W)": [50] * 2000}, 5, spelling, start)), "tv")
    assert (tv.start, tv.end - tv.start) == (start.timestamp() // 60, 10_000)


def test_dates_that_fit_both_orders_are_asked_about():
    start = datetime(2024, 4, 3, tzinfo=UTC)
    lines = table(spelling="%d/%m/%Y %H:%M", start=start)
    with pytest.raises(OpenQuestion, match="03/04/2024") as caught:
        read_one(lines)
    assert look_at(lines).questions == (caught.value.question,)
    assert caught.value.question.field == "day_first"
    assert channel(read_one(lines, day_first=True), "kettle").start == start.timestamp() // 60
    yesterday = read_one(table(start=start - timedelta(days=1))).channels
    assert channel(read_one(lines, previous=yesterday), "kettle").start == start.timestamp() // 60


def test_a_time_can_end_its_interval():
    columns = {"tv (W)": [50, 60] * 6}
    for lines, choices in (
        (table(columns, 15, time="Interval End"), {}),
        (table(columns, 15), {"time_is_end": True}),
    ):
        assert channel(read_one(lines, **choices), "tv").start == FIRST - 15
    hours = ["Date,Time,tv (W)", *(f"2024-01-15,{hour}:00,{hour}" for hour in range(1, 25))]
    assert channel(read_one(hours), "tv").start == FIRST
    np.testing.assert_array_equal(stored(read_one(hours), "tv")[::60], range(1, 25))


def test_another_time_column_can_be_chosen():
    lines = table(time="logged,taken", spelling=lambda t: f"{t + timedelta(hours=5)},{t}")
    assert look_at(lines).time_columns == ("logged", "taken")
    assert_clean(read_one(lines, time_column="taken"))


@pytest.mark.parametrize("year", [1970, 2000, 2099])
def test_a_stray_date_is_dropped_and_counted(year):
    recording = read_one([*table(), f"{year}-01-01 00:00:00,5,5"])
    assert_clean(recording)
    assert recording.report.rows_skipped + reported(recording, "kettle").implausible == 1


def test_a_short_early_record_is_no_stray():
    later = table({"tv": [50] * 3000})
    recording = read_one(later + table({"tv": [50] * 120}, start=datetime(2021, 1, 1))[1:])
    assert reported(recording, "tv").known_minutes == 3120


def test_a_span_beyond_the_limit_is_refused():
    with pytest.raises(InputError, match="1985 to 2024, and the limit is 30 years"):
        read_one(table() + table(start=datetime(1985, 1, 1, tzinfo=UTC))[1:])


@pytest.mark.parametrize(
    ("time", "spelling", "zone", "hours_early"),
    [
        ("time", "%F %T", "Europe/Paris", 1),
        ("time (UTC)", "%F %T", "Europe/Paris", 0),
        ("time", "%FT%TZ", "Europe/Paris", 0),
        ("time", "%FT%T+01:00", "Europe/Paris", 1),
        ("time", "%FT%T+02:00", "Europe/Athens", 2),
        ("time (Asia/Tokyo)", "%F %T", "Asia/Tokyo", 9),
    ],
)
def test_the_analysts_own_zone_serves_where_files_suggest_none(time, spelling, zone, hours_early):
    recording = read_one(table(time=time, spelling=spelling), own_timezone="Europe/Paris")
    assert (recording.timezone, channel(recording, "kettle").start) == (
        zone,
        FIRST - 60 * hours_early,
    )
    assert any(f"Hours are shown in {zone}" in each for each in recording.report.assumptions)


def test_times_without_any_zone_are_shown_as_written():
    assert any("as the files write them" in each for each in read_one(table()).report.assumptions)


def test_refits_seconds_since_1970_are_on_the_wall_clock_too():
    summer = datetime(2015, 7, 1, tzinfo=UTC)
    lines = table(
        {"Aggregate": [500] * 9, "Appliance1": [90] * 9},
        spelling=lambda when: f"{when:%F %T},{when.timestamp():.0f}",
        start=summer,
        time="Time,Unix",
    )
    for column in ("Time", "Unix"):
        start = channel(read_one(lines, time_column=column), "Appliance1").start
        assert start == summer.timestamp() // 60 - 60


def read_with_no_zone(content, name="data.csv", **choices):
    """As the command line and the APIs read, which have no browser to ask."""
    return read_one(content, name, own_timezone=None, **choices)


def test_times_with_and_without_an_offset_are_asked_about():
    lines = table()[:60] + table(spelling="%FT%T-05:00")[60:]
    with pytest.raises(OpenQuestion, match="in UTC") as caught:
        read_with_no_zone(lines)
    assert caught.value.question.field == "timezone"
    assert read_with_no_zone(lines, timezone="America/Denver").timezone == "America/Denver"


@pytest.mark.parametrize(
    ("time", "spelling", "zone", "hours_late"),
    [
        ("time", "%F %T", "UTC", 0),
        ("time", "%FT%TZ", "UTC", 0),
        ("time", SPELLINGS["epoch"], "UTC", 0),
        ("time", "%FT%T-05:00", "America/New_York", 5),
        ("utc_time,local_time", "2023-03-03T%TZ,%FT%T+01:00", "Europe/Berlin", -1),
        ("unix,time", lambda t: f"{t.timestamp() + 18_000:.0f},{t:%F %T}", "UTC", 0),
    ],
)
def test_times_on_one_clock_need_no_zone(time, spelling, zone, hours_late):
    recording = read_with_no_zone(table(time=time, spelling=spelling))
    assert recording.timezone == zone
    assert channel(recording, "kettle").start == FIRST + 60 * hours_late


def test_only_a_southern_clock_change_needs_a_zone():
    def through_autumn(zone, *day):
        def spelling(when):
            return f"{when.astimezone(ZoneInfo(zone)):%F %R}"

        return table({"a (W)": range(100, 148)}, 60, spelling, datetime(*day, tzinfo=UTC))

    assert read_with_no_zone(through_autumn("America/Denver", 2024, 11, 2)).timezone == "UTC"
    with pytest.raises(OpenQuestion, match="go back in April"):
        read_with_no_zone(through_autumn("Australia/Sydney", 2024, 4, 6))
