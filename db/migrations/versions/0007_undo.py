"""Keep with each run how its files were read, and the run that an undo goes back to."""

import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_HOUSES = sa.table("houses", sa.column("id", sa.String), sa.column("choices", sa.JSON))
_RUNS = sa.table(
    "runs",
    *(sa.column(name, sa.String) for name in ("id", "house_id", "cause")),
    *(sa.column(name, sa.Integer) for name in ("number", "undo_number")),
    *(sa.column(name, sa.JSON) for name in ("facts", "report", "conventions")),
)
# Version 0.1.0 recorded these facts only in its import reports.
_WALL_ZONE = re.compile(r"Times that carry no zone are read as (\S+)\.$|as the files write them")
_GUESSED_ZONE = re.compile("as no time zone was chosen|as the files suggest none|write them")


def upgrade() -> None:
    op.add_column("runs", sa.Column("conventions", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("runs", sa.Column("undo_number", sa.Integer))
    connection = op.get_bind()
    for house_id, choices in connection.execute(sa.select(_HOUSES)).all():
        _convert_house(connection, house_id, choices)
    op.drop_column("houses", "choices")


def _convert_house(connection: sa.Connection, house_id: str, choices: dict[str, Any]) -> None:
    listing = sa.select(_RUNS.c.id, _RUNS.c.number, _RUNS.c.cause, _RUNS.c.report)
    runs = connection.execute(listing.filter_by(house_id=house_id).order_by("number")).all()
    said: list[str] = next((run.report["assumptions"] for run in runs if run.report), [])
    walls = (found[1] or "UTC" for each in said if (found := _WALL_ZONE.search(each)))
    wall_zone = next(walls, None)
    is_chosen = bool(choices.get("source_timezone")) or not any(map(_GUESSED_ZONE.search, said))
    corrected = {name.casefold() for name in choices.get("units", {})}
    corrected |= {
        new.casefold()
        for old, new in choices.get("names", {}).items()
        if old.casefold() in corrected
    }
    automatic: dict[str, float | None] = {}
    for place, run in enumerate(runs, 1):
        is_this_run = _RUNS.c.id == run.id
        facts = connection.execute(sa.select(_RUNS.c.facts).where(is_this_run)).scalar_one()
        for channel in (each["channel"] for each in facts["appliances"]):
            channel["origins"] = [[channel["start"], channel["end"], channel["unit"], wall_zone]]
            for each in (channel, *channel["sources"]):
                each["is_unit_chosen"] = each["name"].casefold() in corrected
                each["stated_unit"] = None
        _mark_thresholds(facts["appliances"], automatic, is_history_whole=run.number == place)
        is_chosen |= run.cause.startswith("Hours moved")
        values = {
            "facts": facts,
            "conventions": {"choices": choices | {"units": {}}, "is_zone_chosen": is_chosen},
            "undo_number": run.number - 1 or None,
        }
        connection.execute(sa.update(_RUNS).where(is_this_run).values(values))


def _mark_thresholds(
    appliances: list[dict[str, Any]], automatic: dict[str, float | None], is_history_whole: bool
) -> None:
    """Mark the thresholds that must have been automatic. `automatic` has them so far, by key.

    One that was given for an upload is the same for all of its channels, and one that an analyst
    set differs from the run before's.
    """
    powered = [each for each in appliances if not each["channel"]["is_state"]]
    new = {each["key"]: each["threshold_w"] for each in powered if each["key"] not in automatic}
    were_derived = is_history_whole and len(set(new.values())) > 1
    automatic |= new if were_derived else dict.fromkeys(new)
    for each in powered:
        if automatic[each["key"]] != each["threshold_w"]:
            automatic[each["key"]] = None
        each["threshold_is_set"] = automatic[each["key"]] is None
