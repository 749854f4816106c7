"""Plays the browser's part against the Dash app, so that callbacks can be walked and timed."""

import json
from collections.abc import Iterator
from typing import Any

from dash._utils import split_callback_id, stringify_id

Json = dict[str, Any]
CALLBACKS = "/_dash-update-component"


class DashClient:
    """`http` is a Flask test client, or anything with the same `get` and `post`."""

    def __init__(self, http: Any, guest: str | None = None) -> None:
        self.http, self.guest = http, guest
        http.get("/login")  # Dash finishes registering its callbacks on the first request.
        listed = json.loads(http.get("/_dash-dependencies").text)
        self.callbacks = [each for each in listed if not each["clientside_function"]]
        self.components: dict[str, Json] = {}
        self._changed: set[str] = set()  # as id.property
        self._added: set[str] = set()

    def open(self, path: str, search: str = "") -> list[Any]:
        """Route to a page, and run the callbacks that draw it. Gives every response."""
        self.components = {}
        self._collect(json.loads(self.http.get("/_dash-layout").text))
        for location in ("address", "_pages_location"):
            self.components[location] |= {"pathname": path, "search": search}
        router = next(each for each in self.callbacks if "_pages_content" in each["output"])
        return [self.call(router), *self._settle()]

    def change(self, id_: str, **props: Any) -> list[Any]:
        """Set properties as a gesture would, and run every callback that follows from that."""
        self._update(id_, props)
        return self._settle()

    def _settle(self) -> list[Any]:
        """As in Dash, a callback waits for those that write its inputs."""
        responses: list[Any] = []
        due = self._due(None)
        while due:
            writers = {name: at for at in due for name in self._names(_outputs(self.callbacks[at]))}
            waits = {
                at: any(writers.get(name, at) != at for name in self._inputs(at)) for at in due
            }
            cause = due.pop(at := min(due, key=waits.__getitem__))
            if self.is_present(self.callbacks[at]):
                responses.append(self.call(self.callbacks[at], cause))
                due |= self._due(at)
        return responses

    def _due(self, just_run: int | None) -> dict[int, str | None]:
        """The callbacks that the last changes set off, each with the property that did."""
        self._pass_on()
        changed, added, self._changed, self._added = self._changed, self._added, set(), set()
        due = {}
        for at, callback in enumerate(self.callbacks):
            if at == just_run or not (inputs := self._inputs(at)):
                continue
            names = inputs | self._names(_outputs(callback)) if added else ()
            is_new = any(name.rpartition(".")[0] in added for name in names)
            if changed & inputs or (is_new and not callback["prevent_initial_call"]):
                due[at] = min(changed & inputs, default=None)
        return due

    def _inputs(self, at: int) -> set[str]:
        return self._names(self.callbacks[at]["inputs"])

    def _pass_on(self) -> None:
        """What assets/view.js does: number a view's changes, and hand it to its parts."""
        for name in [each for each in self._changed if each.endswith("-change.data")]:
            view = name.removesuffix("-change.data")
            number = self.components[f"{view}-answered"]["data"]["done"] + 1
            change = {"number": number, "values": self.components[f"{view}-change"]["data"]}
            self._update(f"{view}-asked", {"data": [change]})
        for name in [each for each in self._changed if each.endswith("-view.data")]:
            view = self.components[name.removesuffix(".data")]["data"]
            gates = self.components[name.replace("-view.data", "-gates")]["data"]
            for id_, fields in gates["parts"].items():
                if any(view["values"].get(each) != gates["values"].get(each) for each in fields):
                    self._update(id_, {"data": view | {"fields": fields}})
            gates["values"] = view["values"]

    def _names(self, dependencies: list[Json]) -> set[str]:
        found = (match for each in dependencies for match in self._matches(each))
        return {f"{stringify_id(each['id'])}.{each['property']}" for each in found}

    def _update(self, id_: str, props: Json) -> None:
        held = self.components.get(id_, {})
        for gone in _components({name: held.get(name) for name in props}):
            self.components.pop(stringify_id(gone["id"]), None)
        held.update(props)
        self._changed |= {f"{id_}.{name}" for name in props}
        self._collect(props)

    def is_present(self, callback: Json) -> bool:
        """Whether the browser could call this on the open page."""
        needed = [*callback["inputs"], *callback["state"], *_outputs(callback)]
        fixed = [each for each in needed if not (_is_wild(each) or each.get("allow_optional"))]
        return all(self._matches(each) for each in fixed) and any(
            self._matches(each) for each in callback["inputs"]
        )

    def request(self, callback: Json, changed: str | None = None) -> Json:
        """The body that the browser would send. By default, the first input has changed."""
        first = next((found for each in callback["inputs"] for found in self._matches(each)), None)
        if changed is None and first:
            changed = f"{stringify_id(first['id'])}.{first['property']}"
        outputs = [_without_values(self._argument(each)) for each in _outputs(callback)]
        return {
            "output": callback["output"],
            "outputs": outputs
            if callback["output"].startswith("..") or not outputs
            else outputs[0],
            "inputs": [self._argument(each) for each in callback["inputs"]],
            "state": [self._argument(each) for each in callback["state"]],
            "changedPropIds": [changed] if changed else [],
        }

    def send(self, body: Json) -> Any:
        return self.http.post(CALLBACKS, json=body | {"guest": self.guest})

    def call(self, callback: Json, changed: str | None = None) -> Any:
        """Send a callback, and apply its answer to the page."""
        response = self.send(self.request(callback, changed))
        if response.status_code == 200:
            answer = json.loads(response.text)
            for id_, props in (answer.get("response", {}) | answer.get("sideUpdate", {})).items():
                self._update(id_, props)
        return response

    def _collect(self, tree: Any) -> None:
        for props in _components(tree):
            self.components[id_ := stringify_id(props["id"])] = props
            self._added.add(id_)

    def _argument(self, dependency: Json) -> Json | list[Json]:
        found = self._matches(dependency)
        if '["ALL"]' in dependency["id"]:
            return found
        return found[0] if found else {"id": dependency["id"], "property": dependency["property"]}

    def _matches(self, dependency: Json) -> list[Json]:
        if _is_wild(dependency):
            pattern = json.loads(dependency["id"])
            with_parts = (props for id_, props in self.components.items() if id_[0] == "{")
            found = [props for props in with_parts if _fits(props["id"], pattern)]
        else:
            found = [props] if (props := self.components.get(dependency["id"])) else []
        name = dependency["property"]
        return [{"id": each["id"], "property": name, "value": each.get(name)} for each in found]


def is_fault(response: Any) -> bool:
    """A callback's fault comes as a red message, and a page's as an empty state."""
    signs = ('"color":"red"', "cannot be used", "cannot use its database", "Nothing is here")
    return response.status_code >= 400 or any(each in response.text for each in signs)


def _components(tree: Any) -> Iterator[Json]:
    """The properties of each component that has an id."""
    if isinstance(tree, dict):
        if "namespace" in tree and "id" in tree["props"]:
            yield tree["props"]
        tree = [value for name, value in tree.items() if name not in ("figure", "rowData")]
    for branch in tree if isinstance(tree, list) else ():
        yield from _components(branch)


def _outputs(callback: Json) -> list[Json]:
    if callback["no_output"]:
        return []
    outputs = split_callback_id(callback["output"])
    return outputs if isinstance(outputs, list) else [outputs]


def _is_wild(dependency: Json) -> bool:
    return '["' in dependency["id"]


def _fits(id_: Json, pattern: Json) -> bool:
    return id_.keys() == pattern.keys() and all(
        isinstance(part, list) or id_[name] == part for name, part in pattern.items()
    )


def _without_values(output: Any) -> Any:
    """The browser names a callback's outputs, and does not send what they hold."""
    if isinstance(output, list):
        return [_without_values(each) for each in output]
    return {name: each for name, each in output.items() if name != "value"}
