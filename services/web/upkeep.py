"""What a web process does beside answering: it warms up, and forgets what others have deleted."""

import gc
import threading
import time
from contextlib import suppress

from sqlalchemy import select

from db.errors import StoreError
from db.models import EventRow
from services.runtime import warming
from services.runtime.memory import forget_everything
from services.runtime.settings import store

WATCH_SECONDS = 5


def start() -> None:
    threading.Thread(target=_keep_up, daemon=True).start()


def forget_deleted(since: int) -> int:
    """Empty the caches if the audit log shows a deletion after this entry. Gives its last entry."""
    last = select(EventRow.id).order_by(EventRow.id.desc()).limit(1)
    deletion = last.where(EventRow.id > since, EventRow.action.in_(("deleted", "pruned")))
    with store().reading() as session:
        seen = session.scalar(last) or 0
        if session.scalar(deletion):
            forget_everything()
    return seen


def warm_up() -> None:
    warming.rule_kernels()
    warming.follow_on_kernels()
    gc.freeze()  # What is loaded by now stays. Walking it made each full collection a pause.


def _keep_up() -> None:
    warm_up()
    seen = 0
    while True:
        with suppress(StoreError):
            if store().is_current():
                seen = forget_deleted(seen)
        time.sleep(WATCH_SECONDS)
