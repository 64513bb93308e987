"""A user's machines, each with a home and a clone of the blog."""

import subprocess

from memlog import access
from memlog.curation import forgetting, purging
from memlog.events import MemoryRemembered, new_event
from memlog.exchange.sync import syncing
from memlog.log.store import EventLog
from memlog.projections import updating
from tests.sandbox import Sandbox
from tests.scripts import Script
from tests.sync.postgres import sql

_COMPARED = (
    "SELECT key, session_id, project_id, prompt_number, at, content FROM user_prompts",
    "SELECT key, session_id, project_id, prompt_number, at, content FROM replies",
    "SELECT key, session_id, project_id, type, title, narrative, facts FROM observations",
    "SELECT key, value, project_id, created_at, access_count FROM memories",
    "SELECT sdk_session_id, project, status, created_at FROM sdk_sessions",
    "SELECT session_id, request, completed, next_steps FROM session_summaries",
    "SELECT * FROM projects",
)


class Machine(Sandbox):
    def __init__(self, root, url, projects):
        super().__init__(root)
        self.url = url
        self.share(*projects)
        for command in ("init", "remote add origin git@example.com:dev/blog.git"):
            subprocess.run(
                ["git", *command.split()], cwd=self.project, env=self.env, capture_output=True
            )

    def share(self, *projects, **settings):
        self.configure(SYNC_URL=self.url, SYNC_PROJECTS=projects, **settings)

    def sync(self):
        outcome = syncing.sync(self.home)
        updating.update(self.home, ["tables"])
        return outcome

    def work(self, prompt, folder="blog"):
        return Script(self.root / folder).prompt(prompt).edit("site.py").reply("Done.").store(self)

    def record(self, body, **envelope):
        """Returns the event's key."""
        event = new_event(body, **envelope)
        with access.writing(self.home) as gate:
            gate.record(event)
        return event.key

    def remember(self, name, place=None):
        memory = MemoryRemembered(name=name, value="so it is", category="fact", author="user")
        return self.record(memory, place=place)

    def forget(self, **selection):
        plan = forgetting.plan(self.home, forgetting.Selection(**selection))
        assert plan.events
        forgetting.forget(self.home, plan.tombstone)

    def purge(self, **selection):
        self.forget(**selection)
        purging.purge(self.home)

    def prompts(self):
        return {content for (content,) in self.sql("SELECT content FROM user_prompts")}

    def rows(self):
        """The tables, ids aside."""
        return [sorted(self.sql(query)) for query in _COMPARED]

    def events(self):
        with EventLog(self.home) as log:
            return {row.key: row._replace(seq=0) for row in log.rows()}


def sync_all(*machines):
    return [machine.sync() for machine in machines]


def on_server(url):
    """All that it holds, as text."""
    return "".join(line.decode() for (line,) in sql(url, "SELECT line FROM memlog.events"))
