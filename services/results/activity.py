"""A run's activity, which follow-on rules, routines and flexibility share.

Finding it reads every minute. So a large house's summary job stores what it found, in place of what
was stored before. Any run of that house uses the months that it shares, and reads only the rest.
"""

import hashlib
from threading import Lock

import numpy as np

import db.results
from analytics.associations.activations import Activity
from analytics.model import clock
from analytics.model.house import House
from analytics.model.packing import pack, unpack
from db.months import StoredBlocks
from db.store import Transaction
from services.runs import Run
from services.runtime.cache import remembered
from services.runtime.settings import store

LEAST_MINUTES = 10_000_000  # of all loads together. Fewer are read in about 30 ms.
_STORED_AS = "activity", "1"  # Raise the version when on or unknown minutes are found otherwise.

_finding = Lock()  # A page's callbacks start together. One finds it, and the rest wait for it.


def activity_of(run: Run) -> Activity:
    """When each of a run's appliances was on, and when unknown."""
    with _finding:
        return _activity(run.house_id, run.house)


def packed_to_keep(house: House, activity: Activity) -> bytes | None:
    """A stored house's activity as `keep` takes it, or None if it is quick to find again."""
    return pack(digests=np.array(_digests(house)), **activity.arrays()) if is_large(house) else None


def keep(session: Transaction, house_id: str, packed: bytes) -> None:
    """Store a house's activity, in place of any before. The caller holds the house's lock."""
    db.results.replace_of_house(session, house_id, *_STORED_AS, packed)


@remembered(most=8)
def _activity(house_id: str, house: House) -> Activity:
    if not is_large(house):
        return Activity.of(house)
    with store().reading() as session:
        packed = db.results.of_house(session, house_id, *_STORED_AS)
    if packed is None:
        return Activity.of(house)
    arrays, months = unpack(packed), clock.months_in(house.start, house.end)
    shared = len({*arrays["digests"].tolist()} & {*_digests(house)})
    if not shared:
        return Activity.of(house)
    since = min(clock.month_start(months.start + shared), house.end)
    return Activity.from_arrays(arrays).continued(house, since)


def is_large(house: House) -> bool:
    """Whether a house takes long enough to read that what was found in it is worth storing."""
    return len(house.loads) * (house.end - house.start) >= LEAST_MINUTES


def _digests(house: House) -> list[str]:
    """For each month, a digest of all that the activity depends on up to that month's end."""
    assert isinstance(house.blocks, StoredBlocks)
    settings = [
        (each.key, each.kind, each.threshold_w, each.channel.gaps, each.channel.is_unplugged)
        for each in house.meters
    ]
    spans = [(*span, "outage") for span in house.outages]
    for each in house.meters:
        channel = each.channel
        spans.append((channel.start, channel.end, f"{each.key} record"))
        spans += [(*span, f"{each.key} missed") for span in channel.missed]
        spans += [(*span, f"{each.key} flat") for span in each.failed_spans]
        spans += [
            (*own[:2], f"{each.key} coarse") for own in channel.stretches if own.step > house.step
        ]
    running, found = hashlib.sha256(repr((house.step, settings)).encode()), []
    for month in clock.months_in(house.start, house.end):
        start, end = clock.month_start(month), clock.month_start(month + 1)
        # A blob never changes. A month that has become a patch has no id, and is read afresh.
        blobs = [house.blocks.manifest.get((each.key, month), "") for each in house.meters]
        if None in blobs:
            break
        within = [
            (max(a, start), min(b, end), what) for a, b, what in spans if a < end and b > start
        ]
        running.update(repr((month, blobs, within)).encode())
        found.append(running.hexdigest())
    return found
