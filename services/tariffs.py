"""Saved tariffs, which all houses share. None is ever changed, so links keep their numbers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from sqlalchemy import select

from analytics.errors import InputError
from analytics.flexibility.tariffs import EXAMPLE, Tariff
from db.models import TariffRow
from services.houses import tidy_name
from services.settings import store
from services.stored import from_json, to_json


def tariff_by_id(tariff_id: str | None) -> Tariff | None:
    """With no id, the example."""
    if tariff_id is None:
        return EXAMPLE
    with store().reading() as session:
        row = session.get(TariffRow, tariff_id)
        return from_json(Tariff, row.tariff) if row else None


def tariff_names(including: str | None = None) -> dict[str, str]:
    """By id: the latest tariff of each name, and this one even if it has been replaced."""
    columns = TariffRow.id, TariffRow.name
    with store().reading() as session:
        saved = dict(session.execute(select(*columns).order_by(TariffRow.created_at)).all())
    latest = {name.casefold(): id_ for id_, name in saved.items()}
    names = {id_: saved[id_] for _, id_ in sorted(latest.items())}
    if including in saved and including not in names:
        names[including] = f"{saved[including]} (earlier version)"
    return names


def save_tariff(form: Mapping[str, Any]) -> str:
    """Give its id. In the list it takes the place of any other with the same name."""
    try:
        tariff = from_json(Tariff, form)
    except ValidationError as errors:
        where = errors.errors()[0]["loc"]
        if where[0] == "rates" and len(where) > 2:
            raise InputError(f"Rate {int(where[1]) + 1} needs its {where[2]}.") from None
        what = f"{where[0]} price" if where[0] in ("flat", "standard") else where[0]
        raise InputError(f"The tariff needs its {what}.") from None
    tariff = replace(tariff, name=tidy_name(tariff.name), currency=tariff.currency.strip())
    if tariff.name == EXAMPLE.name:
        raise InputError("The example cannot be changed. Give your tariff a name of its own.")
    with store().writing() as session:
        session.add(row := TariffRow(name=tariff.name, tariff=to_json(tariff)))
        session.flush()
        return row.id
