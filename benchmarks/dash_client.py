"""Plays the browser's part against the Dash app, so that callbacks can be walked and timed."""

import json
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

    def open(self, path: str, search: str = "") -> list[Any]:
        """Route to a page, and run the callbacks that draw it. Gives every response."""
        self.components = {}
        self._collect(json.loads(self.http.get("/_dash-layout").text))
        for location in ("address", "_pages_location"):
            self.components[location] |= {"pathname": path, "search": search}
        router = next(each for each in self.callbacks if "_pages_content" in each["output"])
        responses, waiting = [self.call(router)], list(self.callbacks)
        while ready := [c for c in waiting if not c["prevent_initial_call"] and self.is_present(c)]:
            waiting = [each for each in waiting if each not in ready]
            responses += map(self.call, ready)
        return responses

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
        outputs = [self._argument(each) for each in _outputs(callback)]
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
                self.components.get(id_, {}).update(props)
                self._collect(props)
        return response

    def _collect(self, tree: Any) -> None:
        if isinstance(tree, dict):
            if "namespace" in tree and "id" in tree["props"]:
                self.components[stringify_id(tree["props"]["id"])] = tree["props"]
            tree = [value for name, value in tree.items() if name not in ("figure", "rowData")]
        for branch in tree if isinstance(tree, list) else ():
            self._collect(branch)

    def _argument(self, dependency: Json) -> Json | list[Json]:
        found = self._matches(dependency)
        if '["ALL"]' in dependency["id"]:
            return found
        return found[0] if found else {"id": dependency["id"], "property": dependency["property"]}

    def _matches(self, dependency: Json) -> list[Json]:
        if _is_wild(dependency):
            pattern = json.loads(dependency["id"])
            found = [props for props in self.components.values() if _fits(props["id"], pattern)]
        else:
            found = [props] if (props := self.components.get(dependency["id"])) else []
        name = dependency["property"]
        return [{"id": each["id"], "property": name, "value": each.get(name)} for each in found]


def _outputs(callback: Json) -> list[Json]:
    if callback["no_output"]:
        return []
    outputs = split_callback_id(callback["output"])
    return outputs if isinstance(outputs, list) else [outputs]


def _is_wild(dependency: Json) -> bool:
    return '["' in dependency["id"]


def _fits(id_: str | Json, pattern: Json) -> bool:
    return (
        isinstance(id_, dict)
        and id_.keys() == pattern.keys()
        and all(isinstance(part, list) or id_[name] == part for name, part in pattern.items())
    )
