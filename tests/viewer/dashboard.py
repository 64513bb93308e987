"""The dashboard's routes within this process, and what its tests share."""

from starlette.testclient import TestClient

from memlog import access
from memlog.events import Summary, TurnDistilled, Wording, new_event
from memlog.server.app import create_app
from memlog.server.pipeline import Pipeline
from tests.scripts import Script


class Routes:
    """The worker's application without its chores, which is quick to start."""

    def __init__(self, box):
        app = create_app(box.home.create(), "token", Pipeline(box.home, lambda: True))
        headers = {"Authorization": "Bearer token"}
        self.client = TestClient(app, "http://localhost/viewer/api/", headers=headers)

    def get(self, path, status=200, **parameters):
        return self._checked(self.client.get(path, params=parameters), status)

    def post(self, path, status=200, **body):
        return self._checked(self.client.post(path, json=body), status)

    def _checked(self, response, status):
        assert response.status_code == status, response.text
        return response.json()


def sitemap_session(box):
    script = (
        Script(box.project).prompt("🙂 Add a sitemap").edit("urls.py", "old_route", "new_route")
    )
    script.bash("pytest", "3 passed")
    return script.reply("Done.\n\nNext steps:\n1. Ping search engines\n2. Add robots.txt").store(
        box
    )


def distil(box, title, **summary):
    """As the distiller's answer about the only call reaches the log."""
    [(key, session, at)] = box.sql("SELECT key, session_id, at FROM observations")
    answer = TurnDistilled(
        inputs=(key,),
        covers=(key,),
        through=at,
        notes={key: Wording(title=title, type="feature", narrative="It lists every post.")},
        summary=Summary(request="Add a sitemap", **summary),
        model="mock",
        prompt_version=1,
        input_tokens=1,
        output_tokens=1,
    )
    with access.writing(box.home) as gate:
        gate.record(new_event(answer, session=session))


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()
