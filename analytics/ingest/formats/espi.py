"""Parses a Green Button file, which is an Atom feed of ESPI resources (NAESB REQ.21).

No tree is built: the file is streamed, and each reading is kept as three numbers.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import nan
from xml.parsers import expat

from ...errors import InputError
from ..base import limits
from ..files.listing import File, check_size

_RESOURCES = {"UsagePoint", "MeterReading", "ReadingType", "IntervalBlock", "LocalTimeParameters"}
_READING = ("start", "duration", "value")
_FIELDS = {
    "id", "title", "kind", "commodity", "uom", "powerOfTenMultiplier", "flowDirection",
    "intervalLength", "tzOffset", "dstOffset", "dstStartRule",
}  # fmt: skip
_BLOCK_BYTES = 250_000
_MAX_DEPTH = 50  # The schema needs seven levels.
_MAX_TEXT = 500  # characters of an element that are kept


@dataclass
class Entry:
    """One resource of the feed, with the links that tie it to the others."""

    resource: str = ""  # such as "UsagePoint"
    links: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by relation
    fields: dict[str, str] = field(default_factory=dict)
    # For each reading: its start and duration in seconds, its value and its line. NaN is missing.
    readings: array[float] = field(default_factory=lambda: array("d"))

    @property
    def address(self) -> str:
        """The link by which other entries refer to it, or "" if it has none."""
        return next(iter(self.links["self"]), "")

    def number(self, name: str, default: int = 0) -> int:
        """Return a field that is a whole number, or `default` if it is missing or no number."""
        try:
            return int(self.fields.get(name, ""))
        except ValueError:
            return default


def entries(file: File) -> Iterator[tuple[list[Entry], int]]:
    """Yield the entries that end in each block of a file, and the bytes of that block.

    Raises InputError if it is not well-formed XML, or declares a document type.
    """
    feed, total = _Feed(file.name), 0
    with file.open() as stream:
        while True:
            block = stream.read(_BLOCK_BYTES)
            total += len(block)
            check_size(total, limits.UNPACKED_BYTES, f"Unpacked, {file.name} is")
            yield feed.parse(block, total), len(block)
            if not block:
                return


class _Feed:
    """Expat's handlers. Prefixes of names are ignored, as utilities bind them in every way."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.entry, self.done = Entry(), list[Entry]()
        self.reading: dict[str, str] | None = None
        self.text, self.depth, self.has_begun = "", 0, False
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = self._refuse_doctype

    def parse(self, block: bytes, total: int) -> list[Entry]:
        """Parse the block that ends at byte `total`. An empty one ends the file."""
        try:
            self.parser.Parse(block if self.has_begun else block.lstrip(), not block)
        except (expat.ExpatError, LookupError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(f"{self.name} is damaged or cut short: not XML ({error}).") from None
        # Expat starts an unfinished tag again with each block, which would take quadratic time.
        if block and total - self.parser.CurrentByteIndex > limits.LINE_BYTES + _BLOCK_BYTES:
            raise InputError(f"{self.name} has a tag of over {limits.LINE_BYTES:,} characters.")
        done, self.done, self.has_begun = self.done, [], True
        return done

    def _refuse_doctype(self, *_: object) -> None:
        # Entities can only be declared there, so none can be expanded or fetched.
        raise InputError(
            f"{self.name} has a DOCTYPE, which Green Button files do not, and which is refused "
            "because it can pull in other files."
        )

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        self.text = ""
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise InputError(f"{self.name} is nested too deeply to be a Green Button file.")
        if name == "IntervalReading":
            self.reading = {}
        elif name == "entry":
            self.entry = Entry()
        elif name == "link":
            self.entry.links[attributes.get("rel", "")].append(
                attributes.get("href", "").rstrip("/")
            )
        elif name in _RESOURCES and not self.entry.resource:
            self.entry.resource = name

    def _characters(self, text: str) -> None:
        if len(self.text) < _MAX_TEXT:
            self.text += text[:_MAX_TEXT]

    def _end(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        self.depth -= 1
        if self.reading is None:
            if name in _FIELDS:
                self.entry.fields.setdefault(name, self.text.strip())
            elif name == "entry" and self.entry.resource:
                self.done.append(self.entry)
                self.entry = Entry()
        elif name in _READING:
            self.reading[name] = self.text
        elif name == "IntervalReading":
            numbers = [_number(self.reading.get(each, "")) for each in _READING]
            self.entry.readings.extend([*numbers, self.parser.CurrentLineNumber])
            self.reading = None


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return nan
