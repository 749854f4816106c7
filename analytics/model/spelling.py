"""When two names are the same one, and how to tell apart those that are not."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from unicodedata import normalize


@lru_cache(maxsize=4096)
def _loosely(name: str) -> tuple[str, ...]:
    """Return a name without its case and separators, which differ between exports of a meter."""
    return tuple(re.findall(r"[^\s_.,:/()-]+", normalize("NFKC", name).casefold()))


def matched[T](names: Collection[str], known: Mapping[str, T]) -> dict[str, T]:
    """Return the value in `known` of each name that has one.

    An exact spelling comes first. Otherwise case and separators are ignored, but no value is given
    to a second name that way.
    """
    found = {name: known[name] for name in names if name in known}
    for name in (each for each in names if each not in found):
        alike = (value for key, value in known.items() if _loosely(key) == _loosely(name))
        if free := [each for each in alike if each not in found.values()]:
            found[name] = free[0]
    return found


def chosen[T](choices: Mapping[str, T], *known_as: str) -> T | None:
    """Return the choice made under the first of a channel's names that has one, in any case."""
    if not choices:
        return None
    loose = {key.strip().casefold(): value for key, value in choices.items()}
    found = (choices.get(name, loose.get(name.casefold())) for name in known_as)
    return next((each for each in found if each is not None), None)


def is_among(names: Iterable[str], *known_as: str) -> bool:
    """Return whether any of the names that something is known as is in `names`, in any case."""
    return bool(chosen(dict.fromkeys(names, True), *known_as))


class Spellings:
    """Maps names that differ only in case, spacing or a last full stop to the first one seen."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._distinct: set[str] = set()

    def keep_apart(self, names: Iterable[str]) -> None:
        """Note names that have readings side by side, as TV and tv may, so they stay distinct."""
        tidy = set(map(_tidy, names))
        counts = Counter(map(_folded, tidy))
        self._distinct |= {name for name in tidy if counts[_folded(name)] > 1}

    def of(self, name: str) -> str:
        """Return the spelling to use for a name."""
        name = _tidy(name)
        return name if name in self._distinct else self._first.setdefault(_folded(name), name)


def _tidy(name: str) -> str:
    return " ".join(name.replace("\0", " ").split())


def _folded(name: str) -> str:
    return normalize("NFKC", name).casefold().rstrip(".")


def numbered(names: Sequence[str]) -> list[str]:
    """Return the names, with those that repeat told apart as name_1, name_2."""
    counts, result = Counter(names), []
    for name in names:
        if counts[name] > 1:
            free = (f"{name}_{n}" for n in range(1, 2 * len(names)))
            name = next(each for each in free if each not in counts)
            counts[name] = 1
        result.append(name)
    return result


def listed(names: Sequence[str], most: int = 6) -> str:
    """Return up to `most` names with commas between, and then how many more there are."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
