import numpy as np
import pytest

from analytics.prepare.thresholds import automatic_threshold
from harness.houses import real_house


def levels(*shares_and_watts):
    """Ten thousand minutes, from each level's (share, lowest watts, highest watts)."""
    parts = [np.linspace(low, high, round(share * 10_000)) for share, low, high in shares_and_watts]
    return np.concatenate(parts).astype(np.float32)


# In each case, the last level alone is on.
CASES = {
    "a small lamp": [(0.9, 0, 0), (0.1, 7, 8)],
    "a lamp of 3 W": [(0.9, 0, 0), (0.1, 2.9, 3.1)],
    "a lamp of 3 W that is mostly lit": [(0.3, 0, 0), (0.7, 3, 3)],
    "a lamp of about 5 W": [(0.9, 0, 0), (0.1, 4.5, 5.5)],
    "a charger that rests at 1 W": [(0.8, 0.8, 1.1), (0.2, 3.5, 4.5)],
    "a kettle's standby that is switched off": [(0.5, 0, 0), (0.4995, 3, 3), (0.0005, 2e3, 2e3)],
    "a noisy clamp on a dryer": [(0.96, 40, 60), (0.04, 3000, 4000)],
    "a noisy clamp on a dryer that is hardly used": [(0.9995, 40, 60), (0.0005, 3000, 4000)],
    "noise of a fifth of a pump's power": [(0.9, 20, 90), (0.1, 400, 450)],
    "a noisy standby under a small load": [(0.95, 10, 21), (0.05, 40, 60)],
    "a cycling load on a circuit that draws 105 W": [(0.65, 100, 108), (0.35, 141, 149)],
    "a high standby": [(0.85, 13, 15), (0.15, 60, 110)],
    "a standby above 30 W": [(0.8, 60, 66), (0.2, 300, 500)],
    "two standby levels": [(0.7, 1, 1), (0.25, 9, 10), (0.05, 400, 700)],
    "standby that is sometimes off at the wall": [(0.3, 0, 0), (0.695, 12, 12), (0.005, 90, 110)],
    "a noise floor": [(0.1, 0, 0), (0.84, 5, 60), (0.06, 600, 900)],
    "noise of a fifth of full power": [(0.25, 0, 0), (0.7, 1, 40), (0.05, 100, 220)],
    "noise about zero": [(0.9, -12, 12), (0.1, 50, 60)],
    "a negative offset": [(0.9, -3, -2), (0.1, 20, 25)],
    "a battery that also exports": [(0.2, -900, -500), (0.6, 0, 0), (0.2, 300, 900)],
    "a small load that is mostly on": [(0.3, 0, 0), (0.7, 20, 21)],
    "a freezer that hardly rests": [(0.08, 1, 1), (0.92, 85, 95)],
    "hourly means of a fridge": [(0.1, 1, 1), (0.9, 10, 90)],
}


@pytest.mark.parametrize("case", CASES)
def test_the_threshold_parts_rest_from_work(case):
    watts = levels(*CASES[case])
    assert (watts > automatic_threshold(watts)).mean() == pytest.approx(CASES[case][-1][0])


def test_a_small_load_beside_a_rare_large_one_is_no_noise():
    watts = levels((0.4, 0, 0), (0.58, 15, 16), (0.02, 150, 200))
    assert (watts > automatic_threshold(watts)).mean() == pytest.approx(0.6)


def test_hourly_means_of_a_freezer_are_always_on_but_not_those_of_a_drifting_base():
    drifting = levels((0.001, 0, 0), (0.999, 20, 45))
    cycling = np.random.default_rng(0).permutation(drifting)
    assert automatic_threshold(cycling, 60) == automatic_threshold(cycling.repeat(60)) == 5
    assert automatic_threshold(drifting, 60) > 20


@pytest.mark.parametrize("step", [1, 15, 30, 60])
def test_a_servers_busy_hours_stand_out_from_its_noisy_base(step):
    rng = np.random.default_rng(step)
    is_busy = rng.random(700) < 0.1
    watts = (rng.normal(100, 9, 700) + 70 * is_busy).astype(np.float32).repeat(60 // step)
    is_on = watts[:: 60 // step] > automatic_threshold(watts, step)
    assert (is_on == is_busy).mean() > 0.94


def test_a_constant_load_is_never_on():
    watts = levels((0.01, 0, 0), (0.99, 8, 10))
    assert automatic_threshold(watts) > watts.max()


@pytest.mark.parametrize("rest", [[(1, 0, 4)], [(0.7, 0, 0), (0.3, 1, 1)]])
def test_noise_of_a_few_watts_is_no_small_load(rest):
    assert automatic_threshold(levels(*rest)) > levels(*rest).max()


def test_unknown_minutes_and_a_lone_spike_change_nothing():
    watts = levels((0.9, 2, 2), (0.1, 40, 40))
    spoiled = np.concatenate([watts, np.float32([np.nan] * 50_000 + [65_535])])
    assert automatic_threshold(spoiled) == automatic_threshold(watts) == 7.5
    assert automatic_threshold(np.float32([np.nan])) == 5


@pytest.mark.parametrize(
    ("file", "name", "least", "most"),
    [
        ("ukdale/house_2_month.zip", "fridge", 0.35, 0.5),
        ("ukdale/house_4_month.csv.gz", "tv_dvd_digibox_lamp", 0.08, 0.25),
        ("eco/02_plugs_csv.zip", "stereo", 0.32, 0.36),
        ("eco/01_plugs_csv.zip", "freezer", 0.53, 0.58),
        ("eco/01_plugs_csv.zip", "washing_machine", 0.06, 0.075),
        ("exports/8C9E94-Barn-15MIN.csv", "dryer", 0.015, 0.03),
        ("exports/8C9E94-Barn-15MIN.csv", "well", 0.01, 0.2),
        ("exports/8C9E94-Barn-1H.csv", "well", 0.01, 0.2),
        ("exports/8C9E94-Barn-15MIN.csv", "stove", 0.01, 0.1),
        ("redd/house_5.zip", "washer_dryer_1", 0, 0.01),  # crosstalk of 5 W from the furnace
        ("opsd/residential_4.csv.gz", "freezer", 0.9, 1),
    ],
)
def test_share_of_minutes_on_in_real_houses(file, name, least, most):
    usage = real_house(file).usage
    [row] = [row for row, key in enumerate(usage.keys) if name in key]
    assert least <= usage.on_minutes[row].sum() / usage.known_minutes[row].sum() <= most
