"""A plan's strategy, as controls and in words."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from analytics.flexibility.plan import Strategy
from components.base.blocks import term
from components.base.units import duration
from components.controls.day_controls import options

CYCLINGS = 30, 50, 75, 100
RELEASES = 0, 30, 60, 120, 180, 240, "quiet"

_CYCLING = (
    "At 50%, heating and cooling run for at most half of each half hour. That saves nothing where "
    "they ran less."
)
_RELEASE = (
    "When the peak ends, a thermostat snaps back at full power. A staggered release is the mean of "
    "homes that are let go one after another."
)


def strategy_controls(control: Callable[..., dict[str, Any]], chosen: Strategy) -> list[Component]:
    """Return selects for `cycling` and `release`. `control` binds one to a field of the link."""
    cyclings = {str(each): _cycling(each) for each in sorted({*CYCLINGS, chosen.cycling})}
    releases = {str(each): _release(each) for each in (*RELEASES, chosen.release)}
    return [
        dmc.Select(
            **control("cycling", text=True),
            label=term("Heating and cooling", _CYCLING),
            data=options(cyclings),
            w=160,
        ),
        dmc.Select(
            **control("release", text=True),
            label=term("Release", _RELEASE),
            data=options(releases),
            w=215,
        ),
    ]


def strategy_text(strategy: Strategy) -> str:
    """Return words such as "50% cycling of heating and cooling, with the release at once"."""
    cycling, release = _cycling(strategy.cycling), _release(strategy.release)
    return f"{cycling} of heating and cooling, with the release {release}".lower()


def _cycling(percent: int) -> str:
    return "Full pause" if percent == 100 else f"{percent}% cycling"


def _release(release: int | str) -> str:
    if isinstance(release, str):
        return "In the quiet hours"
    return f"Staggered over {duration(release)}" if release else "At once"
