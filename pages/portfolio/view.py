"""The state that every part of the Portfolio page shares."""

from dash import Input

from components import words
from pages.view import View
from services.views.portfolio import PortfolioQuery

SHOWN_NAMES = 4

view = View("portfolio", PortfolioQuery)
arrivals = Input("portfolio-arrivals", "data")  # changes when a summary arrives


def some(names: list[str]) -> str:
    """The first few, and how many more."""
    more = len(names) - SHOWN_NAMES
    return words.listed([*names[:SHOWN_NAMES], f"{more:,} more"] if more > 1 else names)
