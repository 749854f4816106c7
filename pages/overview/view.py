"""The view that the Overview's parts share."""

from pages.framework.house_view import HouseView
from services.views.overview import OverviewQuery

view = HouseView("overview", OverviewQuery)
