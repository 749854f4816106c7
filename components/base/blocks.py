"""The few shapes that every page is built from."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

ON_ENTER: dict[str, Any] = {"debounce": True}
"""For a box that Enter submits. Its text would otherwise reach Dash a moment after the key."""

PASSES_ON = "passes-on"
"""The class of a control that copies, saves or exports the view. It waits for earlier changes."""


def aria(label: str) -> dict[str, Any]:
    """Return the property that names a component with no visible label for screen readers."""
    return {"aria-label": label}


def clearable(label: str) -> dict[str, Any]:
    """Return the properties that give a control a clear button, named `label`."""
    return {"clearable": True, "clearButtonProps": aria(label)}


def icon(name: str) -> Component:
    """Return an SVG from assets/icons, in the colour of the text around it."""
    return html.Span(className="icon", style={"maskImage": f"url(/assets/icons/{name}.svg)"})


def heading(title: str, about: str, *actions: Any) -> Component:
    """Return a page's title, with the line `about` below it and `actions` beside it."""
    text = html.Div([dmc.Title(title, order=1), dmc.Text(about, className="quiet")])
    return html.Div([text, dmc.Group(list(actions), gap="xs")], className="heading")


def card(
    title: str, *children: Any, about: str = "", actions: Any = None, **props: Any
) -> Component:
    """Return a boxed section. With an empty title it has no heading, `about` or `actions`."""
    text = [dmc.Title(title, order=2), dmc.Text(about, className="quiet") if about else None]
    head = html.Div([html.Div(text), actions], className="heading") if title else None
    return html.Section([head, *children], className="card", **props)


def side_by_side(*children: Any) -> Component:
    """Return equal columns, which stack on a narrow screen."""
    return html.Div(list(children), className="side-by-side")


def controls(*children: Any) -> Component:
    """Return a row of labelled controls, which wraps."""
    return html.Div(list(children), className="controls")


def folded(title: str, *children: Any, is_open: bool = False) -> Component:
    """Return a section that opens on a click, for expert controls and fine print."""
    return html.Details([html.Summary(title), *children], open=is_open, className="folded")


def bullets(items: Iterable[Any]) -> Component:
    """Return a bulleted list."""
    return html.Ul([html.Li(each) for each in items], className="facts")


def stat(label: Any, value: str, detail: Any = "") -> Component:
    """Return a card with one large figure, its label above and a line of detail below."""
    parts = [html.Div(label, className="quiet"), html.Div(value, className="stat-value")]
    return html.Div([*parts, html.Div(detail, className="quiet")], className="card stat")


def stats(*children: Component) -> Component:
    """Return a row of the cards that `stat` makes."""
    return html.Div(list(children), className="stats")


def term(text: str, explanation: str) -> Component:
    """Return a measure's name, which shows its explanation on hover and on focus."""
    return dmc.Tooltip(
        html.Span(text, className="term", tabIndex=0),
        label=explanation,
        boxWrapperProps={"component": "span", "display": "inline"},
    )


def notice(text: Any, *actions: Any, problem: bool = False) -> Component:
    """Return a message with any buttons beside it. A `problem` is shown as an alert."""
    content = [html.Div(text), dmc.Group(list(actions), gap="xs") if actions else None]
    kind = "notice problem" if problem else "notice"
    return html.Div(content, className=kind, role="alert" if problem else "status")


def secret(warning: str, value: str) -> Component:
    """Return a notice with a value that is shown only once, and a button to copy it."""
    copy = dmc.CopyButton("Copy", value=value, copiedChildren="Copied", size="xs")
    return notice([warning, html.Code(value, className="secret")], copy)


def empty_state(title: str, why: Any, *actions: Any, heading: int = 2) -> Component:
    """Return a card that says why there is nothing to show. `heading` is its title's level."""
    content = [dmc.Title(title, order=heading), dmc.Text(why, className="quiet", maw=560)]
    return html.Div([*content, dmc.Group(list(actions), justify="center")], className="card empty")


def pending(id_: str, height: int) -> Component:
    """Return a place for a callback to fill. It is `height` pixels high meanwhile."""
    return html.Div(dmc.Skeleton(h=height), id=id_, className="stack")


def link_button(label: Any, href: str, variant: str = "filled", size: str = "sm") -> Component:
    """Return a link that looks like a button: filled, light or default, and sm or xs."""
    return dcc.Link(label, href=href, className=f"link-button {variant} {size}")


def changing(change: Mapping[str, Any]) -> dict[str, Any]:
    """Return the property by which a click makes a change of the page's link: see view.js."""
    return {"data-change": json.dumps(change)}


def changer(content: Any, change: Mapping[str, Any], look: str = "chip", **props: Any) -> Component:
    """Return a button that sets the fields in `change` of the link. `look` is its CSS class."""
    return html.Button(content, className=look, **changing(change), **props)


def chips(*children: Any) -> Component:
    """Return a row of small buttons, which wraps."""
    return html.Div(list(children), className="chips")


def tabs(bound: dict[str, Any], titles: Mapping[str, str]) -> Component:
    """Return tabs with these titles, bound to a field of the link by `View.control`.

    A tab must name a panel, but these are empty: a callback draws the open one below.
    """
    row = dmc.TabsList([dmc.TabsTab(title, value=tab) for tab, title in titles.items()])
    return dmc.Tabs([row, *(dmc.TabsPanel([], value=tab) for tab in titles)], **bound)


def plain_table(label: str, headings: list[str], rows: list[list[Any]]) -> Component:
    """Return an HTML table of a few rows, which screen readers call `label`.

    Figures that are sorted and exported go in a grid instead.
    """
    head = html.Thead(html.Tr([html.Th(each) for each in headings]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows])
    table = html.Table([head, body], className="plain-table")
    return html.Div(table, className="scrolls", tabIndex=0, role="region", **aria(label))
