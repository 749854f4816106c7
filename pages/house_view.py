"""A page about one run of one house: its heading, its link and its saved views."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html
from dash.development.base_component import Component

from components import words
from components.blocks import heading, icon, link_button, notice
from components.messages import notify
from pages.routing import page
from pages.view import Query, Stored, View
from services.runs import Run, open_run
from services.saved_views import save_view
from services.views.query import house_path

Body = Callable[[Run, Query], list[Any]]


class HouseView(View[Query]):
    """The page at /houses/<house_id>/<name>."""

    def __init__(self, name: str, query: type[Query]) -> None:
        super().__init__(name, query)
        callback(
            Output(f"{name}-saving", "opened"),
            Input(f"{name}-save", "n_clicks"),
            Input(f"{name}-save-name", "n_submit"),
            State(f"{name}-save-name", "value"),
            self.state,
            prevent_initial_call=True,
        )(self._save)

    def page(
        self, title: str, icon: str = "", order: int = 0
    ) -> Callable[[Body[Query]], Body[Query]]:
        """Register `body(run, query)`, which returns what stands below the heading."""

        def register(body: Body[Query]) -> Body[Query]:
            def layout(house_id: str, **values: Any) -> list[Any]:
                latest = open_run(house_id)
                query = self.query.parse(values)
                run = open_run(house_id, query.run) if query.run else latest
                path = house_path(house_id, self.name)
                return [
                    *self.stores(path, query, house=house_id, run=run.id),
                    heading(title, _about(run), *self._sharing()),
                    None if run.is_latest else self._newer(run, latest, query),
                    *body(run, query),
                ]

            layout.__name__ = self.name
            page(house_path("<house_id>", self.name), title, icon, order)(layout)
            return body

        return register

    def read(self, stored: Stored) -> tuple[Run, Query]:
        """The run that the page was opened on, which stays even if a newer one appears."""
        return open_run(stored["house"], stored["run"]), self.query_of(stored)

    def _sharing(self) -> list[Component]:
        name = dmc.TextInput(id=f"{self.name}-save-name", label="Name this view", w=220)
        form = dmc.Group([name, dmc.Button("Save", id=f"{self.name}-save")], align="end", gap="xs")
        opener = dmc.Button("Save view", variant="default", leftSection=icon("bookmark"))
        return [
            dmc.Popover(
                [dmc.PopoverTarget(opener), dmc.PopoverDropdown(form)],
                id=f"{self.name}-saving",
                position="bottom-end",
                trapFocus=True,
                keepMounted=True,
            ),
            dmc.CopyButton(
                [icon("link"), html.Span("Copy link", className="after-icon")],
                id="copy-link",
                value="",
                copiedChildren=[icon("check"), html.Span("Copied", className="after-icon")],
                w=132,
            ),
        ]

    def _newer(self, run: Run, latest: Run, query: Query) -> Component:
        target = house_path(run.house_id, self.name, query.changed(run=None))
        return notice(
            f"This is run {run.info.number}, and its numbers never change. A newer one exists: "
            f"run {latest.info.number}, of {words.day(latest.info.created_at)}.",
            link_button("Open the latest", target, size="xs", variant="light"),
        )

    def _save(self, _clicks: int, _submits: int, name: str | None, stored: Stored) -> bool:
        run, query = self.read(stored)
        save_view(run, name or "", self.name, query)
        notify("Saved. The house's saved views are on its Overview.")
        return False


def _about(run: Run) -> str:
    summary = run.info.summary
    span = words.span(summary.first_day, summary.last_day)
    return f"{run.house_name} · {span} · hours in {summary.timezone} · run {run.info.number}"
