"""Gunicorn reads this file by itself."""

import os
import sys
from typing import Any

workers = int(os.environ.get("WEB_CONCURRENCY") or 2)
threads = 4
# The default has query strings and referrers, which can name a household's appliances.
access_log_format = "%(h)s %(m)s %(U)s %(s)s %(b)s %(M)s ms"


def on_starting(server: Any) -> None:
    from analytics.errors import InputError
    from services.runtime import cache, logs, settings

    try:
        settings.database_url()
        cache.views()
    except (InputError, OSError) as error:
        sys.exit(f"coload: {error}")
    logs.configure()
    for handler in server.log.error_log.handlers + server.log.access_log.handlers:
        handler.setFormatter(logs.Discreet())


def post_worker_init(worker: Any) -> None:
    from services.web import upkeep

    upkeep.start()
