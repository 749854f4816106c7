"""Views that an analyst has named. Each pins its run, so its numbers never change."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, select

from db.models import RunRow, SavedViewRow
from services.runs import Run
from services.runtime.names import tidy_name
from services.runtime.settings import store
from services.views.query import ViewQuery, house_path


@dataclass(frozen=True)
class SavedView:
    id: str
    name: str
    page: str
    link: str
    run_number: int
    created_at: datetime


def save_view(run: Run, name: str, page: str, query: ViewQuery) -> None:
    pinned = query.changed(run=run.id).search()
    with store().writing() as session:
        session.add(SavedViewRow(run_id=run.id, name=tidy_name(name), page=page, query=pinned))


def saved_views(run: Run) -> list[SavedView]:
    """Those of every run of the same house, newest first."""
    query = (
        select(SavedViewRow, RunRow.number)
        .join(RunRow)
        .where(RunRow.house_id == run.house_id)
        .order_by(SavedViewRow.created_at.desc())
    )
    with store().reading() as session:
        return [
            SavedView(
                row.id,
                row.name,
                row.page,
                house_path(run.house_id, row.page) + row.query,
                number,
                row.created_at,
            )
            for row, number in session.execute(query)
        ]


def delete_view(run: Run, view_id: str) -> None:
    of_house = SavedViewRow.run_id.in_(select(RunRow.id).filter_by(house_id=run.house_id))
    with store().writing() as session:
        session.execute(delete(SavedViewRow).where(SavedViewRow.id == view_id, of_house))
