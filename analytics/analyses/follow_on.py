"""The analysis `follow_on`: which appliance starts during another's use, or soon after."""

from dataclasses import replace
from typing import Annotated

import pandas as pd
from pydantic import Field

from ..associations.activations import Timing
from ..associations.follow_on.rules import EVERY_FOLLOW_ON, FollowOnLimits, follow_on_table
from .analysis import analysis
from .pair_settings import A_PAIR, PairSettings
from .settings import Amount, Share
from .subject import Subject

LONGEST_MINUTES = 12 * 60
Minutes = Annotated[int, Field(ge=0, le=LONGEST_MINUTES)]


class FollowOnSettings(PairSettings):
    """What counts as a use and as following one, and the limits that a rule must pass."""

    delay: Minutes = Field(
        default=Timing.within,
        description="The consequent starts at most this many minutes after the antecedent ends.",
    )
    pause: Minutes = Field(
        default=Timing.pause, description="The longest silence inside one use, in minutes."
    )
    shortest: Minutes = Field(
        default=Timing.shortest, description="Uses of fewer minutes are ignored."
    )
    share: Share = Field(
        default=FollowOnLimits.min_share,
        description="The larger of the two shares is at least this, from 0 to 1.",
    )
    times: Amount = Field(default=FollowOnLimits.min_lift, description="The least lift.")
    follow_count: Annotated[int, Field(ge=1, le=1_000_000)] = Field(
        default=FollowOnLimits.min_count, description="A proven rule held at least this often."
    )
    follow_q: Share = Field(
        default=FollowOnLimits.max_q, description="A proven rule's q-value is at most this."
    )
    unproven: bool = Field(default=False, description="Whether unproven rules are listed too.")

    @property
    def timing(self) -> Timing:
        """What makes a use, and what counts as following one."""
        return Timing(self.delay, self.pause, self.shortest)

    @property
    def follow_on_limits(self) -> FollowOnLimits:
        """The limits that a follow-on rule must pass."""
        proven = FollowOnLimits(min_count=self.follow_count, max_q=self.follow_q)
        proof = EVERY_FOLLOW_ON if self.unproven else proven
        return replace(proof, min_share=self.share, min_lift=self.times, **self.pair_limits)


def follow_on_rules(
    subject: Subject, settings: FollowOnSettings, limits: FollowOnLimits | None = None
) -> pd.DataFrame:
    """Return the rules by key, strongest first, under the settings' limits or those given."""
    days, timing, wanted = settings.selection, settings.timing, limits or settings.follow_on_limits
    return subject.cached(
        ("follow-on", days, timing, wanted),
        lambda: follow_on_table(subject.follow_on_counts(days, timing), wanted),
    )


@analysis(FollowOnSettings, [A_PAIR])
def follow_on(subject: Subject, settings: FollowOnSettings) -> pd.DataFrame:
    """Find which appliance starts during another's use or soon after, at any time of day.

    Returns
    -------
    DataFrame
        A row for each rule, the strongest first. Of the `consequent`'s uses
        (`consequent_activations`), `following` follow the `antecedent`. That is
        `consequent_share` of them, against `chance` by chance, and `lift` is the ratio. Of the
        antecedent's uses (`antecedent_activations`), `followed` are followed, which is
        `antecedent_share`. `confidence` is the larger share. `p_value` and `q_value` test the
        rule, and `strength` orders the rows. `median_delay` is in minutes from the antecedent's
        end. The rule held from `first_day` to `last_day`, and `status` sets the last 28 days
        against those before.
    """
    return subject.named(follow_on_rules(subject, settings), "antecedent", "consequent")
