"""The limits of one import. docs/formats.md states the same figures."""

from ...errors import InputError

GB = 10**9

UPLOAD_BYTES = 50 * GB
UNPACKED_BYTES = 100 * GB
PACKING_RATIO = 300  # Readings pack far less tightly, as their times all differ.
PACKED_TIGHTLY_BYTES = GB // 4  # unpacked; a smaller file may pack to any degree
WORKBOOK_BYTES = 1 * GB  # unpacked; a sheet is read whole
WORKBOOK_CELLS = 50_000_000  # in one sheet, from its first cell to its last
LINE_BYTES = 1_000_000
FILES = 50_000
NESTING = 3  # archives inside archives
CHANNELS = 500  # in one house
HOUSES = 100_000
WATTS = 250_000  # a reading beyond this is a fault, not a load
STEP_SECONDS = 3_600  # Coarser rows cannot show what runs in each hour.
LONGEST_RISE_SECONDS = 3 * 3_600  # Beyond this, nobody can say when a counter's energy was used.
SKIPPED_SHARE = 0.1  # A file is refused if more than this share and SKIPPED_ROWS are skipped.
SKIPPED_ROWS = 5


def check_houses(count: int) -> None:
    """Raise InputError if an upload has too many houses."""
    if count > HOUSES:
        raise InputError(
            f"The upload has more than {HOUSES:,} houses, the limit. Split it into several."
        )


def check_channels(count: int) -> None:
    """Raise InputError if a house has too many channels."""
    if count > CHANNELS:
        raise InputError(f"The upload has more than {CHANNELS:,} channels in a house, the limit.")
