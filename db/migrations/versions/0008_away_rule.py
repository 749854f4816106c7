"""Keep stored links and saved views on the rule for away days that they were made with."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_PAGES = ("overview", "rules", "clusters", "report")


def upgrade() -> None:
    for name, column in (("links", "search"), ("saved_views", "query")):
        table = sa.table(name, sa.column("page"), search := sa.column(column, sa.Text))
        # Migration 0005 gave each of them a query string.
        lacks_it = table.c.page.in_(_PAGES) & ~search.contains("away_rule=", autoescape=True)
        op.execute(table.update().where(lacks_it).values({column: search + "&away_rule=quiet"}))
