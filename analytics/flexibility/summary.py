"""A house under the default plan, small enough to store and to add up across houses."""

from dataclasses import dataclass

from analytics.flexibility.plan import Plan
from analytics.flexibility.record import Record
from analytics.flexibility.replay import replay
from analytics.flexibility.tariffs import EXAMPLE


@dataclass(frozen=True)
class FlexibilitySummary:
    days: tuple[int, ...]  # those replayed, counted from 1970
    reduction_kw: tuple[float, ...]  # on each of them
    mean_kw: float
    dependable_kw: float
    window_kw: float  # the metered load in the window, as it was
    rebound_kw: float
    saving_a_day: float  # at the example tariff's time-of-use prices
    moved: tuple[str, ...]  # appliances' keys, the largest reduction first


def default_summary(record: Record) -> FlexibilitySummary | None:
    """None if no day can be replayed, as with a record of hours, or one with no watts."""
    replayed = replay(record, Plan())
    if replayed is None:
        return None
    outcome = replayed.outcome
    return FlexibilitySummary(
        days=tuple(outcome.days.tolist()),
        reduction_kw=tuple(outcome.reduction.tolist()),
        mean_kw=outcome.mean_kw,
        dependable_kw=outcome.dependable_kw,
        window_kw=outcome.window_kw,
        rebound_kw=outcome.rebound.kw,
        saving_a_day=outcome.bills(EXAMPLE)[1].saving / len(outcome.days),
        moved=tuple(part.bundle.key for part in replayed.parts if part.times),
    )
