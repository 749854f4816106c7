"""The state that every part of the Portfolio page shares."""

from pages.framework.poller import Poller
from pages.framework.view import View
from services.views.portfolio import PortfolioQuery

view = View("portfolio", PortfolioQuery)
poller = Poller("portfolio-waiting", every_ms=1500)
arrivals = poller.changed  # changes when a summary arrives
