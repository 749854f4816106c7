"""The theme, the header and the side bar."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from components.base.blocks import aria, icon
from components.charts.figures import FONT
from components.controls.lists import SEARCHED_AT_SERVER

THEME = {
    "primaryColor": "indigo",
    "primaryShade": {"light": 7, "dark": 7},
    "fontFamily": FONT,
    "defaultRadius": "md",
    "cursorType": "pointer",
    "respectReducedMotion": True,
    "headings": {
        "fontFamily": FONT,
        "fontWeight": "650",
        "sizes": {
            "h1": {"fontSize": "24px"},
            "h2": {"fontSize": "16px"},
            "h3": {"fontSize": "14px"},
        },
    },
    "components": {
        "Checkbox": {"defaultProps": {"radius": "sm"}},
        "Text": {"defaultProps": {"size": "sm"}},
        "Combobox": {"defaultProps": {"keepMounted": False}},
        "Select": {"defaultProps": {"allowDeselect": False}},
        "Tooltip": {
            "defaultProps": {
                "multiline": True,
                "maw": 320,
                "withArrow": True,
                "events": {"hover": True, "focus": True, "touch": True},
            }
        },
    },
}


def shell(content: Component, *hidden: Component) -> Component:
    """Return the themed frame around `content`. `hidden` are stores that outlast a page."""
    frame = dmc.AppShell(
        [
            dmc.AppShellHeader(_header()),
            dmc.AppShellNavbar([], id="side-bar", p="sm"),
            dmc.AppShellMain(html.Div(content, id="content", tabIndex=-1)),
        ],
        id="shell",
        header={"height": 56},
        navbar={"width": 204, "breakpoint": "sm", "collapsed": {"mobile": True}},
    )
    messages = [dmc.NotificationContainer(id="notifications"), dcc.Store("destination")]
    return dmc.MantineProvider([frame, *messages, *hidden], theme=THEME, defaultColorScheme="auto")


def tab(title: str, icon_name: str, href: str, is_open: bool) -> Component:
    """Return a link of the side bar, which is marked if its page is open."""
    return dmc.NavLink(label=title, href=href, active=is_open, leftSection=icon(icon_name))


def side_bar(general: list[Component], house: str | None, of_house: list[Component]) -> list[Any]:
    """Return the general tabs and then, if a house is open, its name and its own tabs."""
    if not house:
        return general
    return [*general, dmc.Text(house, className="quiet side-bar-house", lineClamp=2), *of_house]


def _header() -> Component:
    logo = [html.Img(src="/assets/icons/logo.svg", alt="", height=26), html.Span("Coload")]
    return html.Div(
        [
            html.Button("Skip to the page", className="link-button filled skip"),
            dmc.Burger(id="burger", opened=False, size="sm", hiddenFrom="sm", **aria("Menu")),
            dcc.Link(logo, href="/", className="logo", title="Coload"),
            dmc.Select(
                id="house-switcher",
                placeholder="Open a house",
                **SEARCHED_AT_SERVER,
                nothingFoundMessage="No house found",
                className="house-switcher",
                classNames={"option": "house-switcher-option"},  # for assets/appliances.js
                **aria("House"),
            ),
            dcc.Store("house-search"),
            dmc.ColorSchemeToggle(
                lightIcon=icon("sun"),
                darkIcon=icon("moon"),
                variant="default",
                size="lg",
                ml="auto",
                **aria("Switch between light and dark"),
            ),
        ],
        className="header",
    )
