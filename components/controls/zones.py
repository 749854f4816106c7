"""The control that picks a time zone."""

from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from analytics.model import clock


def zone_select(id_: Any, label: str, zone: str, description: str | None = None) -> Component:
    return dmc.Select(
        id=id_,
        label=label,
        description=description,
        data=list(clock.zone_names().values()),
        value=zone,
        searchable=True,
        limit=60,
        w=240,
    )
