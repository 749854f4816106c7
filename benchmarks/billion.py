"""The large house as a billion rows of UK-DALE text, to stored rules. It needs 14 GB of disk."""

import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from analytics.ingest import Choices, Source, survey
from benchmarks.commands import coload
from benchmarks.timing import Table, timed
from harness.large_house import DAYS, write_ukdale


def _imported(name: str, path: Path, rows: int) -> list[object]:
    look = timed(partial(survey, [Source(path, path.name)], Choices()))
    ended = coload("import", path, "--house", name)
    if f"Read {rows:,} rows; skipped 0;" not in ended.said or "Rules: " not in ended.said:
        raise RuntimeError(f"The import did not read {rows:,} rows and find rules:\n{ended.said}")
    return [name, rows, ended.seconds, ended.cpu, ended.peak_gb, look.seconds]


def tables(folder: Path, days: int = DAYS) -> Iterator[Table]:
    house, packed, found = folder / "house_1", folder / "house_1.zip", []
    for order in ("Shuffled", "Sorted"):
        rows = write_ukdale(house, days, shuffled=order == "Shuffled")
        found.append(_imported(order, house, rows))
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in list(house.iterdir()):
            archive.write(path, path.name)
            path.unlink()
    found.append(_imported("Zipped", packed, rows))
    yield Table(
        ["`coload import`", "Rows", "Seconds", "CPU seconds", "Peak GB", "Survey, s"], found
    )
