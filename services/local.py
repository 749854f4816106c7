"""The local command: the app on loopback, a worker beside it, and no login."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

from flask import Flask
from waitress import create_server

from analytics.errors import InputError
from services import samples
from services.web.guard import LOCAL

ROOT = Path(__file__).parents[1]


def serve(server: Flask, port: int, sample: bool) -> None:
    try:
        # Waitress would strip the proxy headers that the guard must see in order to refuse them.
        http = create_server(
            server, host="127.0.0.1", port=port, threads=8, clear_untrusted_proxy_headers=False
        )
    except OSError as error:
        raise InputError(f"Port {port}: {error.strerror}. Choose another with --port.") from None
    server.config[LOCAL] = True
    if sample:
        samples.add_if_store_is_empty()
    stop = threading.Event()
    keeper = threading.Thread(target=_keep_worker, args=(stop,))
    keeper.start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"Coload is at http://127.0.0.1:{http.effective_port} (Ctrl+C stops it)", flush=True)
    try:
        http.run()
    finally:
        stop.set()
        keeper.join()


def _keep_worker(stop: threading.Event) -> None:
    """Keep one worker running. It ends when its input closes, so it never outlives this process."""
    command = [sys.executable, "-P", "-m", "services.cli", "worker", "--attached"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    while not stop.is_set():
        with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as worker:
            while worker.poll() is None and not stop.wait(1):
                pass
        stop.wait(1)
