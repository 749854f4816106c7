"""The analysis `routines`: three or more appliances that go together."""

import pandas as pd

from ..associations.activations import Timing
from ..associations.joint_use import Linked
from ..associations.pairs.table import PairLimits, Pairs
from ..associations.routines.mining import mine_routines
from ..associations.routines.routine import Routine
from ..associations.routines.table import passing, routine_table
from ..associations.rules import too_short
from ..model.days import DaySelection
from .analysis import analysis
from .pair_settings import A_PAIR
from .pairs import PairsSettings, pair_counts
from .subject import Subject


def all_routines(subject: Subject, days: DaySelection) -> tuple[Routine, ...]:
    """Return every routine over these days, which any limits can then be applied to."""
    return subject.cached(
        ("routines", days),
        lambda: mine_routines(pair_counts(subject, days), subject.follow_on_counts(days, Timing())),
    )


def linked(subject: Subject, days: DaySelection, limits: PairLimits) -> Linked:
    """Return the pairs and the routines that pass some limits, to be told together."""
    pairs = Pairs.passing(pair_counts(subject, days), limits)
    return Linked(pairs, passing(all_routines(subject, days), limits))


def _notes(subject: Subject, _: PairsSettings) -> list[str | None]:
    return [too_short(subject.house)]


@analysis(PairsSettings, [A_PAIR], _notes)
def routines(subject: Subject, settings: PairsSettings) -> pd.DataFrame:
    """Find three or more appliances that are on together, or run one after another.

    Each member comes with the rest more often than chance explains, and no smaller part of the
    routine explains that. With `hour`, the figures are those of the chosen hours, and the tests are
    unchanged. Weak links, background loads and a channel's own parts never take part.

    Returns
    -------
    DataFrame
        A row for each routine, the strongest first. `members` is a JSON list of names. All were on
        in `times` hours, or for a `chain` ran in turn that often, where chance explains
        `times_expected`; `ratio` is the one over the other. `q_value` allows for the search. In the
        hours that it took up, they drew `kw_together`. `size` runs from 0 for chance to 1 for never
        apart. Where the members usually start in the order listed, `delays` is a JSON list of the
        median minutes from each start to the next. It is most common in the `usual_hours`, and
        happened on `days_together` of the `days_observed`, from `first_day` to `last_day`.
        `strength` and `status` are as for pairs.
    """
    found = passing(all_routines(subject, settings.selection), settings.link_limits)
    return routine_table(found, subject.names)
