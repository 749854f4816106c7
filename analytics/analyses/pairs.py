"""The analysis `pairs`: which appliances go together, over the whole day."""

import pandas as pd
from pydantic import Field

from ..associations.counts import DEFAULT_DAYS
from ..associations.pairs.counts import PairCounts, mine_pairs
from ..associations.pairs.table import LINKED, PairLimits, Pairs
from ..associations.rules import too_short
from ..model.days import DaySelection
from .analysis import analysis
from .hours import HourSettings
from .pair_settings import A_PAIR
from .rules import rule_counts
from .settings import Amount, Share
from .subject import Subject


class PairsSettings(HourSettings):
    """The limits that a linked pair must pass."""

    pair_q: Share = Field(default=LINKED.max_q, description="The highest q-value of a pair.")
    ratio: Amount = Field(
        default=LINKED.min_ratio, description="The least hours together over those expected."
    )
    kw: Amount = Field(default=LINKED.min_kw, description="The least mean kW of the two together.")
    weak: bool = Field(
        default=LINKED.weak,
        description="Whether links are listed that may show only that somebody was at home.",
    )

    @property
    def link_limits(self) -> PairLimits:
        """The limits that a linked pair must pass."""
        own = self.pair_q, self.ratio, self.kw, self.weak, self.clock_hours
        return PairLimits(*own, **self.pair_limits)


def pair_counts(subject: Subject, days: DaySelection) -> PairCounts:
    """Return every pair's test over these days, which any limits can then be applied to."""

    def test() -> PairCounts:
        if days == DEFAULT_DAYS:
            return subject.groundwork().pair_counts(subject.house)
        return mine_pairs(subject.house, days, rule_counts(subject, days, "hour"))

    return subject.cached(("pair counts", days), test)


def _notes(subject: Subject, _: PairsSettings) -> list[str | None]:
    return [too_short(subject.house)]


@analysis(PairsSettings, [A_PAIR], _notes)
def pairs(subject: Subject, settings: PairsSettings) -> pd.DataFrame:
    """Find which appliances go together more than chance explains.

    Each pair is tested once, over the whole day. Chance allows for the hour, the day type and the
    season. With `hour`, the figures are those of the chosen hours, and the test is unchanged.

    Returns
    -------
    DataFrame
        A row for each linked pair, the strongest first. `first` is on less often than `second`.
        Both were on in `hours_together` hours, where chance explains `hours_expected`; `ratio` is
        the one over the other, and `q_value` the false discovery rate. In those hours they drew
        `kw_together`. `size` runs from 0 for chance to 1 for never apart, and a `weak` link may
        show only that somebody was at home. The link is clear in each of the `linked_hours`, and
        greatest in the `main_hour`. Each was on in `hours_first` and `hours_second` hours. They met
        on `days_together` of the `days_observed`, from `first_day` to `last_day`. `strength` is
        the kWh a day beyond chance times the size, and `status` sets the last 28 days against
        those before.
    """
    found = Pairs.passing(pair_counts(subject, settings.selection), settings.link_limits)
    return subject.named(found.table(), "first", "second")
