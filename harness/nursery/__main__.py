"""Starts a real worker, in a fraction of a second, for each id on standard input.

Workers are forked from the process that their jobs are forked from, which outlives them all.
"""

import multiprocessing
import sys
from multiprocessing import forkserver

from harness.nursery.forked import work

context = multiprocessing.get_context("forkserver")
context.set_forkserver_preload(["services.worker.preload", "harness.nursery.worker"])
forkserver.ensure_running()
key = forkserver._forkserver._forkserver_authkey
for line in sys.stdin:
    worker = context.Process(target=work, args=[key], name=line.strip())
    worker.start()
    print(worker.pid, flush=True)
