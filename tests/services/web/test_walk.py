"""Every route and every callback, as nobody, a guest and a viewer.

The routes come from Flask, and the callbacks from Dash, with the arguments that an admin's pages
would send. So whatever is added later is walked too.
"""

import io
import json
import re

import dash
import pytest
from sqlalchemy import select

from db.models import Base
from harness.dash_client import DashClient
from harness.files import four_appliances, write_days, write_table
from harness.stores import import_file, run_jobs
from services.access import tokens, users
from services.intake import uploads
from services.intake.imports import ImportPlan, request_survey
from services.sharing import links
from services.sharing.saved_views import save_view
from services.views.query import ViewQuery
from services.views.rules.query import RulesQuery
from services.web.guard import PUBLIC
from tests.services.web.conftest import PASSWORD

# Words that only appear where data has been shown.
OTHER, SHARED, COLLEAGUE = "zzother", "zzshared", "zzcolleague"
VIEWERS_OWN = {
    "audit_log",
    "groups",
    "group_members",
    "links",
    "logins",
    "tokens",
}  # what looking, copying and exporting record
SEARCHES = {
    "rules": [
        "?tab=pairs&members=tv,lamp",
        "?tab=compare",
        "?view=matrix",
        "?rule=tv,lamp,20",
        "?preset=paper",
    ],
}


class Site:
    """Two houses with results, a staged upload, links, and the requests that their pages make."""

    def __init__(self, app, signed_in, folder):
        self.app = app
        self.admin, self.viewer = signed_in("admin"), signed_in("viewer")
        users.add_user(COLLEAGUE, "analyst", PASSWORD)
        tokens.new_api_token(COLLEAGUE, "the.admin")
        series = four_appliances(days=21)
        path = write_table(folder / "a.parquet", series | {OTHER: series["tv"]})
        self.other = import_file(path, OTHER, models=True)
        run_jobs("spmm")
        self.shared = import_file(write_days(folder / "b.csv", series, 0, 14), SHARED)
        self.newer = import_file(write_days(folder / "c.csv", series, 14, 21), to=self.shared)
        query = RulesQuery.parse({"days": "weekdays", "tab": "same-hour"})
        self.secret = links.new_guest_link(self.shared, query, 7).removeprefix("/shared/")
        links.new_guest_link(self.other, query, 7)
        save_view(self.other, OTHER, "rules", ViewQuery())

        self.upload = uploads.begin(f"{OTHER}.parquet", path.stat().st_size)
        uploads.add_stream(self.upload.id, 0, io.BytesIO(path.read_bytes()))
        self.job = request_survey([self.upload.id], ImportPlan())
        run_jobs("survey")
        self.client = DashClient(self.admin)

    def filled(self, path, run):
        ids = {"house_id": run.house_id, "job_id": self.job.id, "upload_id": self.upload.id}
        return re.sub(r"<(?:\w+:)?(\w+)>", lambda part: ids.get(part[1], "x"), path)

    def requests(self, run):
        """A body for every callback on every page of this run, with each of its inputs set off."""
        bodies, reached = {}, set()
        paths = [page["path_template"] or page["path"] for page in dash.page_registry.values()]
        for path in (self.filled(path, run) for path in paths if path != "/shared/<secret>"):
            for search in SEARCHES.get(path.rpartition("/")[2], [""]):
                if "/houses/" in path:
                    search = f"{search}{'&' if search else '?'}run={run.id}"
                self.client.open(path, search)
                for callback in filter(self.client.is_present, self.client.callbacks):
                    reached.add(callback["output"])
                    bodies |= {json.dumps(b): b for b in set_off(self.client.request(callback))}
        # One that no open page could send is still tried, with what is at hand.
        unreached = [each for each in self.client.callbacks if each["output"] not in reached]
        return [*bodies.values(), *(b for c in unreached for b in set_off(self.client.request(c)))]

    def routes(self, client):
        for rule in self.app.url_map.iter_rules():
            for method in rule.methods - {"OPTIONS"} if rule.endpoint not in PUBLIC else ():
                url = f"{self.filled(rule.rule, self.other)}?guest={self.secret}"
                headers = {"Upload-Length": 1, "Upload-Offset": 0}
                yield rule.endpoint, client.open(url, method=method, headers=headers)


def set_off(body):
    inputs = [found for each in body["inputs"] for found in ([each] if "id" in each else each)]
    presses = [each for each in inputs if each["property"].startswith("n_")]
    for each in presses:
        each["value"] = 1
    yield body
    for each in presses:
        yield body | {"changedPropIds": [f"{dash.stringify_id(each['id'])}.{each['property']}"]}


def contents(store, but=()):
    with store.reading() as session:
        tables = [table for table in Base.metadata.sorted_tables if table.name not in but]
        return {table.name: sorted(map(repr, session.execute(select(table)))) for table in tables}


def leaked(responses, *words):
    return {word for response in responses for word in words if word.encode() in response.data}


@pytest.fixture
def site(store, app, signed_in, tmp_path):
    return Site(app, signed_in, tmp_path)


def test_each_gets_nothing_beyond_their_role(site, store, app):
    of_other, of_shared, of_newer = map(site.requests, (site.other, site.shared, site.newer))
    assert {body["output"] for body in of_other} == {c["output"] for c in site.client.callbacks}
    before, viewers_before = contents(store), contents(store, VIEWERS_OWN)

    nobody = DashClient(app.test_client())
    assert {nobody.send(body).status_code for body in of_other} == {401}
    assert {response.status_code for _, response in site.routes(nobody.http)} == {302, 401}
    public = [nobody.http.get(url) for url in ("/_dash-layout", "/_dash-dependencies", "/login")]
    public.append(nobody.http.get(f"/shared/{site.secret}"))
    assert {response.status_code for response in public} == {200}
    assert not leaked(public, OTHER, SHARED, COLLEAGUE, site.other.house_id, "the.admin")

    guest = DashClient(app.test_client(), site.secret)
    elsewhere = [guest.send(body) for body in of_other + of_newer]
    assert not leaked(elsewhere, OTHER, SHARED, COLLEAGUE, "kettle", "days_together")
    own = [guest.send(body) for body in of_shared]
    own += guest.open(f"/shared/{site.secret}", "?rule=tv,lamp,20&together=1&q=1")
    assert leaked(own, "lamp", OTHER, COLLEAGUE, site.newer.id) == {"lamp"}
    assert not re.findall(r"2024-01-\d\d", "".join(response.text for response in own))
    assert contents(store) == before

    viewer = DashClient(site.viewer)
    seen = [viewer.send(body) for body in of_other] + [r for _, r in site.routes(site.viewer)]
    assert leaked(seen, OTHER, COLLEAGUE) == {OTHER}
    assert contents(store, VIEWERS_OWN) == viewers_before
    assert all(set(before[name]) <= set(contents(store)[name]) for name in ("tokens", "links"))
    assert sum(link.expires_at is not None for link in links.live_links(site.other)) == 1

    # The same requests do reveal and change things for an admin, so the checks above can fail.
    assert leaked(map(site.client.send, of_other), COLLEAGUE)
    assert contents(store, VIEWERS_OWN) != viewers_before


def test_a_guests_days_are_fixed_and_the_link_can_end(site, app):
    def counts(search):
        responses = guest.open(f"/shared/{site.secret}", search)
        return set(re.findall(r"\b\d+ of \d+ days", "".join(each.text for each in responses)))

    guest = DashClient(app.test_client(), site.secret)
    assert counts("?q=1") == counts("?q=1&days=all&start=2024-01-09&preset=paper&away=yes") != set()
    [link] = links.live_links(site.shared)
    links.withdraw(site.shared, link.id)
    assert guest.open(f"/shared/{site.secret}")[0].status_code == 401
    assert guest.http.get(f"/shared/{site.secret}").status_code == 404
