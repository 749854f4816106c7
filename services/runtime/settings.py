"""Every setting, read from the environment, and the store that they point to."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from analytics.errors import InputError
from db.store import Store
from services.runtime.actor import admit

SETTINGS: list["Setting"] = []


@dataclass(frozen=True)
class Setting:
    name: str
    default: str
    meaning: str
    between: tuple[float, float] | None = None  # for a number; two ints ask for a whole one

    def __post_init__(self) -> None:
        SETTINGS.append(self)

    def __call__(self) -> str:
        value = os.environ.get(self.name, "").strip() or self.default
        if self.between is None:
            return value
        least, most = self.between
        with suppress(ValueError):
            if least <= type(least)(value) <= most:
                return value
        number = "a whole number" if isinstance(least, int) else "a number"
        raise InputError(
            f"{self.name} is '{value}', but must be {number} from {least:g} to {most:g}."
        )


HOME = Setting("COLOAD_HOME", "", "The folder of the SQLite store. By default, your data folder.")
DATABASE_URL = Setting("DATABASE_URL", "", "A Postgres database to use instead of SQLite.")
MAX_UPLOAD_GB = Setting(
    "COLOAD_MAX_UPLOAD_GB", "16", "The largest file that can be uploaded.", (0.0, 1000)
)
UPLOAD_HOURS = Setting(
    "COLOAD_UPLOAD_HOURS", "72", "How long an abandoned or failed upload is kept.", (1.0, 8760)
)
WORKER_TIMEOUT = Setting(
    "COLOAD_WORKER_TIMEOUT",
    "20",
    "Seconds of silence before a worker's jobs pass to another.",
    (1.0, 3600),
)
SESSION_HOURS = Setting("COLOAD_SESSION_HOURS", "12", "How long a sign-in lasts.", (0.1, 8760))
PROXIES = Setting(
    "COLOAD_PROXIES",
    "0",
    "How many proxies stand in front, whose X-Forwarded headers are trusted.",
    (0, 10),
)


def check_settings() -> None:
    """Refuse a malformed setting at the start, and not when it is first needed."""
    for setting in SETTINGS:
        setting()
    database_url()


def home() -> Path:
    folder = Path(HOME()).expanduser() if HOME() else user_data_path("coload")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # It shows when people are at home.
    return folder.resolve()


def database_url(sqlite_file: str = "coload.sqlite") -> str:
    if not DATABASE_URL():
        return f"sqlite:///{_private_file(sqlite_file)}"
    scheme, _, rest = DATABASE_URL().partition("://")
    url = f"postgresql+psycopg://{rest}"
    with suppress(ValueError, ArgumentError):
        if scheme.startswith("postgres") and rest and make_url(url):
            return url
    raise InputError(  # without the value, which holds a password
        "DATABASE_URL must be like postgres://USER:PASSWORD@HOST:5432/NAME. For SQLite, unset it."
    )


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
