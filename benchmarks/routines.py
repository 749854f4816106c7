"""Linked pairs and routines on the large house, beside pyfim's frequent sets of the same sizes.

Each figure is the least CPU time of several runs. pyfim gets a basket for each hour, ready made.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import fim  # type: ignore[import-not-found]
import numpy as np

from analytics.associations.activations import Activity, Timing
from analytics.associations.counts import is_background, mine
from analytics.associations.follow_on.counts import mine_follow_on
from analytics.associations.pairs.counts import mine_pairs
from analytics.associations.pairs.table import LINKED, Pairs
from analytics.associations.routines.chance import FEWEST_DAYS
from analytics.associations.routines.mining import mine_routines
from analytics.associations.routines.table import pairs_left, passing, routine_table
from analytics.model.days import EVERY_DAY, load_rows
from analytics.model.house import House
from benchmarks.timing import Table, milliseconds, timed
from harness.large_house import large_house


def baskets_of(house: House) -> list[list[str]]:
    """For each hour, the appliances that were on, but for background loads."""
    takes_part = ~is_background(house)
    keys = np.array([each.key for each in house.loads])[takes_part]
    on = house.usage.on[load_rows(house)][takes_part].reshape(len(keys), -1)
    return [keys[hour].tolist() for hour in on.T]


def tables(_folder: Path) -> Iterator[Table]:
    house = large_house()
    hourly = mine(house, EVERY_DAY)
    follow_on = mine_follow_on(house, Activity.of(house), EVERY_DAY, Timing())
    pairs = timed(partial(mine_pairs, house, EVERY_DAY, hourly), 5)
    routines = timed(partial(mine_routines, pairs.result, follow_on), 7)

    def change_filter() -> object:
        limits = replace(LINKED, hours=(17, 18, 19), min_kw=0.05)
        found = passing(routines.result, limits)
        left = pairs_left(Pairs.passing(pairs.result, limits), found)
        return routine_table(found, {key: key for key in hourly.keys}), left.table()

    sizes, baskets = [len(each.members) for each in routines.result], baskets_of(house)
    limits = {"target": "s", "supp": -FEWEST_DAYS, "zmin": min(sizes), "zmax": max(sizes)}
    miners = fim.fpgrowth, fim.eclat, fim.apriori
    runs = [timed(partial(miner, baskets, **limits), 3) for miner in miners]
    pyfim = min(runs, key=lambda each: each.cpu)
    theirs = {frozenset(members): hours for members, hours in pyfim.result}
    for each in routines.result:
        if not each.is_chain and theirs[frozenset(each.members)] != each.times:
            raise AssertionError(f"pyfim counts other hours for {each.members}")

    yield Table(
        ["Pairs and routines", "Found", "ms"],
        [
            ["Every pair's test", len(Pairs.passing(pairs.result, LINKED).x), 1000 * pairs.cpu],
            ["Routines, with their tests", len(sizes), 1000 * routines.cpu],
            [f"pyfim, sets of {min(sizes)} to {max(sizes)}", len(theirs), 1000 * pyfim.cpu],
            ["A change of filter, to both tables", None, milliseconds(change_filter)],
        ],
    )
