"""Matches stored houses with those of an upload, by what the files call them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from ..ingest.tables.paths import HOUSE_IN_PATH

_HOUSE_WORD = re.compile(r"^(house(hold)?|home|building)")
_AS_FLOAT = re.compile(r"(?<=\d)\.0$")  # as pandas writes a column of ids that has a blank


def is_same_id(one: str, other: str) -> bool:
    """Return whether two source ids name one house, as House_02, house2_march and 2 do."""
    return _plain(one) == _plain(other)


def own_house(names: Sequence[str], source_id: str | None, house_name: str) -> str | None:
    """Return the one of an upload's houses that has a stored house's source id, or else its name.

    Returns None unless exactly one does.
    """
    for own in filter(None, (source_id, house_name)):
        exact = [name for name in names if name == own]
        if len(found := exact or [name for name in names if is_same_id(name, own)]) == 1:
            return found[0]
    return None


class Directory:
    """Stored houses, each given as its id, its source id if it has one, and its name."""

    def __init__(self, houses: Iterable[Sequence[Any]]) -> None:
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._named: dict[str, list[str]] = defaultdict(list)
        for id_, source_id, name in houses:
            if source_id:
                self._exact[source_id].append(id_)
                self._alike[_plain(source_id)].append(id_)
            else:
                self._named[name.casefold()].append(id_)

    def find(self, name: str) -> list[str]:
        """Return the ids of the houses with this source id, or else with none and this name."""
        found = self._exact.get(name) or self._alike.get(_plain(name))
        return found or self._named.get(name.casefold(), [])


def _plain(name: str) -> tuple[str, ...]:
    name = _AS_FLOAT.sub("", name)
    in_path = HOUSE_IN_PATH.findall(name)
    text = _HOUSE_WORD.sub("", (in_path[-1] if in_path else name).casefold())
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", text)) or (name,)
