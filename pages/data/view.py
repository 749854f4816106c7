"""The view that the Data page's parts share."""

from pages.framework.house_view import HouseView
from services.views.data import DataQuery

view = HouseView("data", DataQuery)
