import pytest

from memlog.importers import importing
from memlog.projections import updating
from memlog.projections.store import open_tables
from memlog.projections.summaries import decisions, queries, steps, work
from tests.scripts import Script


class OnBranch(Script):
    branch = "main"

    def on(self, branch):
        self.branch = branch
        return self

    def commit(self, subject, body=""):
        command = f"git commit -m '{subject}'" + (f" -m '{body}'" if body else "")
        return self.bash(command, f"[{self.branch} 1a2b3c4] {subject}")

    def _record(self, role, content, **fields):
        return super()._record(role, content, **{"gitBranch": self.branch} | fields)


class Project:
    """Sessions, and what is derived from them. Asking imports those that are new."""

    def __init__(self, box):
        self.box = box
        self.scripts = []

    def session(self, branch="main", **options):
        self.scripts.append(OnBranch(self.box.project, **options).on(branch))
        return self.scripts[-1]

    def read(self, reader, *arguments):
        home = self.box.home
        importing.import_paths(home, [each.write(self.box.root / "in") for each in self.scripts])
        updating.update(home, ["tables", "summaries"])
        with open_tables(home.tables) as db:
            assert not db.execute("SELECT * FROM skipped").fetchall()
            return reader(db, *arguments)

    @property
    def id(self):
        return self.read(work.latest)[0].project_id

    def pieces(self, script):
        return self.read(work.of_session, script.id)

    def account(self, script):
        return self.read(queries.accounts, [script.id])[script.id]

    def steps(self, branch=None):
        return self.read(steps.open_steps, self.id, branch)

    def open(self, branch=None):
        return [step.text for step in self.steps(branch)]

    def decided(self):
        return [each.text for each in self.read(decisions.standing, self.id)]


@pytest.fixture
def project(box):
    return Project(box)
