"""The state that every part of the Portfolio page shares."""

from dash import Input

from pages.framework.view import View
from services.views.portfolio import PortfolioQuery

view = View("portfolio", PortfolioQuery)
arrivals = Input("portfolio-arrivals", "data")  # changes when a summary arrives
