"""A team's server, as the Procfile runs it: gunicorn and a worker on Postgres, behind a sign-in."""

from urllib.parse import urlsplit

import requests

from harness.servers import Server
from harness.workers import Command, Gunicorn
from services.access import tokens, users

PASSWORD = "a long enough password"


class TeamServer(Server):
    """It has two accounts, named after their roles: "analyst" and "viewer"."""

    def __init__(self, folder, database_url, processes=2):
        self._processes, self._commands, self._cookies = processes, [], {}
        super().__init__(folder, settings={"DATABASE_URL": database_url})

    def start(self):
        with self.store():  # This migrates it, and the commands inherit its settings.
            if not users.any_users():
                for role in ("analyst", "viewer"):
                    users.add_user(role, role, PASSWORD)
            worker = Command(self.folder, "worker")
            web = Gunicorn(self.folder, self._processes, self.port)
        self._commands += [worker, web]
        self.url, self.port = web.url, urlsplit(web.url).port

    def stop(self):
        for each in self._commands[-2:]:
            each.kill()

    def logged(self):
        return "".join(each.log.read_text() for each in self._commands)

    def _api_headers(self):
        with self.store():
            return {"Authorization": f"Bearer {tokens.new_api_token('Tests', 'viewer')}"}

    def sign_in(self, page, role="analyst"):
        """Each role fills in the form once, and its pages share that session."""
        if role not in self._cookies:
            form = {"name": role, "password": PASSWORD}
            answer = requests.post(f"{self.url}/login", form, allow_redirects=False)
            assert answer.status_code == 303, answer.text
            where = {"domain": "127.0.0.1", "path": "/", "secure": True}
            self._cookies[role] = [
                {"name": each.name, "value": each.value, **where} for each in answer.cookies
            ]
        page.context.add_cookies(self._cookies[role])
