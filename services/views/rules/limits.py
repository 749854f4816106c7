"""The Rules page's limits, which never drop a row that is shown as passing them."""

from typing import Self

from analytics.analyses.follow_on import FollowOnSettings
from analytics.analyses.pairs import PairsSettings
from analytics.analyses.rules import RulesSettings
from analytics.associations.follow_on.rules import FollowOnLimits
from analytics.associations.pairs.table import PairLimits
from analytics.associations.presets import Limits
from analytics.model.rounding import slack

# The decimals with which the page shows each limit's figure.
_LEAST_DIGITS = {"confidence": 2, "lift": 2, "kwh": 1, "ratio": 2, "kw": 2, "share": 2, "times": 1}
_MOST_DIGITS = {"q": 3, "pair_q": 3, "follow_q": 3}


class ShownLimits(FollowOnSettings, PairsSettings, RulesSettings):
    """The settings of pairs and rules, with limits that apply to figures as they are rounded."""

    def as_applied(self) -> Self:
        """Return this query with the limits that were set widened, to keep rows shown as passing.

        A lift of 1.996 is shown as 2.00, and so passes a limit of 2. A preset's limits stay exact.
        """
        usual, wider = self.defaults(), {}
        for sign, fields in ((-1, _LEAST_DIGITS), (1, _MOST_DIGITS)):
            for field, digits in fields.items():
                if (limit := getattr(self, field)) != usual[field] and (sign < 0 or limit < 1):
                    wider[field] = round(limit + sign * slack(limit, digits), 12)
        return self.model_copy(update=wider)

    @property
    def typed_limits(self) -> Limits:
        """A rule's limits as they were set, to be quoted."""
        return super().limits

    @property
    def limits(self) -> Limits:
        return RulesSettings.taken_from(self.as_applied()).limits

    @property
    def link_limits(self) -> PairLimits:
        return PairsSettings.taken_from(self.as_applied()).link_limits

    @property
    def follow_on_limits(self) -> FollowOnLimits:
        return FollowOnSettings.taken_from(self.as_applied()).follow_on_limits
