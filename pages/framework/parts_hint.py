"""Says which parts were counted once unasked, and warns of doubtful ones that were not."""

from collections.abc import Mapping

from dash import Output, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import link_button, notice
from pages.framework.house_view import HouseView
from pages.framework.view import Stored
from services.runs import Run
from services.views.appliances import AppliancesQuery, counted_once, suggestions
from services.views.query import ViewQuery, house_path

NAMED = 3


class PartsHint:
    """A notice of likely parts on the page of `view`. `effect` says how they skew its figures."""

    def __init__[Query: ViewQuery](
        self, view: HouseView[Query], effect: str, shows_counted: bool = False
    ) -> None:
        self._shows_counted = shows_counted
        self._id, self._run_of, self._effect = f"{view.name}-parts-hint", view.run_of, effect
        callback(Output(self._id, "children"), view.part("parts-hint", ["run"]))(self._draw)

    def layout(self) -> Component:
        """Return the place that its callback fills."""
        return html.Div(id=self._id, className="stack")

    def _draw(self, stored: Stored) -> list[Component]:
        run = self._run_of(stored)
        if not run.is_latest:
            return []
        notices = []
        if self._shows_counted and (found := counted_once(run, {})):
            said = _listed(run, found, "is counted once, as part of", "are counted once too")
            notices.append(notice(f"{said}.", _review(run, min(found), "Review or undo")))
        if found := suggestions(run, {}):
            said = _listed(run, found, "looks like part of", "look like parts too")
            review = _review(run, min(found), "Review")
            notices.append(notice(f"{said}. Until that is confirmed, {self._effect}.", review))
        return notices


def _listed(run: Run, parts: Mapping[str, str], relation: str, of_the_rest: str) -> str:
    said = [f"{run.names[part]} {relation} {run.names[whole]}" for part, whole in parts.items()]
    if len(said) > NAMED:
        said[NAMED - 1 :] = [f"{len(said) - NAMED + 1} more {of_the_rest}"]
    return words.listed(said)


def _review(run: Run, key: str, label: str) -> Component:
    path = house_path(run.house_id, "appliances", AppliancesQuery(appliance=key))
    return link_button(label, path, "light", "xs")
