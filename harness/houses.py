"""Houses for tests: small ones made from arrays, and real ones read once per process."""

from datetime import datetime
from functools import cache

import numpy as np

from analytics.model.clock import to_date
from analytics.model.days import all_days, away_mask
from analytics.model.grid import Channel, to_blocks
from analytics.prepare.houses import new_house
from harness.real_data import real_file


def minute(text):
    """The epoch minute of an ISO time such as 2024-01-01T00:00Z."""
    return int(datetime.fromisoformat(text).timestamp()) // 60


MONDAY = minute("2024-01-01T00:00Z")


def upload_of(series, start=MONDAY, facts=None):
    """Channels and blocks for {name: watts per minute}. `facts` adds Channel fields by name."""
    channels, blocks = [], {}
    for name, values in series.items():
        watts = np.asarray(values, np.float32)
        known = np.flatnonzero(~np.isnan(watts))
        if len(known):
            span = start + int(known[0]), start + int(known[-1]) + 1
            channels.append(Channel(name, *span, **(facts or {}).get(name, {})))
            blocks |= to_blocks(name, start, watts)
    return channels, blocks


def house_of(series, start=MONDAY, timezone="UTC", threshold_w=10, facts=None):
    return new_house(*upload_of(series, start, facts), timezone, threshold_w)


@cache
def real_recording(name, timezone=None):
    from analytics.ingest import Choices, Source, read

    path = real_file(name)
    [recording] = read([Source(path, path.name)], Choices(timezone=timezone))
    return recording


def real_house(name, timezone=None, threshold_w=None, only=None):
    recording = real_recording(name, timezone)
    channels = [each for each in recording.channels if only is None or each.name in only]
    names = {each.name for each in channels}
    blocks = {at: packed for at, packed in recording.blocks.items() if at[0] in names}
    return new_house(channels, blocks, recording.timezone, threshold_w)


def away_days(house):
    return tuple(map(to_date, all_days(house)[away_mask(house)]))
