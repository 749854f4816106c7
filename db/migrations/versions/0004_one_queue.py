"""Jobs go to DBOS's queues, results get versioned keys, and no state stays in the audit log."""

import hashlib
import json
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_SPMM = {"m": 5, "k": 5, "r": 0.2, "certainty": "wavg", "split": None, "bands": []}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "spmm": _SPMM,
    "sweep": {
        "base": _SPMM,
        "r": [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9],
        "m": [2, 3, 5, 10, 15],
        "k": [2, 3, 4, 5, 6],
    },
    "forecaster": {"split": None, "m": 5, "minutes": [5, 15, 60], "mains_assisted": True},
    "summary": {},
}


def upgrade() -> None:
    op.add_column("houses", sa.Column("source_id", sa.String()))
    op.create_index(op.f("ix_houses_source_id"), "houses", ["source_id"])
    _drop_old_queue()
    _move_jobs()
    _key_results()
    _record_removals()


def _drop_old_queue() -> None:
    """It held nothing of its own. A worker queues each unfinished job again when it starts."""
    engine = op.get_bind().engine
    if engine.name == "sqlite":
        for path in Path(str(engine.url.database)).parent.glob("queue.sqlite*"):
            path.unlink()
    else:
        op.execute("DROP SCHEMA IF EXISTS dbos CASCADE")


def _move_jobs() -> None:
    op.add_column("jobs", sa.Column("queue", sa.String()))
    op.add_column("jobs", sa.Column("priority", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("jobs", sa.Column("workflow_id", sa.String()))
    bind = op.get_bind()
    jobs = sa.Table("jobs", sa.MetaData(), autoload_with=bind)
    for job in bind.execute(jobs.select()).all():
        is_change = job.house_id and job.kind in ("import", "edit")
        queue = "changes" if is_change else "models" if job.kind == "sweep" else job.lane
        is_asked = job.params.get("asked", is_change or job.kind == "survey")
        values = {
            "queue": None if job.lane == "inline" else queue,
            "priority": 1 if is_asked else 2,
        }
        if job.kind in _DEFAULTS:
            key = _key(job.kind, job.params["settings"])
            values["subject"] = f"{job.params['run_id']}/{job.kind}/{key}"
        bind.execute(jobs.update().filter_by(id=job.id).values(values))
    op.drop_column("jobs", "lane")


def _key_results() -> None:
    bind = op.get_bind()
    results = sa.Table("results", sa.MetaData(), autoload_with=bind)
    stored = bind.execute(sa.select(results.c.kind, results.c.key, results.c.settings))
    for (kind, old), new in {(kind, old): _key(kind, how) for kind, old, how in stored}.items():
        bind.execute(results.update().filter_by(kind=kind, key=old).values(key=new))


def _key(kind: str, settings: dict[str, Any]) -> str:
    changed = json.dumps(_changed(settings, _DEFAULTS[kind]), sort_keys=True)
    return f"1-{hashlib.sha256(changed.encode()).hexdigest()[:16]}"


def _changed(settings: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _changed(value, defaults[name]) if isinstance(value, dict) else value
        for name, value in settings.items()
        if value != defaults[name]
    }


def _record_removals() -> None:
    counters = op.create_table(
        "counters",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_counters")),
    )
    op.bulk_insert(counters, [{"name": "removals", "value": 0}])
    pruned = op.create_table(
        "pruned_runs",
        sa.Column("id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pruned_runs")),
    )
    said = op.get_bind().scalars(sa.text("SELECT subject FROM events WHERE action = 'pruned'"))
    op.bulk_insert(pruned, [{"id": subject.rpartition(", id ")[2]} for subject in said])
