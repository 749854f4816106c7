"""The signals that ask a process to stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def on_stop(handler: signal._HANDLER) -> Iterator[None]:
    """Within the block, call `handler` on any signal that asks the process to stop."""
    before = {each: signal.getsignal(each) for each in STOPS}
    for each in STOPS:
        if each.name != "SIGHUP" or before[each] is not signal.SIG_IGN:  # as nohup leaves it
            signal.signal(each, handler)
    try:
        yield
    finally:
        for each in STOPS:
            signal.signal(each, before[each])
