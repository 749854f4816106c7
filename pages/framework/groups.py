"""Copying the link of a page about a group, which pins its houses and their runs."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from dash import Input, State, callback

from pages.framework.sharing import CopyLink
from pages.framework.view import Stored, View
from services.houses import groups


class GroupLink(CopyLink):
    """The button, for a view of a GroupQuery. `refreshes` tell when its houses have changed."""

    def __init__(self, view: View[Any], *refreshes: Input) -> None:
        def path_of(stored: Stored) -> str:
            query = view.query_of(stored).pinned_to_group(groups.BUTTON_LIFE)
            return stored["path"] + query.pinned(None)

        super().__init__(view, path_of, refreshes)
        clicked = Input(self.id, "n_clicks"), State(self.id, "value")
        callback(*clicked, prevent_initial_call=True)(_keep)


def _keep(_: int, link: str) -> None:
    """The button has the link at hand, as a browser copies only in the moment of a click."""
    for group_id in parse_qs(urlsplit(link).query).get("group", []):
        groups.keep(group_id)
