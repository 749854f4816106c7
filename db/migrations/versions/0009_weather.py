"""Store weather once for all the houses that share it, and pin stored links to no peak days."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_PAGES = ("overview", "rules", "clusters", "flexibility", "report")


def upgrade() -> None:
    op.create_table(
        "weathers",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
    )
    op.create_table(
        "weather_files",
        _owned("weather_id", "weathers.id"),
        sa.Column("added_in", sa.Integer(), primary_key=True),
        sa.Column("withdrawn_in", sa.Integer()),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.Column("wall_zone", sa.String()),
    )
    op.create_table(
        "run_weathers",
        _owned("run_id", "runs.id"),
        sa.Column(
            "weather_id", sa.String(), sa.ForeignKey("weathers.id"), nullable=False, index=True
        ),
        sa.Column("version", sa.Integer(), nullable=False),
    )
    for name, column in (("links", "search"), ("saved_views", "query")):
        table = sa.table(name, sa.column("page"), search := sa.column(column, sa.Text))
        lacks_it = table.c.page.in_(_PAGES) & ~search.contains("peak_days=", autoescape=True)
        op.execute(table.update().where(lacks_it).values({column: search + "&peak_days="}))


def _owned(name: str, owner: str) -> sa.Column[str]:
    return sa.Column(name, sa.String(), sa.ForeignKey(owner, ondelete="CASCADE"), primary_key=True)
