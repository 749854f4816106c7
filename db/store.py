"""Connections and transactions, alike on SQLite and Postgres."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, create_engine, event, func, inspect, select, text
from sqlalchemy.orm import Session

MIGRATIONS = Path(__file__).parent / "migrations"
BUSY_SECONDS = 120


class Store:
    def __init__(self, url: str, admit: Callable[[bool], None]) -> None:
        """`admit` is told whether a transaction writes, before each one. It may raise."""
        self._admit = admit
        self.is_sqlite = url.startswith("sqlite")
        options = {"timeout": BUSY_SECONDS} if self.is_sqlite else {"connect_timeout": 10}
        # Parameters are household data, which must not reach the logs inside an error.
        self.engine = create_engine(
            url, connect_args=options, pool_pre_ping=not self.is_sqlite, hide_parameters=True
        )
        self._writer = self.engine.execution_options(writes=True)
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        self._admit(False)
        with Session(self.engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction. Keep it short: on SQLite it holds up every other writer."""
        self._admit(True)
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def take_turn(self, session: Session, name: str) -> None:
        """Wait for other transactions that took this name's turn. SQLite's writers always do."""
        if not self.is_sqlite:
            session.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"coload {name}"))))

    def is_current(self) -> bool:
        """Whether the schema is at the last migration. Files are named after their revision."""
        head = max(MIGRATIONS.glob("versions/[0-9]*.py")).name.split("_")[0]
        with self.engine.connect() as connection:
            return (
                inspect(connection).has_table("alembic_version")
                and connection.scalar(text("SELECT version_num FROM alembic_version")) == head
            )

    def migrate(self) -> None:
        if self.is_current():
            return
        from alembic import command, config  # slow to import, and seldom needed

        settings = config.Config()
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.writing() as session:
            self.take_turn(session, "schema")  # Two processes may start at once.
            settings.attributes["connection"] = session.connection()
            command.upgrade(settings, "head")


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
