"""Makes a large stored fleet quickly, by copying the rows of a small one."""

from datetime import timedelta
from itertools import cycle
from typing import Any

from sqlalchemy import insert, select

from db.models import ApplianceRow, BlobRow, HouseRow, MonthRow, RunRow, SummaryRow, new_id
from harness.fleets import house_id
from services.results.summaries import days_kept
from services.runtime.settings import store

_TABLES = HouseRow, ApplianceRow, RunRow, BlobRow, MonthRow, SummaryRow
_IDS = "id", "house_id", "latest_run_id", "blob_id"

_Rows = dict[Any, list[dict[str, Any]]]  # by table


def copy_houses(total: int) -> None:
    """Copy the stored houses until there are so many, each with the next source id.

    Summaries are given the ages that they would have in a fleet that has been fed for months.
    """
    with store().reading() as session:
        ids = session.scalars(select(HouseRow.id).order_by(HouseRow.source_id)).all()
    originals = cycle([_rows_of(each) for each in ids])
    for first in range(len(ids), total, len(ids)):
        numbers = range(first, min(first + len(ids), total))
        copies = [_copied(next(originals), house_id(number)) for number in numbers]
        with store().writing() as session:
            for table in _TABLES:
                rows = [row for each in copies for row in each[table]]
                session.connection().execute(insert(table), rows)
    with store().writing() as session:
        for number, row in enumerate(session.scalars(select(SummaryRow)).all()):
            age = number % days_kept(row.house_id, (row.last_day - row.first_day).days + 1)
            row.last_day -= timedelta(age)


def _rows_of(house: str) -> _Rows:
    with store().engine.connect() as connection:
        queries = (
            select(each.__table__).filter_by(**{"id" if each is HouseRow else "house_id": house})
            for each in _TABLES
        )
        found = (list(map(dict, connection.execute(each).mappings())) for each in queries)
        return dict(zip(_TABLES, found, strict=True))


def _copied(original: _Rows, source_id: str) -> _Rows:
    ids = {row["id"]: new_id() for rows in original.values() for row in rows if "id" in row}
    copy = {
        table: [row | {name: ids[row[name]] for name in _IDS if name in row} for row in rows]
        for table, rows in original.items()
    }
    [house], [run], name = copy[HouseRow], copy[RunRow], f"Home {source_id}"
    house |= {"name": name, "folded_name": name.casefold(), "source_id": source_id}
    run["conventions"] = run["conventions"] | {"source_id": source_id}
    return copy
