"""Asks whether API tokens should outlast a change of password."""

import dash_mantine_components as dmc
from dash import State, set_props
from dash.development.base_component import Component

from components.base import words
from pages.framework.confirmation import Confirmation
from services.access.users import HasTokens


class PasswordChange(Confirmation):
    """The question, with a box to keep the tokens. Its action takes that as the State `keep`."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "Change the password")
        self._keep = f"{name}-keep"
        self.keep = State(self._keep, "checked")

    def layout(self, *options: Component) -> Component:
        keep = dmc.Checkbox(
            id=self._keep,
            label="Keep the API tokens working",
            description="Only if nobody else can have known the old password.",
            checked=False,
        )
        return super().layout(keep, *options)

    def ask_about(self, held: HasTokens) -> None:
        """Open the dialog from a callback, naming the tokens that would end."""
        labels = words.listed([f"“{label}”" for label in held.labels])
        losses = (
            f"Unless you tick the box, this ends {words.counted(len(held.labels), 'API token')}: "
            f"{labels}. A program that uses one is then refused until it is given a new one."
        )
        self.ask(f"Change the password of {held.user}?", losses, held.user)
        set_props(self._keep, {"checked": False})
