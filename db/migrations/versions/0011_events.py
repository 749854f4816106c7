"""Store houses' demand-response events, and leave that word to them."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.rename_table("events", "audit_log")
    op.create_table(
        "calendars",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("content", sa.JSON(), nullable=False),
    )
    house, calendar = sa.ForeignKey("houses.id", ondelete="CASCADE"), sa.ForeignKey("calendars.id")
    op.create_table(
        "house_calendars",
        sa.Column("house_id", sa.String(), house, primary_key=True),
        sa.Column("calendar_id", sa.String(), calendar, primary_key=True, index=True),
    )
    op.add_column("houses", sa.Column("calendar_id", sa.String()))
    op.add_column("houses", sa.Column("event_key", sa.String(), nullable=False, server_default=""))
    op.add_column("runs", sa.Column("calendar_id", sa.String()))
