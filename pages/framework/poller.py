"""Keeps a part of a page up to date while background jobs run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dash import Input, Output, State, callback, dcc, html, no_update, set_props
from dash.development.base_component import Component


@dataclass(frozen=True)
class Poll:
    """The result of one check. What it leaves out stays as it is."""

    is_active: bool  # whether to check again
    content: Any = no_update  # what the poller shows
    state: Any = no_update  # JSON that the next check is given
    outputs: tuple[Any, ...] = ()  # values for the check's own Outputs


class Poller:
    """Runs a check every `every_ms` milliseconds, and shows its result in the element `name`.

    Other callbacks can take `changed` as an Input, which fires when the state changes.
    """

    def __init__(self, name: str, every_ms: int = 500) -> None:
        self._name, self._every_ms = name, every_ms
        self._timer, self._store = f"{name}-timer", f"{name}-state"
        self.changed = Input(self._store, "data")

    def layout(self, is_active: bool, content: Any = None, state: Any = None) -> list[Component]:
        """Return the poller's components, with its first content and state."""
        return [
            html.Div(content, id=self._name, className="stack"),
            dcc.Store(self._store, data=state),
            dcc.Interval(self._timer, self._every_ms, disabled=not is_active),
        ]

    def check(
        self, *dependencies: Output | Input | State, on_load: bool = False
    ) -> Callable[[Callable[..., Poll]], None]:
        """Return a decorator that makes a function the poller's check.

        The function takes the state, and then the values of the Inputs and States among
        `dependencies`. With `on_load`, it also runs as soon as the page is drawn.
        """

        def register(function: Callable[..., Poll]) -> None:
            @callback(
                Output(self._timer, "disabled"),
                Output(self._name, "children"),
                Output(self._store, "data"),
                *dependencies,
                Input(self._timer, "n_intervals"),
                State(self._store, "data"),
                prevent_initial_call=not on_load,
            )
            def run_check(*arguments: Any) -> tuple[Any, ...]:
                *values, _ticks, state = arguments
                poll = function(state, *values)
                new_state = no_update if poll.state == state else poll.state
                return not poll.is_active, poll.content, new_state, *poll.outputs

        return register

    def start(self, state: Any = None) -> None:
        """Check now and keep checking, with a new state if one is given. Call it in a callback."""
        if state is not None:
            set_props(self._store, {"data": state})
        set_props(self._timer, {"n_intervals": -1, "disabled": False})
