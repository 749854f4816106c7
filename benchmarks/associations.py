"""Rules and clusters beside pyfim and mlxtend: python -m benchmarks.associations

The house is simulated, with 1,570 days. Each figure is the least CPU time of several runs, but
mlxtend runs once. The peers get their input ready made, stop at pairs, and must count the same.
"""

import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from time import process_time
from typing import Any

import fim  # type: ignore[import-not-found]
import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth  # type: ignore[import-untyped]

from analytics.associations.bits import DayBits, day_bits
from analytics.associations.clusters import cluster
from analytics.associations.compare import compare
from analytics.associations.days import EVERY_DAY, DaySelection, mined_rows
from analytics.associations.evidence import evidence
from analytics.associations.factors import FACTORS
from analytics.associations.findings import candidates, main_findings
from analytics.associations.folding import folded_table, pair_map
from analytics.associations.kernels import pair_counts
from analytics.associations.network import network_order
from analytics.associations.presets import MEASURES, PRESETS, Limits
from analytics.associations.rules import mine, rule_table
from analytics.associations.usage import Usage
from analytics.clock import HOURS
from analytics.house import House
from benchmarks.large_house import large_house
from benchmarks.timing import milliseconds

SIZES = (5, 10, 20, 52, 100, 200)


def with_appliances(house: House, count: int) -> House:
    """So many appliances: the house's own, and then copies of them moved by whole weeks."""
    rows = mined_rows(house)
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
    return [pd.DataFrame(house.usage.on[mined_rows(house), :, hour].T) for hour in range(HOURS)]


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
    keys, ours = [each.key for each in house.mined], our_rules(house)
    theirs = {
        (keys[x], keys[y], hour): round(support * len(house.usage.days))
        for hour, table in enumerate(found)
        for (x,), (y,), support in table[["antecedents", "consequents", "support"]].to_numpy()
    }
    if theirs != ours.set_index(["antecedent", "consequent", "hour"])["days_together"].to_dict():
        raise AssertionError("mlxtend finds other rules")


def beside_peers(house: House) -> dict[str, float]:
    tables = hourly(house)
    baskets = [[np.flatnonzero(day).tolist() for day in table.to_numpy()] for table in tables]
    check_pyfim(house, pyfim_pairs(baskets, fim.fpgrowth))
    started = process_time()
    found = mlxtend_rules(tables)
    mlxtend = 1000 * (process_time() - started)
    check_mlxtend(house, found)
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
        "appliances": len(house.mined),
        "packing ms": milliseconds(partial(DayBits.of, house)),
        "pairs ms": pairs,
        "pyfim ms": pyfim,
        "× pyfim": pyfim / pairs,
        "all rules ms": rules,
        "mlxtend ms": mlxtend,
        "× mlxtend": mlxtend / rules,
        "peak MB": peak / 1e6,
    }


def page_work(house: House) -> Iterator[tuple[str, Callable[[], object]]]:
    days = DaySelection()
    counts, earlier = mine(house, days), mine(house, DaySelection(end=date(2015, 1, 1)))
    for factor in FACTORS:
        yield f"mine by {factor}", partial(mine, house, days, factor)
    views = {name: preset.limits for name, preset in PRESETS.items()} | {"no limits": Limits()}
    for name, limits in views.items():
        for work in (rule_table, folded_table, pair_map, main_findings, candidates):
            yield f"{work.__name__}, {name}", partial(work, counts, limits)
        yield f"compare, {name}", partial(compare, earlier, counts, limits)
    yield "evidence", partial(evidence, house, days, counts.keys[0], counts.keys[1], 21)
    for measure in MEASURES:
        yield f"cluster by {measure}", partial(cluster, house, days, measure)
    yield "suggested_cut", cluster(house, days).suggested_cut
    yield "network_order", partial(network_order, house)


def main() -> None:
    house = large_house()
    print(f"What a page waits for, with {len(house.mined)} appliances")
    for name, work in page_work(house):
        print(f"  {name:<28}{milliseconds(work):7.1f} ms")
    print("\nRun time against the number of appliances (A's Figure 7)")
    for size in SIZES:
        row = beside_peers(with_appliances(house, size))
        if size == SIZES[0]:
            print("".join(f"{name:>13}" for name in row))
        print("".join(f"{round(value, 1):>13,}" for value in row.values()), flush=True)


if __name__ == "__main__":
    main()
