"""The view that the page's parts share."""

import dash_mantine_components as dmc

from pages.framework.house_view import HouseView
from services.views.flexibility.query import FlexibilityQuery

view = HouseView("flexibility", FlexibilityQuery)

PLAN_FIELDS = FlexibilityQuery.model_fields.keys() - {"sort", "day_sort", "tariff"}
plan_input = view.part("plan", PLAN_FIELDS)
priced_input = view.part("priced", {*PLAN_FIELDS, "tariff"})

NO_DAY = dmc.Text("This needs a day that can be replayed.")
