"""Reads one upload for many stored houses, each as its own earlier files were read."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

from ..errors import InputError
from ..model.channels import Channel
from ..model.spelling import listed
from ..progress import Progress, silent
from .base.api import Choices, Recording, Source
from .base.context import ImportContext
from .gridding.assembly import assemble
from .houses import FoundHouse, find_houses, first_houses

_FIRST_HOUSES = 20  # among which a stored one is sought, whose conventions the first parse follows


class Earlier(NamedTuple):
    """How a stored house's files are read, and the channels that it has."""

    choices: Choices
    channels: Sequence[Channel]


LookUp = Callable[[str], Earlier | None]
"""Given what the files call a house, returns its Earlier, or None if it is not stored."""


class _Parsing(NamedTuple):
    """The choices that decide which times and numbers the files' cells are."""

    timezone: str | None
    source_timezone: str | None
    day_first: bool | None
    decimal_comma: bool | None

    @classmethod
    def of(cls, choices: Choices) -> _Parsing:
        return cls(*(getattr(choices, name) for name in cls._fields))


_Parsed = tuple[ImportContext, dict[str, FoundHouse]]


class Fleet:
    """The houses of an upload that has been parsed. `open_fleet` makes one."""

    def __init__(
        self, parse: Callable[[_Parsing], _Parsed], look_up: Callable[[str], Earlier], like: Choices
    ) -> None:
        self._parse, self._look_up, self._first = parse, look_up, _Parsing.of(like)
        context, houses = parse(self._first)
        self._parsed: dict[_Parsing, _Parsed | str] = {self._first: (context, houses)}  # or why not
        are_tables = all(each.dataset.time_columns for each in houses.values())
        self._needs_zone = bool(context.wall_zones) or not are_tables
        self.houses = list(houses)  # what the files call them
        self.unread = _unread(context)  # such as "96 rows of a.csv", or empty

    def read(self, name: str) -> Recording:
        """Return the Recording of one of `houses`.

        Raises InputError if that house cannot be read, which has no effect on the others.
        """
        earlier = self._look_up(name)
        shared, houses = self._parsed_as(_Parsing.of(earlier.choices))
        house, context = houses[name], shared.for_house(*earlier)
        return assemble(house.grid(context), house.dataset, context)

    def _parsed_as(self, parsing: _Parsing) -> _Parsed:
        if not self._needs_zone:
            first = self._first
            parsing = parsing._replace(
                timezone=first.timezone, source_timezone=first.source_timezone
            )
        if parsing not in self._parsed:
            try:
                self._parsed[parsing] = self._parse(parsing)
            except InputError as refusal:
                self._parsed[parsing] = str(refusal)
        if isinstance(parsed := self._parsed[parsing], str):
            raise InputError(parsed)
        return parsed


@contextmanager
def open_fleet(
    sources: Sequence[Source],
    choices: Choices,
    look_up: LookUp,
    progress: Progress = silent,
) -> Iterator[Fleet]:
    """Parse an upload of many houses, and give the Fleet from which each can be read.

    The files are parsed once, and again only for houses that read times or numbers differently.

    Args:
        sources: The files, archives and folders that make up the upload.
        choices: How a house that is not stored is read.
        look_up: Finds a stored house. It is called as each house is read, and for a few more.
        progress: Called with a stage's name and the share of it that is done.

    Raises:
        InputError: The files cannot be read for any house.
    """
    new = Earlier(choices, ())

    def earlier(name: str) -> Earlier:
        return look_up(name) or new

    def channels_of(name: str) -> Sequence[Channel]:
        return earlier(name).channels

    sampled = first_houses(sources, ImportContext(choices, (), channels_of), _FIRST_HOUSES)
    first = next(filter(None, map(look_up, sampled)), new)
    with ExitStack() as stack:

        def parse(parsing: _Parsing) -> _Parsed:
            # A house that has no zone must not take that of the first one's analyst.
            own = replace(first.choices, **parsing._asdict(), own_timezone="UTC")
            context = ImportContext(own, first.channels, channels_of)
            found = find_houses(sources, context, stack, progress)
            _check_mostly_read(context)
            return context, {each.name: each for each in found}

        yield Fleet(parse, earlier, first.choices)


def _check_mostly_read(context: ImportContext) -> None:
    """Bad rows cost only their own houses, unless they are so many that the reading is wrong."""
    if 2 * sum(each.rows for each in context.skipped.values()) > sum(context.rows.values()):
        for file in context.rows:
            context.check_skipped(file)


def _unread(context: ImportContext) -> str:
    rows = Counter[str]()
    for each in context.skipped.values():
        rows[each.file] += each.rows
    parts = [*context.left_out, *(f"{n:,} row{'s' * (n > 1)} of {f}" for f, n in rows.items())]
    return listed(parts) if parts else ""
