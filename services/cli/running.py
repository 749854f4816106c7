"""The commands that run until stopped, and the one that prepares the store for them."""

import logging
import os
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError

from analytics.errors import InputError
from services.settings import store


def serve(options: Namespace) -> None:
    from app import server
    from services import local

    with open_store():
        local.serve(server, options.port, options.sample)


def work(options: Namespace) -> None:
    from services.jobs import worker

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s %(message)s")
    logging.getLogger("services").setLevel(logging.WARNING if options.attached else logging.INFO)
    stop = threading.Event()
    if options.attached:
        threading.Thread(target=_stop_when_input_closes, args=(stop,), daemon=True).start()
    with open_store():
        worker.work(stop)


def _stop_when_input_closes(stop: threading.Event) -> None:
    os.read(0, 1)
    stop.set()


def migrate(_: Namespace) -> None:
    with open_store():
        print("The store is up to date.")


@contextmanager
def open_store() -> Iterator[None]:
    try:
        store().migrate()
        yield
    except OperationalError as error:
        raise InputError(f"The database cannot be used: {error.orig}") from None
