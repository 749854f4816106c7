"""`python -m tests.releases.make VERSION` keeps small stores of simulated data, and their answers.

It is run once for each release. The files are never made again, as they stand for users' stores.
"""

import gzip
import json
import re
import sys
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from sqlalchemy import select, update

from db.models import Base, LinkRow, now
from harness.stores import Postgres, using
from tests.releases.contents import fill

# Their rows last only while a process runs, or for minutes after a failed sign-in.
PASSING_TABLES = {"arrivals", "logins", "workers"}


def make(version, postgres=None):
    url, kind = (postgres.new_database(), "postgres") if postgres else ("", "sqlite")
    with (
        tempfile.TemporaryDirectory() as name,
        using({"COLOAD_HOME": name, "DATABASE_URL": url}) as store,
    ):
        kept = fill(Path(name))
        with store.writing() as session:
            tables = Base.metadata.tables
            empty = {each for each in tables if not session.execute(select(tables[each])).first()}
            assert empty <= PASSING_TABLES, f"contents.py leaves these tables empty: {empty}"
            # Or the tests would one day fail by themselves.
            for_guests = update(LinkRow).where(LinkRow.digest.is_not(None))
            session.execute(for_guests.values(expires_at=now() + timedelta(days=36_500)))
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
