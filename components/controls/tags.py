"""The box in which tags are typed."""

from collections.abc import Iterable
from typing import Any

import dash_mantine_components as dmc
from dash.development.base_component import Component

from components.base.blocks import aria

MOST_OFFERED = 20


def tags_input(id_: Any, tags: Iterable[str], in_use: Iterable[str], **props: Any) -> Component:
    """Return a box that holds `tags`, and offers those `in_use` on other houses."""
    return dmc.TagsInput(
        id=id_,
        value=list(tags),
        data=list(in_use),
        limit=MOST_OFFERED,
        placeholder="Type a tag, then Enter",
        **(props if "label" in props else props | aria("Tags")),
    )
