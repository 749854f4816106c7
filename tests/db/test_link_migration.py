import gzip
import sqlite3
from contextlib import closing
from urllib.parse import parse_qs

import pytest
from sqlalchemy import select

from db.models import LinkRow
from harness.servers import ROOT
from harness.stores import using


@pytest.mark.parametrize("tab", ["follow-on", "compare"])
def test_a_guest_of_0_1_0_gains_no_tab_that_was_closed_to_guests(tab, tmp_path):
    path = tmp_path / "coload.sqlite"
    path.write_bytes(gzip.decompress((ROOT / "tests/releases/0.1.0.sqlite.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE links SET search = search || ?", [f"&tab={tab}"])
    with using({"COLOAD_HOME": str(tmp_path)}) as store, store.reading() as session:
        tabs = {
            "guest" if link.digest else "colleague": parse_qs(link.search)["tab"]
            for link in session.scalars(select(LinkRow))
        }
    assert tabs == {"guest": ["same-hour"], "colleague": [tab]}
