"""What a web process does beside answering: it warms up, and forgets what others have deleted."""

import gc
import threading
import time
from contextlib import suppress

import db.houses
from db.errors import StoreError
from services.runtime import warming
from services.runtime.cache import forget_everything
from services.runtime.settings import store

WATCH_SECONDS = 5


def start() -> None:
    """Begin both, in the background."""
    for chore in (_keep_up, warm_up):
        threading.Thread(target=chore, daemon=True).start()


def forget_deleted(seen: int | None) -> int:
    """Empty the caches if the store's count of removals is no longer `seen`. Returns that count."""
    with store().reading() as session:
        removals = db.houses.removals(session)
    if seen not in (None, removals):
        forget_everything()
    return removals


def warm_up() -> None:
    """Load the kernels that pages need, before the first request does."""
    warming.rule_kernels()
    warming.follow_on_kernels()
    warming.pair_kernels()
    warming.flexibility_kernels()
    gc.freeze()  # What is loaded by now stays. Walking it made each full collection a pause.


def _keep_up() -> None:
    seen = None
    while True:
        with suppress(StoreError):
            if store().is_current():
                seen = forget_deleted(seen)
        time.sleep(WATCH_SECONDS)
