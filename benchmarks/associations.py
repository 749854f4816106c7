"""Rules and clusters beside pyfim and mlxtend, as in the associations paper's Figure 7.

The house is simulated, with 1,570 days. Each figure is the least CPU time of several runs, but
mlxtend runs once. The peers get their input ready made, stop at pairs, and must count the same.
"""

import tracemalloc
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import fim  # type: ignore[import-not-found]
import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from mlxtend.frequent_patterns import association_rules, fpgrowth  # type: ignore[import-untyped]

from analytics.associations.bits import DayBits, day_bits
from analytics.associations.kernels import pair_counts
from analytics.associations.presets import Limits
from analytics.associations.rules import mine, rule_table
from analytics.model.clock import HOURS
from analytics.model.days import EVERY_DAY, load_rows
from analytics.model.house import House
from analytics.model.usage import Usage
from benchmarks.timing import Table, milliseconds, timed
from harness.large_house import large_house

FIGURE = Path(__file__).parents[1] / "docs" / "figure7.svg"
SIZES = (5, 10, 20, 52, 100, 200)
MOST_FOR_MLXTEND = 100  # At 200 it takes a minute and a half.


def with_appliances(house: House, count: int) -> House:
    """So many appliances: the house's own, and then copies of them moved by whole weeks."""
    rows = load_rows(house)
    picks = [(rows[at % len(rows)], at // len(rows)) for at in range(count)]
    appliances = tuple(
        replace(house.appliances[row], key=f"{house.usage.keys[row]}_{copy}") for row, copy in picks
    )
    tables = {
        name: np.stack([np.roll(table[row], 70 * copy, axis=0) for row, copy in picks])
        for name, table in house.usage.tables.items()
    }
    usage = Usage(tuple(each.key for each in appliances), house.usage.days, **tables)
    return replace(house, appliances=appliances, usage=usage)


def hourly(house: House) -> list[pd.DataFrame]:
    """For each hour, a table of days × appliances on."""
    return [pd.DataFrame(house.usage.on[load_rows(house), :, hour].T) for hour in range(HOURS)]


def our_pairs(house: House) -> list[Any]:
    bits, days = day_bits(house), EVERY_DAY.mask(house)
    return [pair_counts(bits.select(slice(hour, hour + 1), days))[0] for hour in range(HOURS)]


def our_rules(house: House) -> pd.DataFrame:
    return rule_table(mine(house, EVERY_DAY), Limits())


def pyfim_pairs(baskets: list[list[list[int]]], miner: Any) -> list[Any]:
    return [miner(days, target="s", supp=-1, zmin=2, zmax=2) for days in baskets]


def mlxtend_rules(tables: list[pd.DataFrame]) -> list[pd.DataFrame]:
    return [
        association_rules(
            fpgrowth(table, 0.5 / len(table), max_len=2),
            len(table),
            min_threshold=0,
            return_metrics=["support", "confidence", "lift"],
        )
        for table in tables
    ]


def check_pyfim(house: House, found: list[Any]) -> None:
    for hour, (table, ours) in enumerate(zip(hourly(house), our_pairs(house), strict=True)):
        theirs = np.zeros_like(ours)
        for pair, days in found[hour]:
            theirs[max(pair), min(pair)] = days
        always = table.all().to_numpy()  # pyfim may leave out a set that is in every transaction
        if not ((theirs == np.tril(ours, -1)) | np.outer(always, always)).all():
            raise AssertionError(f"pyfim counts other pairs at hour {hour}")


def check_mlxtend(house: House, found: list[pd.DataFrame]) -> None:
    """Only days together can be compared here: mlxtend reads a gap as off."""
    keys, ours = [each.key for each in house.loads], our_rules(house)
    theirs = {
        (keys[x], keys[y], hour): round(support * len(house.usage.days))
        for hour, table in enumerate(found)
        for (x,), (y,), support in table[["antecedents", "consequents", "support"]].to_numpy()
    }
    if theirs != ours.set_index(["antecedent", "consequent", "hour"])["days_together"].to_dict():
        raise AssertionError("mlxtend finds other rules")


def beside_peers(house: House) -> dict[str, Any]:
    frames, mlxtend = hourly(house), None
    baskets = [[np.flatnonzero(day).tolist() for day in table.to_numpy()] for table in frames]
    check_pyfim(house, pyfim_pairs(baskets, fim.fpgrowth))
    if len(house.loads) <= MOST_FOR_MLXTEND:
        took = timed(partial(mlxtend_rules, frames))
        check_mlxtend(house, took.result)
        mlxtend = 1000 * took.cpu
    pyfim = min(
        milliseconds(partial(pyfim_pairs, baskets, miner), 3)
        for miner in (fim.fpgrowth, fim.eclat, fim.apriori)
    )
    pairs, rules = (milliseconds(partial(work, house)) for work in (our_pairs, our_rules))
    tracemalloc.start()
    our_rules(house)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "Appliances": len(house.loads),
        "Pair counts, ms": pairs,
        "pyfim": pyfim,
        "× pyfim": pyfim / pairs,
        "Every rule, ms": rules,
        "mlxtend": mlxtend,
        "× mlxtend": mlxtend and mlxtend / rules,
        "Packing, ms": milliseconds(partial(DayBits.of, house)),
        "Peak MB": peak / 1e6,
    }


def draw_figure(table: Table, path: Path) -> None:
    lines = {
        "mlxtend": ("mlxtend FP-growth: rules with confidence and lift", "#d55e00", "-"),
        "Every rule, ms": ("Coload: every rule, measure and q-value", "#4c6ef5", "-"),
        "pyfim": ("pyfim, fastest miner: pair counts", "#d55e00", "--"),
        "Pair counts, ms": ("Coload: pair counts", "#4c6ef5", "--"),
    }
    times = pd.DataFrame(list(table.rows), columns=list(table.headings), dtype=float)
    figure = Figure((7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for column, (label, colour, dashes) in lines.items():
        axes.loglog(SIZES, times[column], dashes, marker="o", color=colour, label=label)
    axes.set(xlabel="Appliances (simulated, 1,570 days)", ylabel="CPU time for 24 hours (ms)")
    axes.set_xticks(SIZES, map(str, SIZES))
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()
    axes.grid(color="#eceef2")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "coload"}):
        figure.savefig(path, metadata={"Date": None})


def tables(_folder: Path) -> Iterator[Table]:
    house = large_house()
    rows = [beside_peers(with_appliances(house, size)) for size in SIZES]
    table = Table(list(rows[0]), [list(row.values()) for row in rows])
    draw_figure(table, FIGURE)
    yield table
