"""Portfolio: which houses can take load out of the peak, alone and together."""

from typing import Any

from dash import html

from components.base.blocks import heading
from components.portfolio.columns import WINDOW
from pages.framework.routing import page
from pages.framework.sharing import CopyLink
from pages.portfolio import compare, listing, target, tomorrow, waiting
from pages.portfolio.view import view
from services.houses.catalog import house_names
from services.results.summaries import summarised
from services.views.portfolio import PortfolioQuery
from services.views.query import BadSetting

ABOUT = (
    f"A simulation on past data, under each house’s default plan for {WINDOW}. "
    "It follows each house’s latest run, so a link’s numbers change as data arrives."
)

copy_link = CopyLink(view)


@page("/portfolio", "Portfolio", icon="portfolio", order=5)
def layout(**values: Any) -> list[Any]:
    query, names = PortfolioQuery.parse(values), house_names()
    if not all(each in names for each in query.compare):
        raise BadSetting("compare", "One of the houses to compare is not here. It may be deleted.")
    body = [
        listing.filters(query),
        target.layout(query),
        listing.houses(),
        tomorrow.layout(),
        compare.layout(query, names),
        listing.rules(),
    ]
    return [
        *view.stores("/portfolio", query),
        heading("Portfolio", ABOUT, waiting.street_button(names), copy_link.button()),
        *waiting.layout(),
        html.Div(body, id="portfolio-body", className="stack", hidden=not summarised()),
    ]
