from datetime import date

import numpy as np
import pandas as pd
import pytest

from analytics.flexibility.bills import Supply
from analytics.flexibility.plan import Plan
from analytics.flexibility.replay import replay
from analytics.model.days import EVERY_DAY, DaySelection
from harness.houses import minute, real_house
from harness.real_data import real_file
from tests.analytics.flexibility.made import DAY, billing_of, daily, delay, history_of, made

# The example costs 0.15 from 23:00 to 07:00, 0.45 on weekdays from 17:00 to 20:00, and else 0.25.
WEEKDAY, WEEKEND = 8 * 0.15 + 3 * 0.45 + 13 * 0.25, 8 * 0.15 + 16 * 0.25  # for a steady kW
CAR = daily(18, 60, 3000, range(3), 3)  # from a Monday


def bill_of(history, days=EVERY_DAY, **plan):
    impact = replay(history, Plan(days=days, **plan)).impact
    return billing_of(history, days=days).bill(impact)


def car_waits(series, kinds, days=EVERY_DAY):
    history = made({"car": CAR} | series, {name: {"kind": kind} for name, kind in kinds.items()})
    return bill_of(history, days, classes={"car": delay(240)}, resume=20 * 60)


def test_the_whole_house_is_billed_and_the_tariff_is_told_from_the_shifting():
    bill = car_waits({"mains": CAR + 1000}, {"mains": "total"})
    assert (len(bill.days), bill.hours, bill.kwh) == pytest.approx((3, 72, 81))
    assert bill.flat == pytest.approx(81 * 0.28)
    assert bill.time_of_use == pytest.approx(3 * WEEKDAY + 9 * 0.45)
    assert bill.tariff_saving == pytest.approx(22.68 - 21.45)
    assert bill.shifting_saving == pytest.approx(9 * (0.45 - 0.25))


def test_gaps_and_partial_days_are_billed_for_what_was_metered():
    steady = np.full(3 * DAY, 1000.0)
    steady[: 7 * 60] = steady[DAY + 8 * 60 : DAY + 10 * 60 + 15] = steady[-60:] = np.nan
    bill = bill_of(made({"pump": steady}))
    assert (len(bill.days), bill.hours, bill.kwh) == pytest.approx((3, 61.75, 61.75))
    assert bill.time_of_use == pytest.approx(3 * WEEKDAY - 8 * 0.15 - 2.25 * 0.25)


@pytest.mark.parametrize(
    ("midnight", "hours"), [("2024-03-31T00:00Z", 23), ("2024-10-26T23:00Z", 25)]
)
def test_a_clock_change_is_billed_for_its_real_hours(midnight, hours):
    series = {"pump": np.full(hours * 60, 1000)}
    bill = bill_of(made(series, start=minute(midnight), timezone="Europe/London"))
    assert (len(bill.days), bill.time_of_use) == pytest.approx((1, WEEKEND + (hours - 24) * 0.15))


def test_every_day_of_the_dates_is_billed_whichever_days_are_replayed():
    days = DaySelection(start=date(2024, 1, 4), day_type="weekends", away=True)
    bill = bill_of(made({"pump": np.full(7 * DAY, 1000)}), days)
    assert bill.time_of_use == pytest.approx(2 * WEEKDAY + 2 * WEEKEND)


@pytest.mark.parametrize("kind", ["net_total", "total"])
def test_only_what_the_grid_supplies_is_billed(kind):
    solar = daily(10, 11 * 60, 2000, range(3), 3)  # until 21:00, with 1 kW to spare
    mains = CAR + 1000 - solar * (kind == "net_total")
    bill = car_waits({"mains": mains, "solar": solar}, {"mains": kind, "solar": "generation"})
    assert (bill.kwh, bill.exported_kwh) == pytest.approx((3 * (13 + 2), 3 * 10))
    assert bill.time_of_use == pytest.approx(3 * (8 * 0.15 + 5 * 0.25 + 2 * 0.45))
    assert bill.shifting_saving == pytest.approx(3 * 2 * (0.45 - 0.25))  # The sun gives the third.


def test_a_real_bill_agrees_with_one_worked_out_from_the_raw_file():
    name, day = "smartstar/HomeB-meter1_2014.csv.gz", date(2014, 7, 22)  # a Tuesday
    raw = pd.read_csv(real_file(name), index_col=0, parse_dates=True)["use [kW]"]
    kwh = raw[str(day)].to_numpy().reshape(24, 2).mean(axis=1)
    night, peak = kwh[:7].sum() + kwh[23], kwh[17:20].sum()
    by_hand = night * 0.15 + peak * 0.45 + (kwh.sum() - night - peak) * 0.25

    history = history_of(real_house(name, "America/New_York"))
    bill = bill_of(history, DaySelection(day, day, away=True))
    assert (bill.flat, bill.time_of_use) == pytest.approx((kwh.sum() * 0.28, by_hand), abs=0.005)


def test_a_real_meter_of_exports_takes_nothing_off_the_imports():
    name = "opsd/residential_4.csv.gz"
    raw = pd.read_csv(real_file(name), usecols=["grid_import (kWh)", "grid_export (kWh)"]).sum()
    supply = Supply.of(history_of(real_house(name, "Europe/Berlin")))
    assert supply.bought_kwh.sum() == pytest.approx(raw["grid_import (kWh)"], rel=1e-3)
    assert supply.exported_kwh.sum() == pytest.approx(-raw["grid_export (kWh)"], rel=1e-3)
