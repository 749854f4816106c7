"""The SQL views that docs/sql.md promises to other tools.

They are not in the migrations, but made after them, so a change here needs one, if only an empty
one. Postgres keeps a replaced view's grants, and whatever users have built on it, but lets columns
be added only at the end.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Select, Table, func, select
from sqlalchemy.schema import CreateView

from db import findings
from db.models import ApplianceRow, HouseRow, SummaryRow, TagRow

_HOUSE = (
    HouseRow.id.label("house_id"),
    HouseRow.name.label("house_name"),
    HouseRow.source_id,
    HouseRow.is_simulated,
)
_IS_ITS_SUMMARY = (SummaryRow.house_id == HouseRow.id) & SummaryRow.is_latest
_DATA_UNTIL = SummaryRow.last_day.label("data_until")
_FIGURES = "timezone coverage shape daily_kwh mean_kw dependable_kw window_kw predictability"

_Query = Select[*tuple[Any, ...]]


@contextmanager
def renewed(connection: Connection) -> Iterator[None]:
    """Make the views after a migration. SQLite cannot rebuild a table that a view reads."""
    views, is_sqlite = _views(), connection.dialect.name == "sqlite"
    for name in views if is_sqlite else ():
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")
    yield
    for name, query in views.items():
        connection.execute(CreateView(query, name, or_replace=not is_sqlite))


def _views() -> dict[str, _Query]:
    figures = (getattr(SummaryRow, each) for each in _FIGURES.split())
    houses = select(*_HOUSE, _DATA_UNTIL, SummaryRow.is_stale, *figures)
    return {
        "coload_houses": houses.outerjoin(SummaryRow, _IS_ITS_SUMMARY),
        "coload_tags": select(*_HOUSE, TagRow.name.label("tag")).join(TagRow),
        "coload_appliances": _appliances(),
        "coload_pairs": _found(findings.PAIRS, first="first_end_use", second="second_end_use"),
        "coload_rules": _found(
            findings.RULES, antecedent="antecedent_end_use", consequent="consequent_end_use"
        ),
        "coload_load_shape": _found(findings.LOAD_SHAPE, appliance="end_use"),
        "coload_day_ahead_scores": _found(findings.DAY_AHEAD_SCORES, appliance="end_use"),
        "coload_prediction": _found(findings.PREDICTION, appliance="end_use"),
    }


def _appliances() -> _Query:
    found = findings.APPLIANCES.c
    is_its_name = (ApplianceRow.house_id == found.house_id) & (ApplianceRow.key == found.key)
    name = ApplianceRow.display_name.label("appliance")
    query = select(*_HOUSE, name, found.key, found.kind, found.role, found.end_use)
    return query.join(findings.APPLIANCES).join(ApplianceRow, is_its_name)


def _found(table: Table, **end_uses: str) -> _Query:
    """A table's rows, with their house. `end_uses` names a column to add for each that holds keys.

    Display names are joined here, so a new name shows at once. "(total)" and the like have none.
    """
    query = select(*_HOUSE).join(table)
    if "data_until" not in table.c:
        query = query.add_columns(_DATA_UNTIL).join(SummaryRow, _IS_ITS_SUMMARY)
    for column, end_use in end_uses.items():
        key = table.c[column]
        names, uses = ApplianceRow.__table__.alias(), findings.APPLIANCES.alias()
        for each in (names, uses):
            query = query.outerjoin(each, (each.c.house_id == HouseRow.id) & (each.c.key == key))
        shown = func.coalesce(names.c.display_name, key).label(column)
        query = query.add_columns(shown, uses.c.end_use.label(end_use))
    return query.add_columns(
        *(each for each in table.c if each.name not in ("house_id", *end_uses))
    )
