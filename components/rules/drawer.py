"""What the evidence of a rule and that of a follow-on rule share: a drawer of measures."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from analytics.associations.presets import PRESETS
from components.base import words
from components.base.blocks import aria, stat, term
from components.controls.grid import Column


def drawer(id_: str, is_open: bool, *content: Any) -> Component:
    """Return the drawer that holds a rule's evidence."""
    return dmc.Drawer(
        html.Div(list(content), className="stack evidence"),
        id=id_,
        title="Evidence",
        opened=is_open,
        position="right",
        size=700,
        keepMounted=True,
        closeButtonProps=aria("Close the evidence"),
        overlayProps={"backgroundOpacity": 0.25},
    )


def measures(columns: Mapping[str, Column], shown: Mapping[str, tuple[str, str]]) -> Component:
    """Return a card for each field in `shown`, which has its value and a line to go below."""
    cards = [
        stat(term(columns[field].title, columns[field].hint), *text)
        for field, text in shown.items()
    ]
    return html.Div(cards, className="measures")


def interval_text(interval: tuple[float, float]) -> str:
    """Return a 95% interval of fractions, in words."""
    return "95% interval: {} to {}".format(*map(words.percent, interval))


def q_value_text(q_value: float) -> tuple[str, str]:
    """Return a q-value as text, and whether it could be chance by the default limit."""
    is_chance = q_value > (PRESETS["default"].limits.max_q or 0)
    return (
        "< 0.001" if q_value < 0.001 else f"{q_value:.3f}",
        "Could be chance" if is_chance else "Unlikely to be chance",
    )
