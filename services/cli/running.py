"""The commands that run until stopped, and those that look after the store."""

import os
import signal
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from analytics.errors import InputError
from db.errors import StoreError
from db.models import new_id
from services.runtime import logs
from services.runtime.settings import settings, store
from services.runtime.signals import on_stop
lazy from services.cli import local
lazy from services.houses import pruning
lazy from services.worker import children


def serve(options: Namespace) -> None:
    logs.configure(is_private=True)
    with open_store():
        local.serve(options.port, options.sample)


def work(options: Namespace) -> None:
    logs.configure(is_private=bool(options.attached))
    with open_store():
        children.prepare()
        from services.worker import process  # while the children's imports load too

        if options.attached:
            threading.Thread(
                target=_stop_when_input_closes, args=[process.stop], daemon=True
            ).start()
        # It is set from another thread, as the interrupted one may hold its lock.
        with on_stop(lambda *_: threading.Thread(target=process.stop.set).start()):
            process.work(options.attached or new_id())


def _stop_when_input_closes(stop: threading.Event) -> None:
    os.read(0, 1)
    stop.set()


def migrate(_: Namespace) -> None:
    with open_store():
        store().migrate()  # Even on a current schema, a newer DBOS may have changes of its own.
        print("The store is up to date.")


def backup(options: Namespace) -> None:
    with open_store():
        if not store().is_sqlite:
            raise InputError('Back up Postgres with: pg_dump -Fc -N dbos -f FILE "$DATABASE_URL"')
        options.file.touch(mode=0o600, exist_ok=False)
        try:
            store().copy_to(options.file)
        except BaseException:
            options.file.unlink()  # Half a backup must not pass for one.
            raise
    print(f"The store is copied to {options.file}.")


def prune(options: Namespace) -> None:
    with open_store():
        pruned = pruning.prune(timedelta(days=options.older_than), options.dry_run)
    for house in pruned:
        print(f"{house.name}: run {', '.join(map(str, house.numbers))}")
    runs, size = sum(len(each.numbers) for each in pruned), sum(each.size for each in pruned)
    verb = "Would remove" if options.dry_run else "Removed"
    print(f"{verb} {runs:,} {'run' if runs == 1 else 'runs'} and {size / 10**6:,.1f} MB.")


@contextmanager
def open_store() -> Iterator[None]:
    """Any request to stop is taken as Ctrl+C, so that a command tidies up after itself."""
    settings()  # A malformed one is refused now, and not when it is first needed.
    try:
        with on_stop(signal.default_int_handler):
            if not store().is_current():
                store().migrate()
            yield
    except StoreError as error:
        raise InputError(f"{error} ({error.detail})" if error.detail else str(error)) from None
