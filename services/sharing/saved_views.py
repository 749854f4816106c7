"""Views that an analyst has named. Each pins its run, so its numbers never change."""

from dataclasses import dataclass
from datetime import datetime

import db.sharing
from db.models import SavedViewRow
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
    """Keep a page's view of a run under a name."""
    pinned = query.pinned(run.pin)
    with store().writing(run.house_id) as session:
        session.add(SavedViewRow(run_id=run.id, name=tidy_name(name), page=page, query=pinned))


def saved_views(run: Run) -> list[SavedView]:
    """Those of every run of the same house, newest first."""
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
            for row, number in db.sharing.saved_views(session, run.house_id)
        ]


def delete_view(run: Run, view_id: str) -> None:
    """Remove one of this house's saved views."""
    with store().writing(run.house_id) as session:
        for view, _ in db.sharing.saved_views(session, run.house_id):
            if view.id == view_id:
                session.delete(view)
