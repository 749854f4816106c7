"""Keep a house's summary as a row that SQL can filter, and store groups and their studies."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_REQUIRED = {
    "version": sa.Integer,
    "is_latest": sa.Boolean,
    "is_stale": sa.Boolean,
    "first_day": sa.Date,
    "last_day": sa.Date,
    "timezone": sa.String,
    "coverage": sa.Double,
    "appliances": sa.Integer,
    "predicted_days": sa.Integer,
}
_FIGURES = "daily_kwh", "mean_kw", "dependable_kw", "window_kw", "predictability"


def upgrade() -> None:
    # A worker makes summaries anew, but not for a house whose job came to nothing.
    op.execute("DELETE FROM results WHERE kind = 'summary'")
    op.execute("DELETE FROM jobs WHERE kind = 'summary' AND state IN ('failed', 'cancelled')")
    op.create_table(
        "summaries",
        sa.Column("id", sa.String(), primary_key=True),
        _owned("house_id", "houses.id", nullable=False, index=True),
        *(sa.Column(name, kind, nullable=False) for name, kind in _REQUIRED.items()),
        *(sa.Column(name, sa.Double()) for name in _FIGURES),
        sa.Column("pairs", sa.Integer()),
        sa.Column("shape", sa.String()),
        sa.Column("moved", sa.String()),
        sa.Column("details", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "groups",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.DateTime()),
    )
    op.create_table(
        "group_members",
        _owned("group_id", "groups.id", primary_key=True),
        _owned("house_id", "houses.id", primary_key=True, index=True),
        sa.Column("pin", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("summary_id", sa.String(), index=True),
    )
    op.create_table(
        "studies",
        _owned("group_id", "groups.id", primary_key=True),
        sa.Column("key", sa.String(), primary_key=True),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )


def _owned(name: str, owner: str, **options: bool) -> sa.Column[str]:
    return sa.Column(name, sa.String(), sa.ForeignKey(owner, ondelete="CASCADE"), **options)  # type: ignore[arg-type]
