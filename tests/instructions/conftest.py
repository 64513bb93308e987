import itertools

import pytest

from memlog import access
from memlog.importers import importing
from memlog.instructions.standing import listed
from tests.scripts import Script

TASKS = (
    "Add paging to the archive",
    "Cache the feed for ten minutes",
    "Move the avatars to object storage",
    "Export the subscribers as CSV",
    "Send a digest every Monday",
)


class Person:
    """Someone who talks to an agent about the blog."""

    def __init__(self, box):
        self.box = box
        self._tasks = itertools.cycle(TASKS)

    def says(self, *prompts, **options):
        """Each in a session of its own. `{task}` is a different task each time."""
        scripts = [
            Script(self.box.project, **options)
            .prompt(prompt.replace("{task}", next(self._tasks)))
            .reply("Done.")
            for prompt in prompts
        ]
        self.store(*scripts)
        return scripts

    def store(self, *scripts):
        paths = [script.write(self.box.root / "transcripts") for script in scripts]
        importing.import_paths(self.box.home, paths)

    def instructions(self, everything=False):
        folder = str(self.box.project)
        return access.read(self.box.home, lambda db: listed(db, None, folder, everything))

    def texts(self):
        return [instruction.text for instruction in self.instructions()]


@pytest.fixture
def person(box):
    return Person(box)
