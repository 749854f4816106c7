"""The local command: the app on loopback, a worker beside it, and no login."""

import logging
import os
import socket
import subprocess
import sys
import threading

from analytics.errors import InputError
from services.worker.children import IMPORT_PATH


def serve(port: int, sample: bool) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        problem = os.strerror(error.errno or 0)
        raise InputError(f"Port {port}: {problem}. Choose another with --port.") from None
    # Whoever had this port before has ended. Under the same id, its jobs are taken up at once.
    worker_id = f"{socket.gethostname()}:{listener.getsockname()[1]}"
    stop = threading.Event()
    keeper = threading.Thread(target=_keep_worker, args=(worker_id, stop))
    keeper.start()
    try:
        _serve_pages(listener, sample)
    finally:
        stop.set()
        keeper.join()


def _serve_pages(listener: socket.socket, sample: bool) -> None:
    """These imports take seconds, in which the worker starts too."""
    from werkzeug.serving import make_server

    from app import server
    from services.intake import samples
    from services.web import upkeep
    from services.web.guard import LOCAL

    # This server hands a body on as it arrives, so a break loses none of an upload.
    host, port = listener.getsockname()
    http = make_server(host, port, server, threaded=True, fd=listener.fileno())
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server.config[LOCAL] = True
    if sample:
        samples.add_if_store_is_new()
    upkeep.start()
    print(f"Coload is at http://{host}:{port} (Ctrl+C stops it)", flush=True)
    http.serve_forever()


def _keep_worker(worker_id: str, stop: threading.Event) -> None:
    """Keep one worker running. It ends when its input closes, so it never outlives this process."""
    command = [sys.executable, "-m", "services.cli", "worker", "--attached", worker_id]
    while not stop.is_set():
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, env=os.environ | IMPORT_PATH
        ) as worker:
            while worker.poll() is None and not stop.wait(1):
                pass
        stop.wait(1)
