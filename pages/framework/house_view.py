"""A page about one run of one house, under a heading that says which."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import Input, callback, html
from dash.development.base_component import Component

from components.base import words
from components.base.blocks import heading, notice
from components.base.messages import go_to
from pages.framework.routing import page
from pages.framework.sharing import Sharing
from pages.framework.view import Stored, View
from services.errors import NotFound
from services.runs import Run, open_run
from services.runtime.actor import Level, actor, may
from services.views.query import ViewQuery, house_path

type Body[Query: ViewQuery] = Callable[[Run, Query], list[Any]]

QUERIES: dict[str, type[ViewQuery]] = {}  # by the name of each page


class HouseView[Query: ViewQuery](View[Query]):
    """The page at /houses/<house_id>/<name> and, if it is for guests, at /shared/<secret>."""

    def __init__(
        self, name: str, query: type[Query], is_shareable: bool = True, for_guests: bool = False
    ) -> None:
        super().__init__(name, query, for_guests)
        QUERIES[name] = query
        self._sharing = Sharing(self, self.read, for_guests) if is_shareable else None
        self._latest = f"{name}-open-latest"
        click = Input(self._latest, "n_clicks")
        callback(click, self.state, prevent_initial_call=True)(self._open_latest)

    def page(
        self, title: str, icon: str = "", order: int = 0
    ) -> Callable[[Body[Query]], Body[Query]]:
        """Register `body(run, query)`, which returns what stands below the heading."""

        def register(body: Body[Query]) -> Body[Query]:
            def layout(house_id: str, **values: Any) -> list[Any]:
                latest = open_run(house_id)
                query = self.query.parse(values)
                run = open_run(house_id, query.run) if query.run else latest
                query.check_house(run.house)
                path = house_path(house_id, self.name)
                buttons = self._sharing.buttons() if self._sharing else []
                return [
                    *self.stores(path, query, house=house_id, run=run.pin),
                    heading(title, _about(run), *buttons),
                    None if run.pin == latest.pin else self._newer(run, latest),
                    *body(run, query),
                ]

            def guest_layout(secret: str, **values: Any) -> list[Any]:
                grant, shared = actor().grant, self.query.granted()
                if grant is None or shared is None:
                    raise NotFound("This link has expired or has been withdrawn.")
                run = open_run(grant.house_id, grant.run_id)
                query = shared.narrowed(values)
                stores = self.stores(f"/shared/{secret}", query, house=run.house_id, run=run.pin)
                # assets/theme.css hides the side bar and the switcher, which offer a guest nothing.
                mark = None if may(Level.VIEWER) else html.Div(className="guest", hidden=True)
                return [*stores, mark, heading(title, _about(run)), *body(run, query)]

            page(house_path("<house_id>", self.name), title, icon, order)(layout)
            if self.for_guests:
                page("/shared/<secret>", title, needs=Level.GUEST)(guest_layout)
            return body

        return register

    def run_of(self, stored: Stored) -> Run:
        """Return the run that the page was opened on, which stays even if a newer one appears."""
        return open_run(stored["house"], stored["run"])

    def read(self, stored: Stored) -> tuple[Run, Query]:
        """Return the run and the query that a callback was given."""
        return self.run_of(stored), self.query_of(stored)

    def _open_latest(self, _: int, stored: Stored) -> None:
        go_to(house_path(stored["house"], self.name, self.query_of(stored).changed(run=None)))

    def _newer(self, run: Run, latest: Run) -> Component:
        newer = (
            f"A newer one exists: run {latest.info.number}, of {words.day(latest.info.created_at)}."
        )
        return notice(
            f"This is run {run.info.number}, and its numbers never change. "
            f"{'Its weather or events have changed since.' if run.is_latest else newer}",
            dmc.Button("Open the latest", id=self._latest, size="xs", variant="light"),
        )


def _about(run: Run) -> str:
    summary = run.info.summary
    span = words.span(summary.first_day, summary.last_day)
    return f"{run.house_name} · {span} · hours in {summary.timezone} · run {run.info.number}"
