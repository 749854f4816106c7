"""The view that the page's parts share."""

from pages.house_view import HouseView
from services.views.flexibility_query import FlexibilityQuery

view = HouseView("flexibility", FlexibilityQuery)

_SORTS = {"sort", "day_sort"}
plan_input = view.part("plan", FlexibilityQuery.model_fields.keys() - _SORTS - {"tariff"})
priced_input = view.part("priced", FlexibilityQuery.model_fields.keys() - _SORTS)
