import gzip
import sqlite3
from contextlib import closing

import pytest

from analytics.errors import InputError
from db.models import HouseRow
from harness.servers import ROOT
from harness.stores import using
from services.houses.catalog import list_houses
from services.houses.tags import change_tags, houses_tagged, tag_counts, tags_of


def add_houses(store, ids):
    with store.writing(None) as session:
        session.add_all(
            HouseRow(id=id_, name=id_, folded_name=id_, latest_run_id="", is_simulated=id_ == "c")
            for id_ in ids
        )


def test_case_and_spaces_do_not_split_a_tag(store):
    add_houses(store, "abc")
    change_tags(["a"], add=[" Feeder  12", "FEEDER 12", "EV"])
    change_tags(["a", "b", "c", "gone"], add=["feeder12"])
    assert tag_counts() == {"EV": 1, "Feeder 12": 3}
    assert (tags_of("a"), tags_of("b")) == (["EV", "Feeder 12"], ["Feeder 12"])
    assert houses_tagged(["ev", "feeder 12"]) == ["a"]
    assert houses_tagged([], is_simulated=False) == ["a", "b"]
    change_tags(["a", "b"], remove=["fEEDER 12"])
    assert tag_counts() == {"EV": 1, "Feeder 12": 1}
    assert houses_tagged(["Feeder 12"]) == ["c"]


@pytest.mark.parametrize(("tag", "error"), [(" ", "A tag needs"), ("a,b", "cannot hold a comma")])
def test_an_unfit_tag_changes_nothing(sqlite_store, tag, error):
    add_houses(sqlite_store, "a")
    with pytest.raises(InputError, match=error):
        change_tags(["a"], add=["fit", tag])
    assert tag_counts() == {}


@pytest.mark.parametrize(
    ("change", "is_simulated"),
    [
        ("SELECT 1", False),
        ("UPDATE houses SET name = '3 Example Street (simulated)'", True),
        ("UPDATE jobs SET kind = 'sample' WHERE kind = 'import'", True),
    ],
)
def test_simulated_houses_of_0_1_0_are_known_by_name_or_by_job(tmp_path, change, is_simulated):
    path, release = tmp_path / "coload.sqlite", ROOT / "tests/releases/0.1.0.sqlite.gz"
    path.write_bytes(gzip.decompress(release.read_bytes()))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(change)
    with using({"COLOAD_HOME": str(tmp_path)}):
        assert [each.is_simulated for each in list_houses()] == [is_simulated]
