"""What a large house's summary job has tested and read, which spares a page's first open.

It serves only the run that was summarised, under the same events and release.
"""

import db.results
from analytics.associations.groundwork import NO_GROUNDWORK, Groundwork
from analytics.flexibility.load_history import LoadHistory
from analytics.model.packing import pack, unpack
from db.store import Transaction
from services.results.activity import is_large
from services.runs import Run
from services.runtime.cache import remembered
from services.runtime.release import release
from services.runtime.settings import store

_KIND = "groundwork"


def groundwork_of(run: Run) -> Groundwork:
    """What is stored for this run, which may be nothing."""
    return _stored(run.house_id, run.pin) if is_large(run.house) else NO_GROUNDWORK


def packed_to_keep(history: LoadHistory) -> bytes | None:
    """A history's groundwork as `keep` takes it, or None if it is quick to do again."""
    return pack(**history.groundwork().arrays) if is_large(history.house) else None


def keep(session: Transaction, run: Run, packed: bytes) -> None:
    """Store a run's groundwork, in place of its house's last. The caller holds the house's lock."""
    db.results.replace_of_house(session, run.house_id, _KIND, _key(run.pin), packed)


@remembered(most=4)
def _stored(house_id: str, pin: str) -> Groundwork:
    with store().reading() as session:
        packed = db.results.of_house(session, house_id, _KIND, _key(pin))
    return Groundwork(unpack(packed)) if packed else NO_GROUNDWORK


def _key(pin: str) -> str:
    return f"{release()} {pin}"
