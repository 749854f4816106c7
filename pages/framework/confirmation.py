"""The dialog that asks before something is lost for good."""

from collections.abc import Callable

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html, set_props
from dash.development.base_component import Component

from components.base.blocks import aria

_ABOVE_OTHER_DIALOGS = 250  # Mantine's are at 200, and its messages at 400.


class Confirmation:
    """Asks before one kind of action. `verb` labels the button that goes ahead with it.

    Other callbacks can take `is_open` as an Input.
    """

    def __init__(self, name: str, verb: str) -> None:
        self._name, self._verb = name, verb
        self._text, self._subject = f"{name}-text", f"{name}-subject"
        self._yes, self._no = f"{name}-yes", f"{name}-no"
        self.is_open = Input(name, "opened")
        callback(Input(self._no, "n_clicks"), prevent_initial_call=True)(lambda _: self._close())

    def layout(self, *options: Component) -> Component:
        """Return the closed dialog, with any controls that qualify the action."""
        buttons = [
            dmc.Button("Cancel", id=self._no, variant="default"),
            dmc.Button(self._verb, id=self._yes, color="red.9"),
        ]
        parts = [dmc.Text(id=self._text), *options, dmc.Group(buttons, justify="end", gap="xs")]
        dialog = dmc.Modal(
            dmc.Stack(parts),
            id=self._name,
            className="confirmation",  # for assets/confirmation.js
            centered=True,
            zIndex=_ABOVE_OTHER_DIALOGS,
            closeButtonProps=aria("Close"),
            style={"overflowWrap": "anywhere"},
        )
        return html.Div([dialog, dcc.Store(self._subject, data="")], hidden=True)

    def ask(self, question: str, losses: str, subject: str = "") -> None:
        """Open the dialog from a callback. `subject` names what the action is to be done to."""
        set_props(self._name, {"title": question, "opened": True})
        set_props(self._text, {"children": losses})
        set_props(self._subject, {"data": subject})

    def action(self, *states: State) -> Callable[[Callable[..., None]], None]:
        """Return a decorator for the function that runs once the visitor agrees.

        The function takes the subject, and then the values of `states`.
        """

        def register(function: Callable[..., None]) -> None:
            @callback(
                Input(self._yes, "n_clicks"),
                State(self._subject, "data"),
                *states,
                running=[(Output(each, "disabled"), True, False) for each in (self._yes, self._no)],
                prevent_initial_call=True,
            )
            def go_ahead(clicks: int | None, subject: str | None, *values: object) -> None:
                if clicks and subject is not None:
                    self._close()
                    function(subject, *values)

        return register

    def _close(self) -> None:
        set_props(self._name, {"opened": False})
        set_props(self._subject, {"data": None})  # Its buttons still work while it fades.
