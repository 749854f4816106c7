import subprocess
import sys

from harness.servers import ROOT

HANGING_UP = """
import multiprocessing, select, socket
from multiprocessing import forkserver
from services.worker import children

children.prepare()
first = forkserver._forkserver._forkserver_pid
with socket.socket(socket.AF_UNIX) as worker:
    worker.connect(forkserver._forkserver._forkserver_address)
    select.select([worker], [], [])
(child := multiprocessing.get_context("forkserver").Process()).start()
child.join()
print(child.exitcode, forkserver._forkserver._forkserver_pid == first)
"""


def test_a_worker_that_stops_while_it_asks_for_a_child_causes_no_traceback():
    command = [sys.executable, "-c", HANGING_UP]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("0 True\n", "")
