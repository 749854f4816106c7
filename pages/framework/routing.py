"""Declaring a page: its path, its place in the side bar, and what shows when it cannot be drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import dash
from dash import html
from dash.development.base_component import Component

from components.base.blocks import empty_state, link_button
from services.errors import Forbidden, InputError, NotFound, StoreError
from services.runtime.actor import Level, actor, may, require
from services.views.query import BadSetting

Layout = Callable[..., Any]


@dataclass(frozen=True, order=True)
class Tab:
    """A place in the side bar. A path with <house_id> in it is shown once a house is open."""

    order: int
    title: str
    icon: str
    path: str
    needs: Level
    needs_account: bool

    @property
    def is_offered(self) -> bool:
        return may(self.needs) and (actor().user_id is not None or not self.needs_account)


TABS: list[Tab] = []


def page(
    path: str,
    title: str,
    icon: str = "",
    order: int = 0,
    needs: Level = Level.VIEWER,
    needs_account: bool = False,
) -> Callable[[Layout], Layout]:
    """Serve `layout(**path_parts, **query)` at a path. With an icon, it joins the side bar."""

    def register(layout: Layout) -> Layout:
        def draw(_visit: object = None, **values: Any) -> Component:
            try:
                require(needs)
                content = layout(**values)
            except InputError as error:
                content = _problem(error, path, values)
            # Remounted, so that controls show the link's values and not what they last held.
            return dash.remount(html.Div(content, className="page"))

        where: dict[str, Any] = {"path_template" if "<" in path else "path": path}
        dash.register_page(path, title=f"{title} · Coload", layout=draw, **where)
        if icon:
            TABS.append(Tab(order, title, icon, path, needs, needs_account))
        return layout

    return register


def _problem(error: InputError, path: str, values: dict[str, Any]) -> Component:
    houses = link_button("See all houses", "/", variant="default")
    if isinstance(error, StoreError):
        return empty_state("Coload cannot use its database", str(error), heading=1)
    if isinstance(error, Forbidden):
        return empty_state("This page is closed to you", str(error), houses, heading=1)
    if isinstance(error, NotFound) and "run" not in values:
        return empty_state("Nothing is here", str(error), houses, heading=1)
    for name in [name for name in values if f"<{name}>" in path]:
        path = path.replace(f"<{name}>", str(values.pop(name)))
    culprit = error.parameter if isinstance(error, BadSetting) else "run"
    rest = {name: value for name, value in values.items() if name != culprit}
    mended = f"{path}?{urlencode(rest, doseq=True, safe=',:')}" if culprit in values else path
    mend = link_button("Open it without that part", mended)
    return empty_state("Part of this link cannot be used", str(error), mend, houses, heading=1)
