"""`python -m tests.releases.make VERSION` keeps small stores of simulated data, and their answers.

It is run once for each release. The files are never made again, as they stand for users' stores.
"""

import gzip
import json
import re
import sys
import tempfile
from contextlib import closing
from dataclasses import asdict, replace
from datetime import timedelta
from pathlib import Path

from sqlalchemy import update

from analytics.flexibility.tariffs import EXAMPLE_TARIFF
from analytics.model.house import Role
from analytics.prediction.settings import SweepSettings
from analytics.prepare.editing import Edits
from app import server
from db.models import LinkRow, now
from harness.files import four_appliances, laundry, write_days
from harness.stores import Postgres, import_file, run_jobs, using
from harness.workers import queue_import
from services.access import tokens, users
from services.houses.edits import request_edit
from services.results.predictions import SWEEP
from services.runs import open_run
from services.sharing import links
from services.sharing.saved_views import save_view
from services.views.flexibility.query import FlexibilityQuery
from services.views.flexibility.tariffs import save_tariff
from services.views.rules.query import RulesQuery

PASSWORD = "a long enough password"
SERIES = four_appliances(49) | laundry(49)


def fill(folder):
    """Two runs with every kind of result and link, and an append that is still waiting."""
    first = import_file(write_days(folder / "a.csv", SERIES, 0, 42), timezone="Europe/London")
    edits = Edits({"lamp": 20}, {"kettle": Role.BACKGROUND}, {"kettle": "fridge"})
    request_edit(first, replace(edits, names={"tv": "Telly"}))
    run_jobs("edit")
    run = open_run(first.house_id)
    SWEEP.request(run, SweepSettings())
    run_jobs()
    run_jobs("forecaster")

    tariff = save_tariff(asdict(replace(EXAMPLE_TARIFF, name="Own prices", flat=0.31)))
    save_view(run, "Peak", "flexibility", FlexibilityQuery.parse({"tariff": tariff}))
    evening = RulesQuery.parse({"hour": "20-21", "days": "weekdays"})
    links.note_copied(first, "rules", evening)
    users.add_user("ops", "admin", PASSWORD)
    guest_link = links.new_guest_link(run, evening, 90)
    queue_import(write_days(folder / "b.csv", SERIES, 42, 43), to=run)
    return first, run, guest_link


def make(version, postgres=None):
    url, kind = (postgres.new_database(), "postgres") if postgres else ("", "sqlite")
    with (
        tempfile.TemporaryDirectory() as name,
        using({"COLOAD_HOME": name, "DATABASE_URL": url}) as store,
    ):
        first, run, guest_link = fill(Path(name))
        with store.writing() as session:  # or the test would one day fail by itself
            for_guests = update(LinkRow).where(LinkRow.digest.is_not(None))
            session.execute(for_guests.values(expires_at=now() + timedelta(days=36_500)))
        token, house = tokens.new_api_token("Nightly", "ops"), f"/api/v1/houses/{run.house_id}"
        results = ("rules", "follow-on", "clusters", "scores", "forecast")
        paths = [house, f"{house}/rules?run={first.id}", *(f"{house}/{each}" for each in results)]
        api, headers = server.test_client(), {"Authorization": f"Bearer {token}"}
        kept = {
            "house": run.house_id,
            "token": token,
            "guest_link": guest_link,
            "answers": {path: api.get(path, headers=headers).json for path in paths},
        }
        if postgres:  # as plain SQL, less the commands that only psql knows
            dump = postgres.tool("pg_dump", "--inserts", "--no-owner", "-N", "dbos", url)
            stored = re.sub(rb"(?m)^\\.*", b"", dump)
        else:
            store.copy_to(copy := Path(name) / "copy")
            stored = copy.read_bytes()
        here = Path(__file__).parent
        (here / f"{version}.{kind}.gz").write_bytes(gzip.compress(stored))
        (here / f"{version}.{kind}.json").write_text(json.dumps(kept) + "\n")


if __name__ == "__main__":
    make(sys.argv[1])
    with closing(Postgres()) as started:
        make(sys.argv[1], started)
