"""Many jobs' records, for lists. They are in no queue, so no worker takes them."""

from datetime import timedelta
from itertools import cycle

from sqlalchemy import insert, select

from db.models import HouseRow, JobRow, now
from services.runtime.settings import store


def add_summary_jobs(states):
    """Give each house that has no job one for its summary, in these states by turns."""
    with store().writing() as session:
        idle = ~select(JobRow).filter_by(house_id=HouseRow.id).exists()
        houses = session.execute(select(HouseRow.id, HouseRow.name).where(idle).order_by("name"))
        start, usual = now(), {"kind": "summary", "priority": 2, "params": {}}
        rows = [
            {"house_id": id_, "title": f"Summary for {name}", "state": state, **usual}
            | {"created_at": start + timedelta(microseconds=at)}
            for at, ((id_, name), state) in enumerate(zip(houses, cycle(states)))
        ]
        session.connection().execute(insert(JobRow), rows)
