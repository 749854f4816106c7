"""Ties a page's controls, its query class and the address bar together.

One store holds the page's state. Controls and `change` write to it, callbacks that draw take it as
their input, and the address bar follows it.
"""

from collections.abc import Collection, Mapping
from secrets import token_hex
from typing import Any, Generic, TypeVar, get_args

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

Query = TypeVar("Query", bound=ViewQuery)
Stored = dict[str, Any]


class View(Generic[Query]):
    """A page's state. Callbacks take it as `input` or `state`, and read it with `query_of`."""

    def __init__(self, name: str, query: type[Query], for_guests: bool = False) -> None:
        self.name = name
        self.query = query
        self.for_guests = for_guests
        self._store, self.changes = f"{name}-view", f"{name}-change"
        self.input, self.state = Input(self._store, "data"), State(self._store, "data")
        self._gates = f"{name}-gates"
        self._parts: dict[str, list[str]] = {}
        values = {"view": name, "field": ALL, "text": ALL}
        switches = {"view": name, "switch": ALL}
        callback(
            Output(self._store, "data"),
            Output(self.changes, "data"),
            Output(values, "value"),
            Output(switches, "checked"),
            Input(self.changes, "data"),
            Input(values, "value"),
            Input(switches, "checked"),
            self.state,
            prevent_initial_call=True,
        )(guests.for_guests(self._follow) if for_guests else self._follow)
        clientside_callback(
            ClientsideFunction("navigation", "showView"),
            Output(self._gates, "data"),
            self.input,
            State(self._gates, "data"),
        )

    def stores(self, path: str, query: Query, **context: str) -> list[Component]:
        """Return what a layout must include. `context` is handed back to callbacks, unchecked."""
        stored = self._with_query({"path": path, **context}, query)
        parts = [
            dcc.Store(id_, data=stored | {"fields": each}) for id_, each in self._parts.items()
        ]
        wiring = {"changes": self.changes, "parts": self._parts, "values": stored["values"]}
        gates = dcc.Store(self._gates, data=wiring)
        return [dcc.Store(self._store, data=stored), dcc.Store(self.changes), gates, *parts]

    def part(self, name: str, fields: Collection[str]) -> Input:
        """Return an `input` that is silent until one of these fields changes. Others go stale."""
        id_ = f"{self._store}-{name}"
        self._parts[id_] = sorted(fields)
        return Input(id_, "data")

    def query_of(self, stored: Stored) -> Query:
        """Return the query that a callback was given, less what a guest may not change."""
        query, shared = self.query.parse(stored["values"]), self.query.granted()
        return shared.narrowed(query.all_values()) if shared else query

    def run_of(self, stored: Stored) -> Run | None:
        """Return the run that the page shows, if it is about one."""
        return None

    def control(self, field: str, query: Query, text: bool = False) -> dict[str, Any]:
        """Return the id and value that bind a control to a field.

        `text` is for a control that holds strings only.
        """
        id_ = self.control_id(field, text)
        return {"id": id_, "value": _shown(id_, query)}

    def control_id(self, field: str, text: bool = False) -> dict[str, Any]:
        """Return the id of the control that is bound to a field."""
        return {"view": self.name, "field": field, "text": text}

    def switch(self, field: str, query: Query) -> dict[str, Any]:
        """Return the id and state that bind a switch or checkbox to a field."""
        return {"id": {"view": self.name, "switch": field}, "checked": getattr(query, field)}

    def change(self, **values: Any) -> None:
        """From within a callback, set fields to JSON values. Controls and charts follow."""
        set_props(self.changes, {"data": values})

    def _follow(self, change: Stored | None, _: Any, __: Any, stored: Stored) -> tuple[Any, ...]:
        old = new = self.query_of(stored)
        controls, switches = ctx.inputs_list[1:]
        # Read every control, not just the one that fired: Dash drops an overtaken request.
        edits = {
            _field(each["id"]): each.get("value")
            for each in [*controls, *switches]
            if not _agrees(each, old)
        }
        asked, shared = edits | (change or {}), self.query.granted()
        try:
            wanted = shared.narrowed(old.all_values() | asked) if shared else old.changed(**asked)
            if "peak_days" in asked and (run := self.run_of(stored)):
                wanted.check_house(run.house)
            new = wanted
        except BadSetting as error:
            notify(str(error), problem=True)
        for each in controls if change else ():
            # A number box that is given a value and then its old one again, within its debounce,
            # keeps the first and reports it as typed. A new key remounts it, with no such memory.
            if _is_number(each["id"], new) and not _agrees(each, new):
                set_props(each["id"], {"key": token_hex(4)})
        return (
            no_update if new == old else self._with_query(stored, new),
            None if change else no_update,
            *(
                [no_update if _agrees(each, new) else _shown(each["id"], new) for each in group]
                for group in (controls, switches)
            ),
        )

    def _with_query(self, stored: Stored, query: Query) -> Stored:
        return stored | {
            "values": query.told().values(),
            "address": stored["path"] + query_string(query.chosen()),
            "link": stored["path"] + query.told().pinned(stored.get("run")),
        }


def _field(control: Mapping[str, Any]) -> str:
    return control.get("field") or control["switch"]


def _is_number(control: Mapping[str, Any], query: ViewQuery) -> bool:
    kind = type(query).model_fields[_field(control)].annotation
    return not control.get("text") and _holds_numbers(kind)


def _holds_numbers(kind: object) -> bool:
    return kind in (int, float) or any(map(_holds_numbers, get_args(kind)))


def _shown(control: Mapping[str, Any], query: ViewQuery) -> Any:
    field = _field(control)
    value = query.model_dump(mode="json", include={field})[field]
    if value is None:  # A number box that is given None keeps its text.
        return "" if _is_number(control, query) else None
    return as_text(value) if control.get("text") else value


def _agrees(control: Mapping[str, Any], query: ViewQuery) -> bool:
    held, shown = control.get("value"), _shown(control["id"], query)
    return held == shown or (held in (None, "") and shown in (None, ""))
