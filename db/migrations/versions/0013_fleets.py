"""Make runs small enough for one a night, and add the tables of an upload of many houses."""

import json

import sqlalchemy as sa
import zstandard
from alembic import op

revision = "0013"
down_revision = "0012"

_PACKED = "facts", "conventions", "report"
# A blob that an undo brought back is in two ranges of runs. Along one, number less place is fixed.
_RANGES = """
INSERT INTO months (house_id, series, month, first_run, last_run, blob_id)
SELECT house_id, series, month, min(number), nullif(max(number), max(latest)), blob_id
FROM (
    SELECT runs.house_id, series, month, blob_id, runs.number, newest.number AS latest,
        runs.number - row_number() OVER (
            PARTITION BY runs.house_id, series, month, blob_id ORDER BY runs.number
        ) AS stretch
    FROM run_blobs
    JOIN runs ON runs.id = run_id
    JOIN houses ON houses.id = runs.house_id
    JOIN runs AS newest ON newest.id = houses.latest_run_id
) AS held
GROUP BY house_id, series, month, blob_id, stretch
"""


def upgrade() -> None:
    _add_months()
    _pack_runs()
    op.add_column("results", sa.Column("kept_from", sa.String))
    with op.batch_alter_table("jobs") as jobs:
        jobs.add_column(sa.Column("parent_id", sa.String))
        jobs.create_foreign_key(
            "fk_jobs_parent_id", "jobs", ["parent_id"], ["id"], ondelete="CASCADE"
        )
    op.create_index("ix_jobs_parent_id", "jobs", ["parent_id"])
    op.create_table(
        "arrivals",
        sa.Column("batch_id", sa.String, _owner("jobs.id"), primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "house_reports",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("job_id", sa.String, _owner("jobs.id"), nullable=False, index=True),
        sa.Column("source_id", sa.String),
        sa.Column("outcome", sa.String, nullable=False),
        sa.Column("house_id", sa.String, _owner("houses.id"), index=True),
        sa.Column("run_id", sa.String),
        sa.Column("detail", sa.String, nullable=False),
    )


def _owner(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")


def _add_months() -> None:
    op.create_table(
        "months",
        sa.Column("house_id", sa.String, _owner("houses.id"), primary_key=True),
        sa.Column("series", sa.String, primary_key=True),
        sa.Column("month", sa.Integer, primary_key=True),
        sa.Column("first_run", sa.Integer, primary_key=True),
        sa.Column("last_run", sa.Integer),
        sa.Column("blob_id", sa.String, sa.ForeignKey("blobs.id")),
        sa.Column("patch", sa.LargeBinary),
        sqlite_with_rowid=False,
    )
    whole = sa.text("blob_id IS NOT NULL")
    op.create_index(
        "ix_months_blob_id", "months", ["blob_id"], sqlite_where=whole, postgresql_where=whole
    )
    op.execute(_RANGES)
    op.drop_table("run_blobs")


def _pack_runs() -> None:
    """Columns are added and dropped, as rebuilding the table would delete all that runs own."""
    connection = op.get_bind()
    for name in _PACKED:
        required = {} if name == "report" else {"nullable": False, "server_default": ""}
        op.add_column("runs", sa.Column("packed", sa.LargeBinary, **required))  # type: ignore[arg-type]
        types = {"id": sa.String, name: sa.JSON, "packed": sa.LargeBinary}
        runs = sa.table("runs", *map(sa.column, types, types.values(), strict=True))
        for run_id in connection.scalars(sa.select(runs.c.id)).all():
            is_this_run = runs.c.id == run_id
            if (value := connection.scalar(sa.select(runs.c[name]).where(is_this_run))) is not None:
                packed = zstandard.compress(json.dumps(value).encode())
                connection.execute(sa.update(runs).where(is_this_run).values(packed=packed))
        op.drop_column("runs", name)
        op.alter_column("runs", "packed", new_column_name=name)
