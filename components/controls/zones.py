"""The control that picks a time zone."""

from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from analytics.model import clock


def zone_names() -> list[str]:
    """Return the name of every IANA time zone."""
    return list(clock.zone_names().values())


def zone_select(id_: Any, label: str, zone: str, description: str | None = None) -> Component:
    """Return a searchable select of time zones, with `zone` chosen."""
    return dmc.Select(
        id=id_,
        label=label,
        description=description,
        data=zone_names(),
        value=zone,
        searchable=True,
        limit=60,
        w=240,
    )
