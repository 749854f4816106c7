"""One module a format. Each has `find(files, notes)`, which gives no layouts for others' files."""

from collections.abc import Sequence

from analytics.ingest.files import File
from analytics.ingest.formats import eco, table, ukdale
from analytics.ingest.notes import Notes
from analytics.ingest.stream import Layout

FORMATS = (eco, ukdale, table)  # Tables come last, and say what is wrong if nothing fits.


def find_layouts(files: Sequence[File], notes: Notes) -> list[Layout]:
    return next(found for each in FORMATS if (found := each.find(files, notes)))
