"""Makes a large stored fleet quickly, by copying the rows of a small one."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import cycle
from typing import Any

from sqlalchemy import insert, inspect, select

from db import findings
from db.models import ApplianceRow, BlobRow, HouseRow, MonthRow, RunRow, SummaryRow, new_id
from db.store import Transaction
from harness.fleets import house_id
from services.results.summaries import days_kept
from services.runtime.settings import store

_LISTED = HouseRow, ApplianceRow, RunRow, SummaryRow
_FOUND = (
    findings.APPLIANCES,
    findings.PAIRS,
    findings.RULES,
    findings.LOAD_SHAPE,
    findings.DAY_AHEAD_SCORES,
)
_IDS = "id", "house_id", "latest_run_id", "blob_id"
_AT_ONCE = 200  # houses

_Rows = dict[Any, list[dict[str, Any]]]  # by table


def copy_houses(total: int, is_whole: bool = True) -> None:
    """Copy the stored houses until there are so many, each with the next source id.

    Summaries are given the ages that they would have in a fleet that has been fed for months.
    Unless `is_whole`, a copy has only what lists show of it.
    """
    tables = (*_LISTED, BlobRow, MonthRow) if is_whole else _LISTED
    with store().reading() as session:
        ids = session.scalars(select(HouseRow.id).order_by(HouseRow.source_id)).all()
    originals = cycle([_rows_of(each, tables) for each in ids])
    made: list[str] = []
    for first in range(len(ids), total, _AT_ONCE):
        numbers = range(first, min(first + _AT_ONCE, total))
        copies = [_copied(next(originals), house_id(number)) for number in numbers]
        made += [each[HouseRow][0]["id"] for each in copies]
        with store().writing() as session:
            for table in tables:
                if rows := [row for each in copies for row in each[table]]:
                    session.connection().execute(insert(table), rows)
    with store().writing() as session:
        for number, original in enumerate(ids if is_whole else ()):
            _copy_findings(session, original, made[number :: len(ids)])
        for number, row in enumerate(session.scalars(select(SummaryRow)).all()):
            age = number % days_kept(row.house_id, (row.last_day - row.first_day).days + 1)
            row.last_day -= timedelta(age)


def _copy_findings(session: Transaction, original: str, copies: Sequence[str]) -> None:
    """Within the database, as they are most of a house's rows."""
    for table in _FOUND:
        own = [each for each in table.c if each.name != "house_id"]
        rows = select(HouseRow.id, *own).join(table, table.c.house_id == original)
        names = ["house_id", *(each.name for each in own)]
        session.execute(insert(table).from_select(names, rows.where(HouseRow.id.in_(copies))))


def _rows_of(house: str, tables: Sequence[Any]) -> _Rows:
    with store().engine.connect() as connection:
        queries = (
            select(inspect(each).selectable).filter_by(
                **{"id" if each is HouseRow else "house_id": house}
            )
            for each in tables
        )
        found = (list(map(dict, connection.execute(each).mappings())) for each in queries)
        return dict(zip(tables, found, strict=True))


def _copied(original: _Rows, source_id: str) -> _Rows:
    ids = {row["id"]: new_id() for rows in original.values() for row in rows if "id" in row}
    copy = {
        table: [row | {name: ids[row[name]] for name in _IDS if name in row} for row in rows]
        for table, rows in original.items()
    }
    [house], [run], name = copy[HouseRow], copy[RunRow], f"Home {source_id}"
    house |= {"name": name, "folded_name": name.casefold()}
    house |= {"source_id": source_id, "folded_source_id": source_id}
    run["conventions"] = run["conventions"] | {"source_id": source_id}
    return copy
