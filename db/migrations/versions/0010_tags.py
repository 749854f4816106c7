"""Give houses tags, and mark the simulated ones."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_SIMULATED = ["Sample house (simulated)", *(f"{n} Example Street (simulated)" for n in range(1, 9))]


def upgrade() -> None:
    owner = sa.ForeignKey("houses.id", ondelete="CASCADE")
    op.create_table(
        "tags",
        sa.Column("house_id", sa.String(), owner, primary_key=True),
        sa.Column("folded_name", sa.String(), primary_key=True, index=True),
        sa.Column("name", sa.String(), nullable=False),
    )
    op.add_column(
        "houses", sa.Column("is_simulated", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    houses = sa.table("houses", sa.column("id"), sa.column("name"), sa.column("is_simulated"))
    jobs = sa.table("jobs", sa.column("house_id"), sa.column("kind"))
    # One that was renamed is still known by the job that made it.
    sampled = sa.select(jobs.c.house_id).where(jobs.c.kind == "sample")
    is_simulated = houses.c.name.in_(_SIMULATED) | houses.c.id.in_(sampled)
    op.execute(houses.update().where(is_simulated).values(is_simulated=sa.true()))
