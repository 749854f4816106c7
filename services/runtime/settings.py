"""Every setting, read from the environment, and the store that they point to."""

from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from analytics.errors import InputError
from db.store import Store, is_url, sqlite_url
from services.runtime.actor import admit


class Settings(BaseSettings):
    """Each field is an environment variable. docs/deployment.md lists them in the same words."""

    model_config = SettingsConfigDict(
        env_prefix="COLOAD_", env_ignore_empty=True, frozen=True, str_strip_whitespace=True
    )

    database_url: str = Field(
        "", alias="DATABASE_URL", description="A Postgres database to use instead of SQLite."
    )
    home: str = Field(
        "", description="The folder of the SQLite store. By default, your data folder."
    )
    proxies: int = Field(
        0,
        ge=0,
        le=10,
        description="How many proxies stand in front, whose X-Forwarded headers are trusted.",
    )
    session_hours: float = Field(12, ge=0.1, le=8760, description="How long a sign-in lasts.")
    max_upload_gb: float = Field(
        16, ge=0, le=1000, description="The largest file that can be uploaded."
    )
    upload_hours: float = Field(
        72, ge=1, le=8760, description="How long an abandoned or failed upload is kept."
    )
    worker_timeout: float = Field(
        20, ge=1, le=3600, description="Seconds of silence before a worker's jobs pass to another."
    )
    cache: str = Field(
        "memory", description="Where computed views are kept: `memory`, a folder or a Redis URL."
    )
    cache_views: int = Field(
        128, ge=1, le=100_000, description="How many views are kept in memory or in a folder."
    )
    cache_seconds: int = Field(1800, ge=1, le=604_800, description="How long a view is kept.")

    @field_validator("database_url")
    @classmethod
    def _with_driver(cls, given: str) -> str:
        scheme, _, rest = given.partition("://")
        url = f"postgresql+psycopg://{rest}"
        if given and not (scheme.startswith("postgres") and rest and is_url(url)):
            raise ValueError(
                "must be like postgres://USER:PASSWORD@HOST:5432/NAME. For SQLite, unset it."
            )
        return given and url

    @field_validator("cache")
    @classmethod
    def _is_cache(cls, given: str) -> str:
        if given == "memory" or given.startswith(REDIS) or Path(given).is_absolute():
            return given
        raise ValueError("must be 'memory', a folder's full path, or like redis://HOST:6379/0.")

    @classmethod
    def variable(cls, field: str) -> str:
        """The environment variable that sets a field."""
        return cls.model_fields[field].alias or f"COLOAD_{field.upper()}"


REDIS = ("redis://", "rediss://")


def settings() -> Settings:
    """The environment's settings. A malformed one raises an InputError that names it."""
    try:
        return Settings()
    except ValidationError as errors:
        raise InputError(_complaint(errors.errors()[0])) from None


def _complaint(error: Any) -> str:
    field = error["loc"][0].lower()
    if error["type"] == "value_error":  # without the value, which may hold a password
        return f"{Settings.variable(field)} {error['ctx']['error']}"
    info = Settings.model_fields[field]
    least, most = info.metadata[0].ge, info.metadata[1].le
    number = "a whole number" if info.annotation is int else "a number"
    given = f"{Settings.variable(field)} is '{error['input']}'"
    return f"{given}, but must be {number} from {least:g} to {most:g}."


def home() -> Path:
    """The folder of the SQLite store. It is private, as the data shows when people are at home."""
    folder = Path(settings().home or user_data_path("coload")).expanduser()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def database_url() -> str:
    """The store's address, as SQLAlchemy takes it."""
    if url := settings().database_url:
        return url
    path = home() / "coload.sqlite"
    if not path.exists():  # Closing a file that SQLite has open would drop its locks.
        path.touch(mode=0o600)
    return sqlite_url(path)


@cache
def store() -> Store:
    """This process's store, which admits each transaction by who is asking."""
    return Store(database_url(), admit)
