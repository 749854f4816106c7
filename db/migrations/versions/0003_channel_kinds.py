"""Give each stored channel a kind and its stretches, in place of `is_mains` and `step`."""

import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_RUNS = sa.table("runs", sa.column("id", sa.String), sa.column("facts", sa.JSON))
# How version 0.1.0 told generation by its name. It is copied, as the app's own rule may change.
_GENERATION = re.compile(
    r"solar|photovolt|generat|produc|export|inverter|batter|feed.in|"
    r"(pv|(?<![a-z])(gen|wind))(?![a-z])"
)


def upgrade() -> None:
    connection = op.get_bind()
    for run_id in connection.scalars(sa.select(_RUNS.c.id)).all():
        is_this_run = _RUNS.c.id == run_id
        facts = connection.execute(sa.select(_RUNS.c.facts).where(is_this_run)).scalar_one()
        for appliance in facts["appliances"]:
            _convert(appliance["channel"])
        connection.execute(sa.update(_RUNS).where(is_this_run).values(facts=facts))


def _convert(channel: dict[str, Any]) -> None:
    """Only the coarsest step was kept, so the whole record becomes one stretch at that step."""
    mains_kind = "generation" if _GENERATION.search(channel["name"].lower()) else "total"
    channel["kind"] = mains_kind if channel.pop("is_mains") else "load"
    channel["stretches"] = [[channel["start"], channel["end"], channel.pop("step")]]
    channel["sources"] = channel.pop("summed")
    for source in channel["sources"]:
        _convert(source)
