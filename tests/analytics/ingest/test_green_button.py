"""Made-up feeds that follow ESPI's schema."""

import gzip

import pytest

from analytics.errors import InputError
from tests.analytics.ingest.uploads import FIRST, kwh, look_at, read_all, read_one, stored

DAY = [500, 250, 1000] * 8  # 14,000


def tags(**fields):
    return "".join(f"<espi:{name}>{text}</espi:{name}>" for name, text in fields.items())


def entry(address, content, *related):
    links = [("self", address), ("up", address.rpartition("/")[0])]
    links += [("related", each) for each in related]
    text = "".join(f'<link rel="{rel}" href="https://utility.test/{to}"/>' for rel, to in links)
    return f"<entry>{text}<title>Home</title><content>{content}</content></entry>"


def point(name, kind=0):
    address = f"RetailCustomer/9/UsagePoint/{name}"
    content = tags(UsagePoint=tags(ServiceCategory=tags(kind=kind)))
    return [entry(address, content, f"{address}/MeterReading")]


def register(name, values, seconds=3600, number=1, first=0, **reading_type):
    address = f"RetailCustomer/9/UsagePoint/{name}/MeterReading/{number}"
    kind = f"ReadingType/{name}{number}"
    periods = (tags(duration=seconds, start=FIRST * 60 + n * seconds) for n in range(first, 9999))
    rows = (tags(cost=7, timePeriod=p, value=v) for p, v in zip(periods, values, strict=False))
    block = tags(IntervalBlock="\n".join(tags(IntervalReading=each) for each in rows))
    return [
        entry(address, "<espi:MeterReading/>", f"{address}/IntervalBlock", kind),
        entry(f"{address}/IntervalBlock/1", block),
        entry(kind, tags(ReadingType=tags(**{"uom": 72} | reading_type))),
    ]


def feed(*entries, prolog=""):
    root = '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:espi="http://naesb.org/espi">'
    return f'<?xml version="1.0"?>{prolog}{root}{"".join(entries)}</feed>'


HOME = feed(*point("70001"), *register("70001", DAY))
SAME = {
    "plain": HOME,
    "gzip": gzip.compress(HOME.encode()),
    "UTF-16": HOME.encode("utf-16"),
    "with a style sheet": {"a.xml": HOME, "style.xslt": "<a/>"},
    "no prefixes": HOME.replace("espi:", ""),
    "no links": HOME.replace("<link ", "<other "),
    "milliwatt-hours": feed(*register("1", [1000 * v for v in DAY], powerOfTenMultiplier=-3)),
    "watts": feed(*register("1", [v for v in DAY for _ in range(4)], 900, uom=38)),
    "beside daily totals and demand": feed(
        *register("1", [14_000], 86_400, 2),
        *register("1", DAY),
        *register("1", DAY, 900, 3, uom=38),
    ),
    "a finer step later": feed(
        *register("1", DAY[:12]),
        *register("1", [v / 2 for v in DAY[12:] for _ in range(2)], 1800, 2, first=24),
    ),
}


@pytest.mark.parametrize("kind", SAME)
def test_a_feed_gives_a_house_with_a_total(kind):
    recording = read_one(SAME[kind], "usage.xml")
    [total] = recording.channels
    assert (recording.format, total.is_mains, total.start) == ("Green Button", True, FIRST)
    assert stored(recording, "total")[::60].tolist() == pytest.approx(DAY)


@pytest.mark.parametrize("order", [1, -1])
def test_each_electric_usage_point_is_a_house_in_any_order_of_entries(order):
    entries = [*point("70001"), *point("01"), *point("70003", kind=1)]
    entries += [*register("70001", DAY), *register("01", DAY, powerOfTenMultiplier=1)]
    entries += register("70003", DAY, commodity=7, uom=169)
    houses = read_all(content := feed(*entries[::order]))
    energy = {each.source_id: kwh(each, "total") for each in houses}
    assert energy == pytest.approx({"70001": 14, "9-01": 140})
    assert "Left out: 70003 (not electricity)." in houses[0].report.assumptions
    assert len(look_at(content).houses) == 2


@pytest.mark.parametrize(("seconds", "received"), [(3600, [0, 600]), (1800, [0, 0, -200, -400])])
def test_what_the_grid_received_is_taken_from_what_it_delivered(seconds, received):
    back = register("1", received, seconds, 2, flowDirection=19)
    recording = read_one(feed(*register("1", DAY, flowDirection=1), *back))
    assert stored(recording, "total")[:180:60].tolist() == [500, -350, 1000]


@pytest.mark.parametrize(
    ("offset", "rule", "zone"),
    [(-8, "360E2000", "America/Los_Angeles"), (-7, "FFFFFFFF", "America/Phoenix")],
)
def test_local_time_parameters_suggest_the_zone(offset, rule, zone):
    clock = tags(dstOffset=3600, dstStartRule=rule, tzOffset=3600 * offset)
    content = feed(*register("1", DAY), entry("Local/1", tags(LocalTimeParameters=clock)))
    recording = read_one(content)
    assert (recording.timezone, recording.channels[0].start) == (zone, FIRST)


def test_a_bad_reading_is_reported_with_its_line():
    [skipped] = read_one(feed(*register("1", [5, 6, "n/a", *DAY]))).report.skipped
    assert (skipped.reason, skipped.lines) == ("a value that is no number", (3,))


REFUSED = {
    "entities": (
        feed("&b;", prolog='<!DOCTYPE f [<!ENTITY a "x"><!ENTITY b "&a;&a;">]>'),
        "DOCTYPE",
    ),
    "external": (feed("&a;", prolog='<!DOCTYPE f [<!ENTITY a SYSTEM "none.txt">]>'), "DOCTYPE"),
    "cut short": (HOME[:-40], "cut short"),
    "deep": (feed("<a>" * 99), "nested too deeply"),
    "endless tag": (feed('<a b="' + "x" * 2_000_000), "a tag of over"),
    "gas": (feed(*point("70001", 1), *register("70001", DAY)), r"70001 \(not electricity\)"),
    "daily": (feed(*register("1", [9000, 8000] * 4, 86_400)), "daily totals"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_feed_that_cannot_be_used_names_the_cause(kind):
    content, cause = REFUSED[kind]
    with pytest.raises(InputError, match=cause):
        read_all(content)
