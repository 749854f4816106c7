"""The links that recur among a group's houses, in a sentence."""

import pandas as pd

from analytics.portfolio.recurring import FEWEST_HOUSES


def recurring_text(links: pd.DataFrame) -> str:
    """Return a sentence on the first row of `recurring_links`, which is the most widespread."""
    if links.empty:
        return "No link recurs among these houses."
    top = links.iloc[0]
    if top["clear"] < FEWEST_HOUSES:
        return "Only weak links recur, which may show no more than that somebody was at home."
    joined = "then" if top["kind"] == "Follow-on" else "with"
    return (
        f"The most widespread link is {top['first']} {joined} {top['second']}: "
        f"it is clear in {top['clear']:,} of the {top['of_houses']:,} houses that have both."
    )
