import numpy as np
import pytest

from analytics.analyses import ANALYSES
from analytics.analyses.analysis import LOADS
from analytics.analyses.events import EVENTS
from analytics.analyses.subject import Subject
from analytics.analyses.temperature import TEMPERATURE
from analytics.describe.trace import Window, trace
from analytics.describe.use import metered_watts, use_of
from analytics.errors import InputError
from analytics.model.channels import Kind
from analytics.model.house import Role
from analytics.prepare.appending import append_upload
from analytics.prepare.editing import Edits, apply_edits
from harness.houses import MONDAY, house_of, upload_of
from tests.analytics.portfolio.made import summary_of

MINUTES = np.arange(14 * 1440)
HOUR = MINUTES // 60 % 24
DRYER = np.where(HOUR == 18, 900.0 + MINUTES % 3, 0)
USE = 300.0 + MINUTES % 7 + DRYER
SUN = np.where((HOUR >= 8) & (HOUR < 18), 1500.0 + MINUTES % 5, 0)
NET = USE - SUN
IMPORTED, EXPORTED = NET.clip(0), (-NET).clip(0)


def house_with(mains, **loads):
    """`mains` has the watts by "name:kind"."""
    kinds = dict(each.split(":") for each in mains)
    series = dict(zip(kinds, mains.values(), strict=True))
    return house_of(series | loads, facts={name: {"kind": kind} for name, kind in kinds.items()})


def answer(house, name, **settings):
    subject = Subject(house, {each.key: each.name for each in house.appliances})
    return ANALYSES[name].answer(subject, ANALYSES[name].settings.parse(settings))


@pytest.mark.parametrize(
    "mains",
    [
        {"m:total": USE},
        {"L1:total": USE / 2, "L2:total": USE / 2},
        {"meter:total": USE, "clamp:total": USE * 0.9},
        {"m:total": USE, "pv:generation": SUN},
        {"m:total": USE, "n:net_total": NET, "pv:generation": SUN},
        {"n:net_total": NET, "pv:generation": SUN},
        {"n:net_total": NET, "pv:generation": np.where(SUN > 0, SUN, np.nan)},
        {"n:net_total": NET, "east:generation": SUN / 2, "west:generation": SUN / 2},
        {"L1:net_total": USE / 2 - SUN, "L2:total": USE / 2, "pv:generation": SUN},
        {"n:net_total": USE - SUN / 10, "pv:generation": SUN / 10},
        {"import:net_total": IMPORTED, "export:generation": EXPORTED, "pv:generation": SUN},
        {"n:total": NET, "pv:generation": -SUN},  # as version 0.1.0 stored them
    ],
    ids=" ".join,
)
def test_the_use_is_the_same_however_it_is_metered(mains):
    house = house_with(mains, dryer=DRYER)
    use = use_of(house)
    assert not use.meters.is_net
    assert use.kwh == pytest.approx(USE.sum() / 60_000, rel=0.01)  # A last sample is held.
    assert use.watts[3] == pytest.approx(USE.reshape(-1, 24, 60).mean(axis=2)[3], rel=0.2)
    noon = MONDAY + 720
    assert metered_watts(house, use.meters, noon, noon + 5) == pytest.approx(USE[720:725])


@pytest.mark.parametrize(
    ("mains", "net"),
    [({"n:net_total": NET}, NET), ({"n:net_total": IMPORTED, "pv:generation": SUN}, IMPORTED)],
)
def test_the_net_stands_in_where_generation_or_exports_are_not_metered(mains, net):
    use = use_of(house_with(mains))
    assert (use.meters.is_net, use.kwh) == (True, pytest.approx(net.sum() / 60_000))


def test_a_lone_total_that_is_dark_at_night_is_not_taken_for_solar():
    assert use_of(house_with({"m:total": SUN})).kwh == pytest.approx(SUN.sum() / 60_000)


def test_with_no_total_it_is_the_sum_of_the_loads():
    house = house_with({"pv:generation": SUN}, dryer=DRYER)
    assert use_of(house).kwh == pytest.approx(DRYER.sum() / 60_000)


def test_every_table_has_the_same_use():
    house = house_with({"n:net_total": NET, "pv:generation": SUN}, dryer=DRYER)
    flexible = answer(house, "flexibility").frame.set_index(["appliance", "hour"]).load_kw
    readings = answer(house, "readings", step="1h").frame
    noons = flexible["(total)", 12], readings["(total) (W)"][12] / 1000
    assert [*noons, summary_of(house).details.profile_kw[12]] == pytest.approx(
        [0.303] * 3, abs=0.001
    )
    assert answer(house, "appliances").frame.energy_kwh[0] == pytest.approx(NET.sum() / 60_000)


@pytest.mark.parametrize("name", ANALYSES)
def test_an_analysis_that_needs_appliances_says_so(name):
    found = answer(house_with({"m:total": USE}), name)
    if name in ("appliances", "load_shape", "readings"):
        assert len(found.frame) and not found.notes
    elif name in ("temperature_response", "estimated_load"):
        assert (len(found.frame), found.notes) == (0, (TEMPERATURE.reason,))
    elif name.startswith("event"):
        assert (len(found.frame), found.notes) == (0, (EVENTS.reason,))
    elif name.startswith("day_ahead"):
        assert set(found.frame.appliance) == {"(total)"}
    else:
        assert (len(found.frame), found.notes) == (0, (LOADS.reason,))
        assert len(found.frame.columns) > 1


def test_a_total_alone_has_a_day_and_a_predictability_in_the_portfolio():
    summary = summary_of(house_with({"m:total": USE}))
    assert summary.details.profile_kw[17:19] == pytest.approx([0.303, 1.204], abs=0.001)
    assert summary.figures.predictability == pytest.approx(1, abs=0.001)
    assert summary.figures.mean_kw is None


def test_a_temperature_is_in_degrees_and_does_not_widen_the_record():
    week = MINUTES < 7 * 1440
    cold = np.full(len(MINUTES), -4.5)
    house = house_with({"out (°F):temperature": cold}, dryer=np.where(week, DRYER, np.nan))
    assert (len(house.usage.days), house.end) == (7, MONDAY + 7 * 1440)
    assert set(answer(house, "readings", step="1d").frame["out (°C)"]) == {-4.5}
    row = answer(house, "appliances").frame.iloc[0]
    assert (row.kind, np.isnan(row.energy_kwh), row.on_minutes) == ("temperature", True, 0)
    year = Window(MONDAY, MONDAY + 365 * 1440)
    assert trace(house, ["out_f"], year).values[0, 0] == -4.5

    grown = append_upload(house, *upload_of({"dryer": DRYER[~week]}, house.end))
    assert grown.usage.observed[0].sum() == 14 * 24


def test_an_analyst_sets_a_kind_and_takes_it_back():
    house = house_with({"m:total": NET}, roof=SUN, dryer=DRYER)
    changed = apply_edits(house, Edits(roles={"m": Kind.NET_TOTAL, "roof": Kind.GENERATION}))
    assert (changed["roof"].role, [each.key for each in changed.loads]) == (Role.MAINS, ["dryer"])
    assert use_of(changed).kwh == pytest.approx(USE.sum() / 60_000)
    back = apply_edits(changed, Edits(roles={"m": None, "roof": None}))
    assert back.appliances == house.appliances
    as_load = apply_edits(house_with({"m:total": USE}), Edits(roles={"m": Kind.LOAD}))
    assert (as_load["m"].kind, as_load["m"].role) == (Kind.LOAD, Role.BACKGROUND)
    with pytest.raises(InputError, match="not as a temperature"):
        apply_edits(house, Edits(roles={"m": Kind.TEMPERATURE}))
