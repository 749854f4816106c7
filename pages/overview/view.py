"""The view that the Overview's parts share."""

from pages.framework.house_view import HouseView
from services.views.days import DaysQuery
from services.views.overview import OverviewQuery

DAYS = list(DaysQuery.model_fields)  # the fields of the link that choose the days

view = HouseView("overview", OverviewQuery)
