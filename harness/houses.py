"""Houses for tests: small ones made from arrays, and real ones read once per process."""

from datetime import datetime
from functools import cache

import numpy as np

from analytics.model.blocks import to_blocks
from analytics.model.channels import STRETCH_GAP_MINUTES, Channel, Kind, Stretch
from analytics.model.clock import to_date
from analytics.model.days import all_days, away_mask
from analytics.model.spans import Spans, true_spans
from analytics.prepare.appending import new_house
from harness.real_data import real_file


def minute(text):
    """The epoch minute of an ISO time such as 2024-01-01T00:00Z."""
    return int(datetime.fromisoformat(text).timestamp()) // 60


MONDAY = minute("2024-01-01T00:00Z")


def upload_of(series, start=MONDAY, facts=None):
    """Return the channels and blocks of {name: watts in each minute from `start`}.

    `facts` gives further Channel fields by name, or the `step` of all of a channel's stretches.
    """
    channels, blocks = [], {}
    for name, values in series.items():
        watts, fields = np.asarray(values, np.float32), dict((facts or {}).get(name, {}))
        step, kind = fields.pop("step", 1), Kind(fields.pop("kind", Kind.LOAD))
        known = Spans(*(start + edges for edges in true_spans(~np.isnan(watts))))
        if stretches := tuple(Stretch(*span, step) for span in known.joined(STRETCH_GAP_MINUTES)):
            first, last = stretches[0].start, stretches[-1].end
            channels.append(Channel(name, first, last, stretches, kind, **fields))
            blocks |= to_blocks(name, start, watts)
    return channels, blocks


def house_of(series, start=MONDAY, timezone="UTC", threshold_w=10, facts=None):
    """Return the house of {name: watts in each minute}, as `upload_of` reads them."""
    return new_house(*upload_of(series, start, facts), timezone, threshold_w)


@cache
def real_recording(name, timezone=None):
    """Return the one Recording in a real file, or skip the test if the file is absent."""
    from analytics.ingest import Choices, Source, read

    path = real_file(name)
    [recording] = read([Source(path, path.name)], Choices(timezone=timezone))
    return recording


def real_house(name, timezone=None, threshold_w=None, only=None):
    """Return the house in a real file, with all its channels or those named in `only`."""
    recording = real_recording(name, timezone)
    channels = [each for each in recording.channels if only is None or each.name in only]
    names = {each.name for each in channels}
    blocks = {at: packed for at, packed in recording.blocks.items() if at[0] in names}
    return new_house(channels, blocks, recording.timezone, threshold_w)


def away_days(house):
    """Return the dates on which the home seems to be away."""
    return tuple(map(to_date, all_days(house)[away_mask(house)]))
