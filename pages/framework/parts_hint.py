"""Warns of a channel that seems to include another, while nobody has said that it does."""

from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import link_button, notice
from pages.framework.house_view import HouseView
from pages.framework.view import Query, Stored
from services.views.appliances import suggestions
from services.views.query import house_path

NAMED = 3


class PartsHint:
    """A notice of likely parts on the page of `view`. `effect` says how they skew its figures."""

    def __init__(self, view: HouseView[Query], effect: str) -> None:
        self._id, self._run_of, self._effect = f"{view.name}-parts-hint", view.run_of, effect
        callback(Output(self._id, "children"), view.part("parts-hint", ["run"]))(self._draw)

    def layout(self) -> Component:
        """Return the place that its callback fills."""
        return html.Div(id=self._id, className="stack")

    def _draw(self, stored: Stored) -> Component | None:
        run = self._run_of(stored)
        found = suggestions(run, {}) if run.is_latest else {}
        if not found:
            return None
        said = [f"{run.names[part]} looks like part of {run.names[found[part]]}" for part in found]
        if len(said) > NAMED:
            said[NAMED - 1 :] = [f"{len(said) - NAMED + 1} more look like parts too"]
        review = link_button("Review", house_path(run.house_id, "appliances"), "light", "xs")
        return notice(f"{words.listed(said)}. Until that is confirmed, {self._effect}.", review)
