"""One module a format. Each has `find(files, notes)`, which gives no layouts for others' files."""

from collections.abc import Sequence

from ..files import File
from ..notes import Notes
from ..stream import Layout
from . import eco, table, ukdale

FORMATS = (eco, ukdale, table)  # Tables come last, and say what is wrong if nothing fits.


def find_layouts(files: Sequence[File], notes: Notes) -> list[Layout]:
    return next(found for each in FORMATS if (found := each.find(files, notes)))
