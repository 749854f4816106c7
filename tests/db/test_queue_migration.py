import gzip
import json
import sqlite3
from contextlib import closing
from dataclasses import asdict

import pytest

from analytics.prediction.settings import SpmmSettings, SweepSettings
from harness.servers import ROOT
from harness.stores import using
from services.errors import NotFound
from services.jobs.records import list_jobs
from services.results.predictions import SPMM, SWEEP
from services.runs import open_run


def test_results_jobs_and_pruned_runs_of_0_1_0_are_found_again(tmp_path):
    path = tmp_path / "coload.sqlite"
    path.write_bytes(gzip.decompress((ROOT / "tests/releases/0.1.0.sqlite.gz").read_bytes()))
    (tmp_path / "queue.sqlite").touch()
    own = SpmmSettings(r=0.4, bands=(("tv", (5.0, 50.0)),))
    sweep = SweepSettings(base=own, m=(2, 3))
    with closing(sqlite3.connect(path)) as old, old:
        [(house_id, run_id)] = old.execute("SELECT id, latest_run_id FROM houses")
        old.execute(
            "UPDATE results SET settings = ? WHERE kind = 'spmm'", [json.dumps(asdict(own))]
        )
        order = json.dumps({"run_id": run_id, "settings": asdict(sweep), "asked": True})
        old.execute("UPDATE jobs SET state = 'queued', params = ? WHERE kind = 'sweep'", [order])
        old.execute(
            "UPDATE events SET action = 'pruned', subject = 'A, id b (run 1), id gone' WHERE id = 1"
        )

    with using({"COLOAD_HOME": str(tmp_path)}):
        run = open_run(house_id)
        assert SPMM.get(run, own) and not SPMM.get(run, SpmmSettings())
        waiting = {job.kind: (job.queue, job.priority) for job in list_jobs(state="queued")}
        assert waiting == {"import": ("changes", 1), "sweep": ("models", 1)}
        assert SWEEP.job(run, sweep).is_active
        with pytest.raises(NotFound, match="has been pruned"):
            open_run(house_id, "gone")
    assert not (tmp_path / "queue.sqlite").exists()
