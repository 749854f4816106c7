"""The sample house, imported as an upload once per process."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from analytics.ingest import Choices, Source, read
from analytics.prepare.appending import new_house
from analytics.simulation import SAMPLE_TIMEZONE, write_sample


@cache
def sample_house():
    with TemporaryDirectory() as folder:
        path = Path(folder) / "sample.parquet"
        write_sample(path)
        [recording] = read([Source(path, path.name)], Choices(timezone=SAMPLE_TIMEZONE))
    return new_house(recording.channels, recording.blocks, recording.timezone)
