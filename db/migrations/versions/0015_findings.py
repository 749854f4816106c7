"""Keep each house's findings as rows for the SQL views, and let lists search at the server."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

_TABLES: dict[str, dict[type, str]] = {
    "found_appliances": {sa.String: "key kind role end_use"},
    "found_pairs": {
        sa.String: "first second linked_hours status",
        sa.Integer: "main_hour hours_together hours_first hours_second days_together days_observed",
        sa.Double: "hours_expected ratio q_value kw_together size strength",
        sa.Date: "first_day last_day",
        sa.Boolean: "weak",
    },
    "found_rules": {
        sa.String: "antecedent consequent status",
        sa.Integer: "hour days_together days_antecedent days_consequent days_observed",
        sa.Double: "confidence lift q_value energy_kwh strength "
        "ftu ftu_antecedent utility_confidence",
        sa.Date: "first_day last_day",
    },
    "found_load_shape": {
        sa.String: "appliance",
        sa.Integer: "hour",
        sa.Double: "mean_kw p10_kw p90_kw",
    },
    "found_day_ahead_scores": {
        sa.String: "appliance scope",
        sa.Integer: "days hours",
        sa.Double: "mean_kw rmse_kw ten_day_rmse_kw in_range error_ratio",
    },
    "found_prediction": {
        sa.String: "appliance task model",
        sa.Integer: "horizon_minutes steps true_on false_on false_off true_off",
        sa.Double: "correct correct_off correct_on wrong device_off device_on "
        "on_coverage off_coverage f1 mcc same_prediction",
        sa.Boolean: "no_better_than_baseline",
        sa.Date: "data_until",
    },
}


def upgrade() -> None:
    for table, columns in _TABLES.items():
        house = sa.ForeignKey("houses.id", ondelete="CASCADE")
        op.create_table(
            table,
            sa.Column("house_id", sa.String(), house, primary_key=True),
            sa.Column("place", sa.Integer(), primary_key=True),
            *(sa.Column(name, kind()) for kind, names in columns.items() for name in names.split()),
            sqlite_with_rowid=False,
        )
    # A worker makes the summaries anew, with these rows, but not where such a job was stopped.
    op.execute("UPDATE summaries SET is_stale = true")
    op.execute("DELETE FROM jobs WHERE kind = 'summary' AND state IN ('failed', 'cancelled')")

    op.add_column("houses", sa.Column("folded_source_id", sa.String()))
    connection = op.get_bind()
    houses = connection.execute(sa.text("SELECT id, source_id FROM houses WHERE source_id <> ''"))
    if folded := [{"id": id_, "folded": source_id.casefold()} for id_, source_id in houses]:
        fill = "UPDATE houses SET folded_source_id = :folded WHERE id = :id"
        connection.execute(sa.text(fill), folded)

    op.drop_index("ix_jobs_state", "jobs")
    op.create_index("ix_jobs_state_created_at", "jobs", ["state", "created_at"])
    op.create_index("ix_jobs_kind_state", "jobs", ["kind", "state"])
