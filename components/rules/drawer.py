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
    """`shown` has each field's value, and a line to go below it."""
    cards = [
        stat(term(columns[field].title, columns[field].hint), *text)
        for field, text in shown.items()
    ]
    return html.Div(cards, className="measures")


def interval_told(interval: tuple[float, float]) -> str:
    return "95% interval: {} to {}".format(*map(words.percent, interval))


def chance_told(q_value: float) -> tuple[str, str]:
    is_chance = q_value > (PRESETS["default"].limits.max_q or 0)
    return (
        "< 0.001" if q_value < 0.001 else f"{q_value:.3f}",
        "Could be chance" if is_chance else "Unlikely to be chance",
    )
