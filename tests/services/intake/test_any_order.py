"""Any order of appends, repeats and undos gives the house that one import of what remains does."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from harness.stores import import_file, using
from services.houses.undoing import undo
from tests.analytics.ingest.test_appends import stamp
from tests.analytics.ingest.uploads import to_bytes

DAY = 1440
LENGTH = 7 * DAY
CHANGES = 9


def loads(rng):
    """Watts in each minute: a lamp inside the lights, a heater, and mains with two outages."""
    lamp, other, heater = (np.repeat(rng.random(LENGTH // 45) < 0.3, 45) for _ in range(3))
    series = {
        "lamp": 60.0 * lamp,
        "lights": 60.0 * lamp + 100 * other,
        "heater": 8.0 + 900 * heater,
    }
    series["mains"] = series["lights"] + series["heater"] + rng.normal(90, 3, LENGTH).round(1)
    for factor in (0, 1):
        start = 60 * rng.integers(LENGTH // 60 - 9)
        for watts in series.values():
            watts[start : start + 9 * 60] = watts[start] * factor
    return series


def wide(series, unit, step, start, end):
    """A table of each row's mean, or of samples several times a minute."""
    yield ",".join(["time", *(f"{name}{unit}" for name in series)])
    for time in np.arange(start, end, step):
        cells = (each[int(time) : int(time + max(step, 1))].mean() for each in series.values())
        scale = step / 60 if "Wh" in unit else 1
        yield ",".join([stamp(time), *(f"{each * scale:.8g}" for each in cells)])


def samples(rng):
    series, steps = loads(rng), rng.choice([0.5, 1, 1, 15, 60], LENGTH // 60)
    return lambda start, end: wide(series, " (W)", steps[start // 60], start, end)


def energy_per_row(rng):
    series, steps = loads(rng), rng.choice([5, 15, 60], LENGTH // 60)
    return lambda start, end: wide(series, " (Wh)", steps[start // 60], start, end)


def states(rng):
    series = {name: watts > 50 for name, watts in loads(rng).items() if name != "mains"}
    return lambda start, end: wide(series, "", 1, start, end)


def counters(rng):
    totals = {name: 50 + watts.cumsum() / 60_000 for name, watts in loads(rng).items()}
    totals["heater"][LENGTH // 2 :] -= totals["heater"][LENGTH // 2]  # a reset

    def lines(start, end):
        yield ",".join(["time", *(f"{name} (kWh)" for name in totals)])
        for time in range(start, end, 10):
            yield ",".join([stamp(time + 0.25), *(f"{each[time]:.4f}" for each in totals.values())])

    return lines


def change_log(rng):
    rows = []
    for name, usual in {"a_power": 20, "b_power": 20, "rare_power": 900, "c_energy": 50}.items():
        times = np.cumsum(rng.uniform(0.3, 2 * usual, 2 * LENGTH // usual)).round(1)
        values = rng.choice([0, 60.5, 2000], len(times))
        values = 50 + (values / 20_000).cumsum().round(4) if "energy" in name else values
        for time, value, luck in zip(times, values, rng.random(len(times)), strict=True):
            rows.append((time, f"sensor.{name},{'unavailable' if luck < 0.05 else value}"))
    return lambda start, end: [
        "entity_id,state,last_changed",
        *(f"{row},{stamp(time)}" for time, row in rows if start <= time < end),
    ]


SOURCES = [
    *((make, {}) for make in (samples, energy_per_row, states, counters, change_log)),
    (samples, {"lights": "sum", "heater": "sum"}),
    (counters, {"lights": "sum", "heater": "sum"}),
    (change_log, {"sensor.a_power": "sum", "sensor.b_power": "sum"}),
]


def assert_same(house, expected):
    assert (house.step, house.outages) == (expected.step, expected.outages)
    assert house.usage.days == expected.usage.days
    assert sorted(house.usage.keys) == sorted(expected.usage.keys)
    for each in expected.appliances:
        got, wanted = (one.watts(each.key, house.start, house.end) for one in (house, expected))
        assert_allclose(got, wanted, rtol=1e-5, atol=1e-3, err_msg=each.key)
        own = house[each.key]
        assert own.threshold_w == pytest.approx(each.threshold_w), each.key
        assert (own.role, own.part_of) == (each.role, each.part_of), each.key
    rows = [house.usage.keys.index(key) for key in expected.usage.keys]
    assert_array_equal(house.usage.on[rows], expected.usage.on)
    assert_array_equal(house.usage.observed[rows], expected.usage.observed)
    assert_allclose(house.usage.energy_wh[rows], expected.usage.energy_wh, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize(
    ("seed", "make", "names"), [(seed, *each) for seed, each in enumerate(SOURCES)]
)
def test_any_order_of_appends_repeats_and_undos_equals_one_import(tmp_path, seed, make, names):
    rng = np.random.default_rng(seed)
    source = make(rng)
    # Each piece is 15 to 41 hours long, so one that is missing may or may not be a day's silence.
    cuts = [0, *(60 * (28 * np.arange(1, 6) + rng.integers(-6, 8, 5))).tolist(), LENGTH]
    files = [tmp_path / f"{start}.csv" for start in cuts[:-1]]
    for path, span in zip(files, pairwise(cuts), strict=True):
        path.write_bytes(to_bytes(list(source(*span))))

    def one_import(pieces):
        archive = tmp_path / "all.zip"
        archive.write_bytes(to_bytes({each.name: each.read_bytes() for each in sorted(pieces)}))
        return import_file(archive, f"All of {len(history)}, {change}", names=names).house

    with using({"COLOAD_HOME": str(tmp_path / "store")}):
        history = [{files[rng.integers(len(files))]}]  # the pieces after each change that stands
        run = import_file(*history[0], names=names)
        for change in range(CHANGES):
            held, luck = history[-1], rng.random()
            missing = [each for each in files if each not in held]
            if luck < 0.15 and len(history) > 1:
                run = undo(run)
                history.pop()
            elif luck < 0.35 or not missing:
                again = import_file(rng.choice(sorted(held)), to=run)
                assert (again.house.appliances, again.id) == (run.house.appliances, run.id)
            else:
                run = import_file(piece := rng.choice(missing), to=run)
                history.append(held | {piece})
            if change % 4 == 0:
                assert_same(run.house, one_import(history[-1]))
