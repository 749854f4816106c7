"""Each house's latest findings as rows, for `db.views`. They are replaced, never added to.

A table has the columns of the analysis that it is named after, with appliances by their keys.
"""

from collections.abc import Mapping
from datetime import date

import pandas as pd
from sqlalchemy import Boolean, Column, Date, Double, ForeignKey, Integer, Table, delete, insert
from sqlalchemy.orm import Session

from db.models import Base, PlainText


def _table(name: str, **columns: type) -> Table:
    return Table(
        f"found_{name}",
        Base.metadata,
        Column("house_id", ForeignKey("houses.id", ondelete="CASCADE"), primary_key=True),
        Column("place", Integer, primary_key=True),  # in the analysis's frame, from 1
        *(Column(column, kind()) for column, kind in columns.items()),
        sqlite_with_rowid=False,
    )


def _all(kind: type, names: str) -> dict[str, type]:
    return dict.fromkeys(names.split(), kind)


APPLIANCES = _table("appliances", **_all(PlainText, "key kind role end_use"))
PAIRS = _table(
    "pairs",
    **_all(PlainText, "first second linked_hours status"),
    **_all(Integer, "main_hour hours_together hours_first hours_second"),
    **_all(Integer, "days_together days_observed"),
    **_all(Double, "hours_expected ratio q_value kw_together size strength"),
    **_all(Date, "first_day last_day"),
    weak=Boolean,
)
RULES = _table(
    "rules",
    **_all(PlainText, "antecedent consequent status"),
    **_all(Integer, "hour days_together days_antecedent days_consequent days_observed"),
    **_all(Double, "confidence lift q_value energy_kwh strength"),
    **_all(Double, "ftu ftu_antecedent utility_confidence"),
    **_all(Date, "first_day last_day"),
)
LOAD_SHAPE = _table(
    "load_shape", appliance=PlainText, hour=Integer, **_all(Double, "mean_kw p10_kw p90_kw")
)
DAY_AHEAD_SCORES = _table(
    "day_ahead_scores",
    **_all(PlainText, "appliance scope"),
    **_all(Integer, "days hours"),
    **_all(Double, "mean_kw rmse_kw ten_day_rmse_kw in_range error_ratio"),
)
PREDICTION = _table(
    "prediction",
    **_all(PlainText, "appliance task model"),
    **_all(Integer, "horizon_minutes steps true_on false_on false_off true_off"),
    **_all(Double, "correct correct_off correct_on wrong device_off device_on"),
    **_all(Double, "on_coverage off_coverage f1 mcc same_prediction"),
    no_better_than_baseline=Boolean,
    data_until=Date,  # the last day of the run that the model learnt from
)


def replace(session: Session, house_id: str, frames: Mapping[str, pd.DataFrame]) -> None:
    """Make each frame a house's rows of the analysis that names it. The caller holds its lock."""
    connection = session.connection()
    for name, frame in frames.items():
        table = Base.metadata.tables[f"found_{name}"]
        connection.execute(delete(table).filter_by(house_id=house_id))
        if len(frame):
            columns = {
                "house_id": [house_id] * len(frame),
                "place": range(1, len(frame) + 1),
                **{each.name: _values(frame, each) for each in table.c if not each.primary_key},
            }
            rows = zip(*columns.values(), strict=True)
            connection.execute(
                insert(table), [dict(zip(columns, row, strict=True)) for row in rows]
            )


def _values(frame: pd.DataFrame, column: Column[object]) -> list[object]:
    """Frames have NaN for NULL, and ISO text for dates."""
    values = [None if pd.isna(each) else each for each in frame[column.name].tolist()]
    if isinstance(column.type, Date):
        return [each and date.fromisoformat(each) for each in values]
    return values
