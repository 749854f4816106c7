"""Connections and transactions, alike on SQLite and Postgres."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event, exc, inspect, make_url, text
from sqlalchemy.orm import Session
lazy from alembic import command, config  # slow to import, and seldom needed

from db import queue, views
from db.errors import Full, StoreError, Unavailable
from db.models import CounterRow

MIGRATIONS = Path(__file__).parent / "migrations"
BUSY_SECONDS = 120

# Without these, a connection that was cut off without a word would hang for hours.
_POSTGRES = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
# A process that freezes in mid-transaction must not keep its locks.
_BEGIN = text("SELECT set_config('idle_in_transaction_session_timeout', '30s', true)")
_LOCK = text("SELECT pg_advisory_xact_lock(hashtextextended(:name, 0))")
# SQLite reports a quota, or a limit on file size, as a failed write.
_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "53100")


Transaction = Session
"""What `Store.reading` and `Store.writing` give, and every query in this package takes."""


class Store:
    """One database, and the transactions on it."""

    def __init__(self, url: str, admit: Callable[[bool], None]) -> None:
        """`admit` is told whether a transaction writes, before each one. It may raise."""
        self._admit = admit
        self.is_sqlite = url.startswith("sqlite")
        options = {"timeout": BUSY_SECONDS} if self.is_sqlite else _POSTGRES
        # Parameters are household data, which must not reach the logs inside an error.
        self.engine = create_engine(
            url, connect_args=options, pool_pre_ping=not self.is_sqlite, hide_parameters=True
        )
        self._writer = self.engine.execution_options(writes=True)
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """A transaction that only reads, and waits for no writer."""
        self._admit(False)
        with _plain_errors(), Session(self.engine) as session:
            yield session

    @contextmanager
    def writing(self, *locks: str | None) -> Iterator[Transaction]:
        """A transaction that writes. Keep it short, as SQLite has one writer at a time.

        Transactions that name the same lock, such as a house's id, take turns on Postgres too, so
        what one has checked stays true until it commits. Locks are taken in one order, and before
        any row lock, so they cannot deadlock each other.
        """
        self._admit(True)
        session = Session(self._writer, expire_on_commit=False)
        with _plain_errors(), session, session.begin():
            if not self.is_sqlite:
                session.execute(_BEGIN)
                for lock in sorted(filter(None, locks)):
                    session.execute(_LOCK, {"name": lock})
            yield session
        queue.send_cancellations(session)

    def revision(self) -> str | None:
        """The schema's last migration, if it has had any. One that this code lacks is refused."""
        with _plain_errors(), self.engine.connect() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return None
            found = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if found not in _revisions():
            raise StoreError("The database was migrated by a newer Coload. Upgrade this one.")
        return found

    def is_current(self) -> bool:
        """Whether it has this version's schema, and a job queue."""
        if self.revision() != max(_revisions()):
            return False
        with _plain_errors(), Session(self.engine) as session:
            return queue.is_ready(session)

    def migrate(self) -> None:
        """Bring the schema and the job queue's own tables up to date."""
        self.revision()  # refuses a newer store
        settings = config.Config()
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.writing("migrations") as session, views.renewed(session.connection()):
            settings.attributes["connection"] = session.connection()
            command.upgrade(settings, "head")
        with _plain_errors():
            queue.migrate(self.engine)
        with self.writing("migrations") as session:
            session.merge(CounterRow(name="queue version", value=queue.version(session)))

    def copy_to(self, path: Path) -> None:
        """A consistent copy of a SQLite store, also while others write to it."""
        with _plain_errors(), closing(self.engine.raw_connection()) as connection:
            try:
                connection.cursor().execute("VACUUM INTO ?", [str(path)])
            except sqlite3.OperationalError as error:
                raise StoreError(f"The copy could not be written: {error}.") from None


def sqlite_url(path: Path) -> str:
    """The address of a SQLite file, with characters such as ? and % escaped."""
    return URL.create("sqlite", database=str(path)).render_as_string()


def is_url(url: str) -> bool:
    """Whether SQLAlchemy can parse this address of a database."""
    with suppress(ValueError, exc.ArgumentError):
        return bool(make_url(url))
    return False


def _revisions() -> list[str]:
    """Files are named after their revision."""
    return [path.name.split("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py")]


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError) as error:
        cause = getattr(error, "orig", error)
        code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
        if code in _NO_ROOM:
            full = "The database has run out of space. Try again once some has been freed."
            raise Full(full, str(cause)) from None
        if code in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise StoreError("The database is damaged. Restore a backup.", str(cause)) from None
        is_lost = getattr(error, "connection_invalidated", False)
        if is_lost or isinstance(error, exc.OperationalError | exc.TimeoutError):
            away = "The database cannot be reached. Try again in a moment."
            raise Unavailable(away, str(cause)) from None
        raise


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # Transactions begin in _begin_sqlite.
    if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
        connection.execute("PRAGMA auto_vacuum = FULL")  # takes effect only on an empty file
        connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute(f"PRAGMA journal_size_limit = {2**25}")


def _begin_sqlite(connection: Connection) -> None:
    # A transaction that reads first and then writes fails at once when busy, instead of waiting.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
