"""Links that have been handed out: to signed-in colleagues, or to guests."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import parse_qsl

import db.sharing
from analytics.errors import InputError
from db.models import LinkRow, now
from services.access import audit
from services.access.digests import digest, new_secret
from services.errors import NotFound
from services.runs import Run
from services.runtime.actor import Actor, Grant, Level, actor, as_admin
from services.runtime.names import tidy_name
from services.runtime.settings import store
from services.views.query import ViewQuery, house_path

GUEST_DAYS = range(1, 91)


@dataclass(frozen=True)
class Link:
    id: str
    path: str  # of the same view, for somebody who is signed in
    page: str
    run_number: int
    made_by: str
    created_at: datetime
    expires_at: datetime | None  # only a guest link has one
    label: str | None  # whom a guest link is for, if its maker said


def note_copied(run: Run, page: str, query: ViewQuery) -> None:
    """Remember a colleague's link, so that its run is never pruned. Viewers may copy links too."""
    at = {"run_id": run.id, "page": page, "search": query.pinned(run.pin)}
    with as_admin(), store().writing(run.house_id) as session:
        if not db.sharing.live_links(session, run.house_id, **at, digest=None):
            session.add(LinkRow(**at, made_by=actor().name))
            audit.record(session, "shared", f"{page} of {run.label}, with colleagues")


def new_guest_link(run: Run, query: ViewQuery, days: int, label: str = "") -> str:
    """The path that opens this rule view. It cannot be shown again. `label` says whom it is for."""
    if days not in GUEST_DAYS:
        raise InputError(f"A guest link lasts from {GUEST_DAYS[0]} to {GUEST_DAYS[-1]} days.")
    secret, stored = new_secret()
    link = LinkRow(
        run_id=run.id,
        page="rules",
        search=query.pinned(run.pin),
        made_by=actor().name,
        digest=stored,
        expires_at=now() + timedelta(days=days),
        label=tidy_name(label) if label.strip() else None,
    )
    with store().writing(run.house_id) as session:
        session.add(link)
        audit.record(
            session, "shared", f"rules of {run.label}, with {_holder(link)} for {days} days"
        )
    return f"/shared/{secret}"


def guest_of(secret: str) -> Actor | None:
    """The guest that a link's secret makes of whoever has it, or None if the link has ended."""
    with as_admin(), store().reading() as session:
        if not (found := db.sharing.live_links(session, digest=digest(secret))):
            return None
    link, run = found[0]
    values = dict(parse_qsl(link.search.lstrip("?"), keep_blank_values=True))
    grant = Grant(run.house_id, values.get("run", run.id), values)
    return Actor(f"(guest of {link.made_by})", Level.GUEST, grant=grant)


def live_links(run: Run) -> list[Link]:
    """Those of every run of the same house, newest first."""
    with store().reading() as session:
        return [
            Link(
                row.id,
                house_path(run.house_id, row.page) + row.search,
                row.page,
                linked.number,
                row.made_by,
                row.created_at,
                row.expires_at,
                row.label,
            )
            for row, linked in db.sharing.live_links(session, run.house_id)
        ]


def withdraw(run: Run, link_id: str) -> None:
    """A guest link stops working. A colleague's link just stops keeping its run from pruning."""
    with store().writing(run.house_id) as session:
        if not (found := db.sharing.live_links(session, run.house_id, id=link_id)):
            raise NotFound("That link has been withdrawn already.")
        session.delete(link := found[0][0])
        subject = f"{link.page} of {run.house_name}, by {link.made_by}, for {_holder(link)}"
        audit.record(session, "withdrew link", subject)


def _holder(link: LinkRow) -> str:
    if link.digest is None:
        return "colleagues"
    return f"a guest (“{link.label}”)" if link.label else "a guest"
