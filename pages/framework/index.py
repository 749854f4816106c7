"""The one HTML page, and the scripts that it loads."""

import re
from pathlib import Path
from typing import Any

import dash
from flask import request

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title>
<link rel="icon" href="/assets/icons/logo.svg" type="image/svg+xml">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""

ASSETS = Path(__file__).parents[2] / "assets"
PLOTLY = "vendor/plotly.js/plotly-cartesian.min.js"

_PLOTLY_URL = f"/assets/{PLOTLY}?m={(ASSETS / PLOTLY).stat().st_mtime:.0f}"
_WITH_CHARTS = re.compile(r"^/shared/|/(overview|rules|clusters|flexibility|events)$")
# Dash would ask for these only once a page's layout has come.
_CHART_SCRIPTS = (
    _PLOTLY_URL,
    "/_dash-component-suites/dash/dcc/async-graph.js",
    "/_dash-component-suites/dash/dcc/async-datepicker.js",  # The graph's script needs it.
)
_UNUSED_SCRIPT = re.compile(r'<script src="[^"]*/dash_table/[^"]*"></script>')


class App(dash.Dash):
    """A Dash app that draws with the part of plotly.js that we ship, and fetches it early."""

    def interpolate_index(self, *_: str, **parts: str) -> str:
        for each in _CHART_SCRIPTS if _WITH_CHARTS.search(request.path) else ():
            parts["css"] += f'<link rel="preload" as="script" fetchpriority="low" href="{each}">'
        parts["scripts"] = _UNUSED_SCRIPT.sub("", parts["scripts"])
        return super().interpolate_index(**parts)

    def _config(self) -> dict[str, Any]:
        # In the browser, `serve_locally` decides only whether `plotlyjs_url` is heeded.
        return {**super()._config(), "serve_locally": False, "plotlyjs_url": _PLOTLY_URL}
