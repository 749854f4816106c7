"""Which loads delivered the reduction, and where their load went.

Each load is measured against a baseline of its own. A container gets what its parts did not, and
REST what no load did, so the shares add up to the total.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..describe.use import TOTAL
from ..model.arrays import ratio
from .baselines.estimate import Method, Part
from .baselines.ranges import Reduction
from .delivery import Energy, known_hours, seen_whole, times, with_result
from .measuring import Measured
from .timing import PARTS

REST = "(rest)"  # unmetered load, and the difference between the loads' baselines and the total's


@dataclass(frozen=True)
class Share:
    """One load's share of some events. The kWh are the mean of those that are `seen_whole`."""

    key: str
    reduction: Reduction  # kW
    net: Reduction  # the kWh that was cut and not seen again
    cut_kwh: float
    before_kwh: float  # the extra in the hours before
    after_kwh: float


def shares(
    total: Sequence[Measured],
    loads: Mapping[str, Sequence[Measured]],
    containers: Mapping[str, str],
    method: Method,
) -> list[Share]:
    """Return the total's share, then each load's from the largest, and then REST's.

    `containers` has the key of the load that includes each part. In an hour for which a load has
    no reading, its share falls to its container or to REST.
    """
    series = {TOTAL: total, **loads}

    def saved_kwh(events: Sequence[Measured], *parts: Part) -> dict[str, Reduction]:
        within = {each.call: known_hours(each, method, parts) for each in events}
        whole = {key: Energy.of(each, method, parts, within) for key, each in series.items()}
        return _counted_once({key: each.saved_kwh for key, each in whole.items()}, containers)

    measured, whole = with_result(total, method), seen_whole(total, method)
    if not measured or not loads:
        return []
    during, hours = saved_kwh(measured, "event"), Energy.of(measured, method, ["event"]).hours
    before, cut, after = (saved_kwh(whole, part) for part in PARTS)
    net = saved_kwh(whole, *PARTS)
    return [
        Share(
            key,
            times(during[key], 1 / hours),
            times(net[key], ratio(1, len(whole))),
            *(ratio(kwh, len(whole)) for kwh in (cut[key].kw, -before[key].kw, -after[key].kw)),
        )
        for key in (TOTAL, *sorted(loads, key=lambda key: -during[key].kw), REST)
    ]


def _counted_once(
    saved: Mapping[str, Reduction], containers: Mapping[str, str]
) -> dict[str, Reduction]:
    """Take each load out of its container, or of the total. What is left keeps its spread."""
    whole = {key: float(np.nan_to_num(each.kw)) for key, each in saved.items()}
    own = whole | {REST: whole[TOTAL]}
    for key in (key for key in saved if key != TOTAL):
        container = containers.get(key, REST)
        while container != REST and np.isnan(saved[container].kw):
            container = containers.get(container, REST)
        own[container] -= whole[key]

    def moved(amount: Reduction, to: float) -> Reduction:
        return Reduction(to, to + amount.low_kw - amount.kw, to + amount.high_kw - amount.kw)

    return {key: moved(saved.get(key, saved[TOTAL]), kwh) for key, kwh in own.items()}
