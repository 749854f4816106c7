"""One module for each format of upload.

Each has `find(files, context)`, which returns the datasets that it recognises, or an empty list.
"""

from collections.abc import Sequence

from ..base.context import ImportContext
from ..base.series import Dataset
from ..files.listing import File
from . import eco, green_button, table, ukdale

FORMATS = (eco, ukdale, green_button, table)  # Tables come last, and say what is wrong.


def find_datasets(files: Sequence[File], context: ImportContext) -> list[Dataset]:
    """Return the datasets of the first format that recognises the files, or raise InputError."""
    return next(found for each in FORMATS if (found := each.find(files, context)))
