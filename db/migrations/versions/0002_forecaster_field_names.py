"""Give the fields of stored forecasters their present names. No value changes."""

import io
import json
from typing import Any

import numpy as np
import sqlalchemy as sa
import zstandard
from alembic import op

revision = "0002"
down_revision = "0001"

_NAMES = {
    "forecasts": "estimators",
    "others": "related",
    "offsets": "base_log_odds",
    "longest": "longest_spells",
    "reliance": "importances",
    "cue": "group",
    "outlook": "latest",
    "chances": "probabilities",
}
_KEYED_BY_APPLIANCE = "thresholds"  # and an appliance may be called "others"

results = sa.table(
    "results",
    sa.column("run_id"),
    sa.column("kind"),
    sa.column("key"),
    sa.column("data", sa.LargeBinary),
)


def upgrade() -> None:
    connection, is_forecaster = op.get_bind(), results.c.kind == "forecaster"
    found = connection.execute(sa.select(results.c.run_id, results.c.key).where(is_forecaster))
    for run_id, key in found.all():  # one at a time, as each may be many megabytes
        row = sa.and_(is_forecaster, results.c.run_id == run_id, results.c.key == key)
        packed = connection.execute(sa.select(results.c.data).where(row)).scalar_one()
        connection.execute(results.update().where(row).values(data=_repacked(packed)))


def _repacked(packed: bytes) -> bytes:
    """A result is compressed .npy arrays: their names, the JSON summary, and then the models."""
    old, new = io.BytesIO(zstandard.decompress(packed)), io.BytesIO()
    names, summary = np.lib.format.read_array(old), np.lib.format.read_array(old)
    renamed = json.dumps(_renamed(json.loads(summary.tobytes())), separators=(",", ":"))
    for array in (names, np.frombuffer(renamed.encode(), np.uint8)):
        np.lib.format.write_array(new, array, (1, 0))
    return zstandard.compress(new.getvalue() + old.read(), level=1)


def _renamed(value: Any) -> Any:
    if isinstance(value, list):
        return [_renamed(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        _NAMES.get(name, name): each if name == _KEYED_BY_APPLIANCE else _renamed(each)
        for name, each in value.items()
    }
