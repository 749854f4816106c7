"""What the pages about a group share: a link that pins its houses, and the notice of a pin."""

from typing import Any

from dash.development.base_component import Component

from components.base import words
from components.base.blocks import changer, notice
from pages.framework.sharing import CopyLink
from pages.framework.view import Stored, View
from services.houses import groups
from services.houses.groups import Census


def group_link(view: View[Any]) -> CopyLink:
    """Return the button that copies the link of a view of a GroupQuery."""

    def path_of(stored: Stored) -> str:
        query = view.query_of(stored).pinned_to_group()
        groups.keep(query.group)
        return f"{stored['path']}{query.pinned(None)}"

    return CopyLink(view, path_of)


def pinned_notice(found: Census) -> Component:
    """Return the notice that a group is pinned, with the button that lets go of the pin."""
    said = f"{words.counted(found.size, 'house')}, with data and events as they were when pinned."
    latest = changer("Use the latest", {"group": None})
    return notice(" ".join([said, *found.notes]), latest, problem=bool(found.deleted))
