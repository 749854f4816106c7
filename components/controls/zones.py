"""The control that picks a time zone."""

from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from analytics.model import clock


def zone_labels() -> dict[str, str]:
    """Return the label of every IANA time zone, by its name."""
    return {name: name for name in clock.zone_names().values()}


def zone_select(id_: Any, label: str, zone: str, description: str | None = None) -> Component:
    """Return a searchable select of time zones, with `zone` chosen."""
    return dmc.Select(
        id=id_,
        label=label,
        description=description,
        data=list(zone_labels()),
        value=zone,
        searchable=True,
        limit=60,
        w=240,
    )
