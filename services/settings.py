"""Every setting, read from the environment, and the store that they point to."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from db.store import Store
from services.access.actor import admit


@dataclass(frozen=True)
class Setting:
    name: str
    default: str
    meaning: str

    def __call__(self) -> str:
        return os.environ.get(self.name) or self.default


HOME = Setting("COLOAD_HOME", "", "The folder of the SQLite store. By default, your data folder.")
DATABASE_URL = Setting("DATABASE_URL", "", "A Postgres database to use instead of SQLite.")
MAX_UPLOAD_GB = Setting("COLOAD_MAX_UPLOAD_GB", "16", "The largest file that can be uploaded.")
UPLOAD_HOURS = Setting("COLOAD_UPLOAD_HOURS", "72", "How long an abandoned upload is kept.")
WORKER_TIMEOUT = Setting(
    "COLOAD_WORKER_TIMEOUT", "20", "Seconds of silence before a worker's jobs pass to another."
)
SESSION_HOURS = Setting("COLOAD_SESSION_HOURS", "12", "How long a sign-in lasts.")
PROXIES = Setting(
    "COLOAD_PROXIES", "0", "How many proxies stand in front, whose X-Forwarded headers are trusted."
)


def home() -> Path:
    folder = Path(HOME()).expanduser() if HOME() else user_data_path("coload")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It shows when people are at home.
    return folder.resolve()


def database_url(sqlite_file: str = "coload.sqlite") -> str:
    if not DATABASE_URL():
        return f"sqlite:///{_private_file(sqlite_file)}"
    scheme, _, rest = DATABASE_URL().partition("://")
    return f"postgresql+psycopg://{rest}" if scheme.startswith("postgres") else DATABASE_URL()


def queue_url() -> str:
    """Where DBOS keeps its queues: a schema of the same Postgres, or a SQLite file of its own."""
    return database_url("queue.sqlite")


@cache
def store() -> Store:
    return Store(database_url(), admit)


def _private_file(name: str) -> Path:
    path = home() / name
    if not path.exists():  # Closing a file that SQLite has open would drop its locks.
        path.touch(mode=0o600)
    return path
