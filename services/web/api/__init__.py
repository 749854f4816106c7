"""The HTTP API, over the same services as the pages."""

from services.web.api import (
    analyses,
    changes,
    events,
    group_events,
    groups,
    houses,
    results,
    tags,
    weather,
)
from services.web.api.routes import blueprint, no_api

__all__ = [
    "analyses",
    "blueprint",
    "changes",
    "events",
    "group_events",
    "groups",
    "houses",
    "no_api",
    "results",
    "tags",
    "weather",
]
