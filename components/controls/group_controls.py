"""The controls that choose a group of houses."""

from collections.abc import Callable, Mapping
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from components.base.blocks import clearable
from components.controls.day_controls import options

_SIMULATED = {"no": "Leave out", "only": "Only these", "too": "Mix in"}


def group_controls(
    control: Callable[[str], dict[str, Any]], tags: Mapping[str, int]
) -> list[Component]:
    """Return the controls for tag, name and simulated houses. `tags` has each one's houses."""
    tag = control("tag")
    labels = {name: f"{name} ({houses:,})" for name, houses in tags.items()}
    if tag["value"]:  # A link may name one that is gone, or spell it otherwise.
        labels.setdefault(tag["value"], tag["value"])
    return [
        dmc.Select(
            **tag,
            label="Tag",
            placeholder="Any" if tags else "No tags yet",
            data=options(labels),
            searchable=True,
            limit=100,
            **clearable("Clear the tag"),
            w=170,
        ),
        dmc.TextInput(
            **control("name"), label="Name contains", placeholder="Any", debounce=500, w=170
        ),
        dmc.Select(
            **control("simulated"),
            label="Simulated houses",
            placeholder="If none is real",
            data=options(_SIMULATED),
            **clearable("Clear the simulated houses"),
            w=170,
        ),
    ]
