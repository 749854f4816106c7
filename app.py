"""Builds the Dash app. `python app.py` runs everything; `gunicorn app:server` serves the pages."""

import sys

if __name__ == "__main__":  # The command starts the worker first, and then imports this module.
    from services.cli import main

    main(["serve", *sys.argv[1:]])
    sys.exit()

import pages
from pages.framework import frame, index
from pages.framework.guests import is_for_guests
from services.web import api, guard, health, responses, tus

app = index.App(
    __name__,
    title="Coload",
    update_title=None,
    assets_folder=str(index.ASSETS),
    assets_path_ignore=["vendor"],  # These scripts are loaded only when they are needed.
    index_string=index.INDEX,
    use_pages=True,
    pages_folder="",
    include_pages_meta=False,
    routing_callback_inputs=frame.ROUTING_INPUTS,
    on_error=frame.show_error,
    hooks=frame.HOOKS,
    compress=True,
    enable_mcp=False,
    # Without this, Dash puts the first visitor's rendered pages into everyone's index HTML.
    suppress_callback_exceptions=True,
)
app.layout = frame.layout()
pages.register()

server = app.server
server.register_blueprint(tus.blueprint)
server.register_blueprint(api.blueprint)
server.register_blueprint(api.no_api)
guard.protect(server, is_for_guests)
responses.install(server, app.csp_hashes)
health.install(server)
