import numpy as np
import pytest

from analytics.describe.mains import metered_share
from harness.houses import house_of

MINUTES = np.arange(7 * 1440)
HOUR = MINUTES // 60 % 24
PLUG = 200.0 + 10 * (MINUTES % 7)
USE = 2 * PLUG
SUN = np.where((HOUR >= 8) & (HOUR < 18), 1500.0 + MINUTES % 5, 0)


def share_with(mains):
    facts = {
        name: {
            "kind": "generation" if name.lower() in ("solar", "battery", "pv", "gen") else "total"
        }
        for name in mains
    }
    return metered_share(house_of({"plug": PLUG, **mains}, facts=facts))


@pytest.mark.parametrize(
    ("mains", "generates"),
    [
        ({"mains": USE}, False),
        ({"Mains_A": USE / 2, "Mains_B": USE / 2}, False),
        ({"mains": USE / 2, "mains 2": USE / 2}, False),
        ({"L1": USE / 2, "L2": USE / 4, "L3": USE / 4, "Total": USE}, False),
        ({"mains": USE, "mains 1": USE / 2, "mains 2": USE / 2}, False),
        ({"house": USE * 0.6, "barn": USE * 0.4}, False),
        ({"house": USE * 0.6, "barn": USE * 0.4, "site": USE}, False),
        ({"aggregate": USE, "mains": USE * 0.9}, False),
        ({"use": USE, "gen": SUN}, True),
        ({"net": USE - SUN}, True),
        ({"grid": USE - SUN, "solar": -SUN, "use": USE}, True),
        ({"import": (USE - SUN).clip(0), "export": (SUN - USE).clip(0)}, True),
        ({"Netz": USE - SUN / 10, "Dach": SUN / 10}, True),
    ],
)
def test_a_plug_that_uses_half_is_half_however_the_mains_are_metered(mains, generates):
    found = share_with(mains)
    assert found.share == pytest.approx(0.5, abs=0.001)
    assert (found.generates, found.hours) == (generates, 7 * (14 if generates else 24))


def test_mains_that_was_never_observed_at_night_is_not_taken_for_solar():
    found = share_with({"mains": np.where(SUN > 0, USE, np.nan)})
    assert found.share == pytest.approx(0.5, abs=0.001)


def test_only_the_hours_that_the_mains_saw_are_compared():
    found = share_with({"mains": np.where(MINUTES < 1440, USE, np.nan)})
    assert (found.hours, found.share) == (24, pytest.approx(0.5))


@pytest.mark.parametrize(
    "mains", [{}, {"solar": SUN}, {"mains": PLUG / 2}, {"mains": USE, "battery": PLUG}]
)
def test_there_is_no_share_rather_than_a_senseless_one(mains):
    assert share_with(mains).share is None
