"""Finds a stored house among those of an upload, by what its files call it."""

import re
from collections.abc import Sequence

from ..ingest.tables.paths import HOUSE_IN_PATH

_HOUSE_WORD = re.compile(r"^(house(hold)?|home|building)")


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


def _plain(name: str) -> list[str]:
    in_path = HOUSE_IN_PATH.findall(name)
    text = _HOUSE_WORD.sub("", (in_path[-1] if in_path else name).casefold())
    return [part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", text)] or [name]
