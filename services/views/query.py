"""The base of every view's query string."""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, Self, TypeVar
from urllib.parse import urlencode

import pandas as pd
from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from analytics.errors import InputError

T = TypeVar("T")

Key = Annotated[str, StringConstraints(pattern=r"^[a-z0-9_]{1,80}$")]
"""An appliance's key or a row's id."""

Many = Annotated[
    tuple[T, ...],
    BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value),
]
"""A list, written in a link as a,b,c."""

Sort = Annotated[str, StringConstraints(pattern=r"^-?[a-z0-9_]{1,40}$")]
"""A table's column, with a minus sign for largest first."""

_TRACKERS = ("utm_", "fbclid", "gclid")  # Mail and chat programs add these to links.


class BadLink(InputError):
    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(message)
        self.parameter = parameter


class Parameters(BaseModel):
    """Named values from outside, refused in plain words when they do not fit."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """From a link's text or from controls' values. An empty value means the default."""
        given = {
            name: value
            for name, value in values.items()
            if value not in (None, "") and not name.startswith(_TRACKERS)
        }
        try:
            return cls.model_validate(given)
        except ValidationError as errors:
            error = errors.errors()[0]
            reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            if not error["loc"]:
                raise BadLink("", reason) from None
            name = str(error["loc"][0])
            if error["type"] == "extra_forbidden":
                reason = "there is no such setting"
            shown = f"{name}={given.get(name)}"[:80]
            raise BadLink(name, f"“{shown}” cannot be used: {reason}.") from None


class ViewQuery(Parameters):
    """A field is a parameter of the link. Those at their default are left out of it."""

    run: Key | None = None  # None follows the house's latest run

    def changed(self, **values: Any) -> Self:
        return self.parse(self.values() | values)

    def within(self, shared: Self) -> Self:
        """As much of this query as a guest may have, who was given the shared one."""
        return shared

    def values(self) -> dict[str, Any]:
        """The fields that differ from their default, as JSON values."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def search(self) -> str:
        """The query string, with its question mark unless it is empty."""
        pairs = {name: as_text(value) for name, value in self.values().items()}
        return f"?{urlencode(pairs, safe=',:')}" if pairs else ""


def check_keys(parameter: str, keys: Iterable[str], known: Collection[str]) -> None:
    if unknown := [key for key in keys if key not in known]:
        raise BadLink(parameter, f"This run has no appliance “{unknown[0]}”.")


class SortedQuery(ViewQuery):
    """For a page whose only control is the order of its table."""

    sort: Sort | None = None


def in_order(rows: pd.DataFrame, sort: str | None) -> pd.DataFrame:
    """A table by a Sort. One that names a column of another view leaves it as it is."""
    column = (sort or "").lstrip("-")
    return (
        rows.sort_values(column, ascending=sort == column, kind="stable")
        if column in rows
        else rows
    )


def as_text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def house_path(house_id: str, page: str, query: ViewQuery | None = None) -> str:
    return f"/houses/{house_id}/{page}{query.search() if query else ''}"
