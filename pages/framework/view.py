"""Ties a page's controls, its query class and the address bar together.

One store holds the page's state, and callbacks that draw take it as their input. assets/view.js
numbers each change, and sends all that are unanswered with each request. So none is lost when Dash
drops a request that a later one has overtaken.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from dash import (
    ALL,
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    no_update,
    set_props,
)
from dash.development.base_component import Component

from components.base.messages import notify
from pages.framework import guests
from pages.framework import peak_days as peak_days  # for its callback
from services.runs import Run
from services.views.query import BadSetting, ViewQuery, as_text, query_string

Stored = dict[str, Any]
Change = dict[str, Any]
"""Its `number`, and the `values` to set. They were `typed`, or are `whole`, as after Back."""
Move = Callable[[Stored, Any], dict[str, Any]]
Handler = Callable[..., dict[str, Any]]

_PLACES = ("tab", "rule", "follow", "members", "event")  # Back undoes a change of these.


class View[Query: ViewQuery]:
    """A page's state. Callbacks take it as `input` or `state`, and read it with `query_of`."""

    def __init__(self, name: str, query: type[Query], for_guests: bool = False) -> None:
        self.name = name
        self.query = query
        self.for_guests = for_guests
        self._store, self._inbox, self._asked, self.answer, self._gates = (
            f"{name}-{each}" for each in ("view", "change", "asked", "answered", "gates")
        )
        self.input, self.state = Input(self._store, "data"), State(self._store, "data")
        self._parts: dict[str, list[str]] = {}
        self._moves: dict[str, Move] = {}
        callback(
            Output(self._store, "data"),
            Output(self.answer, "data"),
            Input(self._asked, "data"),
            self.state,
            prevent_initial_call=True,
        )(guests.for_guests(self._follow) if for_guests else self._follow)
        # These two write nothing, but Dash makes no first call of a callback with no Output.
        clientside_callback(
            ClientsideFunction("view", "show"),
            Output(self._gates, "data"),
            Input(self.answer, "data"),
            self.state,
            State(self._gates, "data"),
        )
        clientside_callback(
            ClientsideFunction("view", "readControls"),
            Output(self._gates, "clear_data"),
            Input({"view": name, "field": ALL, "text": ALL}, "value"),
            Input({"view": name, "switch": ALL}, "checked"),
            *(
                Input({"view": name, "move": ALL, "about": ALL, "holds": each}, each)
                for each in ("value", "checked")
            ),
        )
        clientside_callback(
            ClientsideFunction("view", "change"),
            Input(self._inbox, "data"),
            prevent_initial_call=True,
        )

    def stores(self, path: str, query: Query, **context: str) -> list[Component]:
        """Return what a layout must include. `context` is handed back to callbacks, unchecked."""
        stored = self._with_query({"path": path, "done": 0, **context}, query)
        parts = [
            dcc.Store(id_, data=stored | {"fields": each}) for id_, each in self._parts.items()
        ]
        wiring = {"name": self.name, "parts": self._parts, "values": stored["values"]}
        return [
            dcc.Store(self._store, data=stored),
            dcc.Store(self._inbox),
            dcc.Store(self._asked, data=[]),
            dcc.Store(self.answer, data=_answer(query, 0, {})),
            dcc.Store(self._gates, data=wiring),
            *parts,
        ]

    def part(self, name: str, fields: Collection[str]) -> Input:
        """Return an `input` that is silent until one of these fields changes. Others go stale."""
        id_ = f"{self._store}-{name}"
        self._parts[id_] = sorted(fields)
        return Input(id_, "data")

    def query_of(self, stored: Stored) -> Query:
        """Return the query that a callback was given, less what a guest may not change.

        Given `state`, that includes the changes that are still on their way.
        """
        return self._after(stored, stored.get("asked", ()))[0]

    def run_of(self, stored: Stored) -> Run | None:
        """Return the run that the page shows, if it is about one."""
        return None

    def control(self, field: str, query: Query, text: bool = False) -> dict[str, Any]:
        """Return the id and value that bind a control to a field.

        `text` is for a control that holds strings only.
        """
        value = query.model_dump(mode="json", include={field})[field]
        shown = as_text(value) if text and value is not None else value
        return {"id": self.control_id(field, text), "value": shown}

    def control_id(self, field: str, text: bool = False) -> dict[str, Any]:
        """Return the id of the control that is bound to a field."""
        return {"view": self.name, "field": field, "text": text}

    def switch(self, field: str, query: Query) -> dict[str, Any]:
        """Return the id and state that bind a switch or checkbox to a field."""
        return {"id": {"view": self.name, "switch": field}, "checked": getattr(query, field)}

    def change(self, **values: Any) -> None:
        """From within a callback, set fields to JSON values. Controls and charts follow.

        The callback must have no Output: links and exports wait only for those, and for moves.
        """
        assert not ctx.outputs_list
        set_props(self._inbox, {"data": values})

    def move(self, function: Move) -> Move:
        """Register a change that depends on the state, such as a step to the next day.

        The change {its name: argument} then sets what `function(stored, argument)` returns. It
        starts from where the changes before it lead, so two quick clicks are two steps.
        """
        self._moves[function.__name__] = function
        return function

    def move_on(self, first: Input, *others: Input | State) -> Callable[[Handler], Handler]:
        """Register a move that these inputs set off, as `function(stored, *their values)`.

        A callback that called `change` would be dropped when the next click overtook it.
        """

        def register(function: Handler) -> Handler:
            self._moves[str(first)] = lambda stored, given: function(stored, *given)
            in_browser = ClientsideFunction("view", "move")
            clientside_callback(in_browser, first, *others, prevent_initial_call=True)
            return function

        return register

    def mover(self, move: Move, about: str, **held: Any) -> dict[str, Any]:
        """Return the id, and the `value` or `checked`, of a control that a callback draws.

        An edit makes the registered `move`, with [`about`, what the control then holds].
        """
        [holds] = held
        id_ = {"view": self.name, "move": move.__name__, "about": about, "holds": holds}
        return {"id": id_, **held}

    def _follow(self, asked: list[Change], stored: Stored) -> tuple[Any, Stored]:
        new, refusals = self._after(stored, asked)
        refused = {}
        for change, reason in refusals:
            if not change.get("typed"):
                notify(reason, problem=True)
            else:
                refused[change["number"]] = reason
        done = max((each["number"] for each in asked), default=0)
        is_same = new == self._parsed(stored["values"])
        after = {name: each for name, each in stored.items() if name != "asked"} | {"done": done}
        return no_update if is_same else self._with_query(after, new), _answer(new, done, refused)

    def _after(
        self, stored: Stored, asked: Iterable[Change]
    ) -> tuple[Query, list[tuple[Change, str]]]:
        """The query after the changes that it does not have yet, and those refused, with why."""
        query, refusals = self._parsed(stored["values"]), []
        for change in asked:
            try:
                if change["number"] > stored["done"]:
                    query = self._changed(stored, query, change)
            except BadSetting as error:
                refusals.append((change, str(error)))
        return query, refusals

    def _changed(self, stored: Stored, query: Query, change: Change) -> Query:
        values, shared = change["values"], self.query.granted()
        if change.get("whole"):
            return self._parsed(values)
        for name in values.keys() & self._moves:
            now = stored | {"values": query.values(), "asked": ()}
            values = self._moves[name](now, values[name])
        new = shared.narrowed(query.all_values() | values) if shared else query.changed(**values)
        if "peak_days" in values and (run := self.run_of(stored)):
            new.check_house(run.house)
        return new

    def _parsed(self, values: dict[str, Any]) -> Query:
        query, shared = self.query.parse(values), self.query.granted()
        return shared.narrowed(query.all_values()) if shared else query

    def _with_query(self, stored: Stored, query: Query) -> Stored:
        return stored | {
            "values": query.told().values(),
            "address": stored["path"] + query_string(query.chosen()),
        }


def _answer(query: ViewQuery, done: int, refused: dict[int, str]) -> Stored:
    """What the controls should show once the changes up to number `done` are made."""
    shown = query.told().model_dump(mode="json")
    place = [shown.get(each) for each in _PLACES]
    return {"done": done, "shown": shown, "place": place, "refused": refused}
