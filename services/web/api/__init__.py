"""The JSON API, over the same services as the pages."""

from services.web.api import houses, results
from services.web.api.routes import blueprint

__all__ = ["blueprint", "houses", "results"]
