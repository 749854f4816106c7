"""Saved tariffs, which all houses share. None is ever changed, so links keep their numbers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

import db.sharing
from analytics.errors import InputError
from analytics.flexibility.tariffs import EXAMPLE_TARIFF, Tariff
from analytics.model.json_values import from_json, to_json
from db.models import TariffRow
from services.errors import Conflict
from services.runtime.names import numbered, tidy_name
from services.runtime.settings import store


class NameTaken(Conflict):
    """Saving would replace the listed tariff with this id and name."""

    def __init__(self, tariff_id: str, name: str) -> None:
        super().__init__(f"A tariff called '{name}' exists.")
        self.tariff_id, self.name = tariff_id, name


def tariff_by_id(tariff_id: str | None) -> Tariff | None:
    """Return a saved tariff, or None if there is none. With no id, return the example."""
    if tariff_id is None:
        return EXAMPLE_TARIFF
    with store().reading() as session:
        row = session.get(TariffRow, tariff_id)
        return from_json(Tariff, row.tariff) if row else None


def tariff_names(including: str | None = None) -> dict[str, str]:
    """Return the offered tariffs' names by id, and that of `including` even if it is unlisted."""
    with store().reading() as session:
        rows = db.sharing.listed_tariffs(session, including)
    return {
        row.id: row.name if row.is_listed else f"{row.name} (old prices)"
        for row in sorted(rows, key=lambda row: row.name.casefold())
    }


def offered_name(tariff: Tariff) -> str:
    """Return the name that the editor starts with. For the example, it is one that is free."""
    if tariff != EXAMPLE_TARIFF:
        return tariff.name
    taken = {name.casefold() for name in tariff_names().values()}
    return next(name for name in numbered("My tariff") if name.casefold() not in taken)


def delete_tariff(tariff_id: str) -> None:
    """Stop offering a tariff. Links that name it keep its prices."""
    with store().writing() as session:
        if row := session.get(TariffRow, tariff_id):
            row.is_listed = False


def save_tariff(form: Mapping[str, Any], replacing: str | None = None) -> str:
    """Save the editor's tariff and return its id.

    Raises NameTaken if a different tariff is listed under its name, unless `replacing` is its id.
    """
    tariff = _parse(form)
    with store().writing("tariffs") as session:
        for earlier in db.sharing.listed_tariffs(session):
            if from_json(Tariff, earlier.tariff) == tariff:
                return earlier.id
            if earlier.name.casefold() == tariff.name.casefold():
                if earlier.id != replacing:
                    raise NameTaken(earlier.id, earlier.name)
                earlier.is_listed = False
        session.add(row := TariffRow(name=tariff.name, tariff=to_json(tariff)))
        session.flush()
        return row.id


def _parse(form: Mapping[str, Any]) -> Tariff:
    try:
        tariff = from_json(Tariff, form)
    except ValidationError as errors:
        where = errors.errors()[0]["loc"]
        if where[0] == "rates" and len(where) > 2:
            raise InputError(f"Rate {int(where[1]) + 1} needs its {where[2]}.") from None
        what = f"{where[0]} price" if where[0] in ("flat", "standard") else where[0]
        raise InputError(f"The tariff needs its {what}.") from None
    tariff = replace(tariff, name=tidy_name(tariff.name), currency=tariff.currency.strip())
    if tariff.name == EXAMPLE_TARIFF.name:
        raise InputError("The example cannot be changed. Give your tariff a name of its own.")
    return tariff
