"""A user who plants a new word wherever text can come in, and an agent that repeats them all."""

import json
import os
import random
import re
import subprocess
import time
from collections import defaultdict

from starlette.applications import Starlette
from starlette.testclient import TestClient

from memlog import access, clock
from memlog.capture import spool
from memlog.curation import lessons
from memlog.curation.pausing import set_paused
from memlog.exchange.importers import importing
from memlog.memories import MemoryStore
from memlog.recall.context import answers
from memlog.server.claude_mem.routes import ROUTES
from tests.faults.machine import Session
from tests.importers.stores import ClaudeMem

WORD = re.compile(r"zq[bcdfghjkmnpqrtvwxz]{10}")
EXCLUDED = "taxes"
_LESSONS = (
    "Lesson (decision): The feed is built at night by a job of its own, since readers {}waited.",
    "Lesson (open): The sitemap still lacks the archive pages of the last {}years and months.",
    "Lesson (preference): Always run the linter and the type checker before any {}commit here.",
)


class Live(Session):
    """Its hooks fire as things happen, in the turns for which it has any."""

    def __init__(self, box, folder, is_hooked):
        self.box, self.is_hooked = box, is_hooked
        super().__init__(folder)

    def _hook(self, event, **fields):
        path = self.box.root / f"transcripts/{self.id}.jsonl"
        if self.is_hooked:
            super()._hook(event, transcript_path=str(path), **fields)
            self.spool(self.box.home)

    def deliver(self):
        self.write(self.box.root / "transcripts")
        (self.capture if self.is_hooked else self.read_in)(self.box.home)


class Planter:
    def __init__(self, seed, box):
        self.chance, self.box, self.home = random.Random(seed), box, box.home
        self.now = clock.from_iso("2026-03-02T09:00:00Z")
        self.ways = {}  # by word: how it came in
        self.kept_out = set()
        self.by_session = defaultdict(set)
        self.sessions = []
        self.heard = defaultdict(list)  # the words in each session's context
        self.spoiled = set()  # sessions whose agent has seen an excluded folder
        self.is_paused = False
        self._git("config", "user.email", "dev@example.com")
        self._git("config", "user.name", "Dev")
        self._git("commit", "--allow-empty", "-m", "Begin")

    def tick(self):
        """The clock, which is the test's own so that git's can agree with it."""
        self.now += clock.SECOND // 10
        return self.now

    def word(self, way, session="", *, kept_out=False, may_be_private=True):
        word = "zq" + "".join(self.chance.choices("bcdfghjkmnpqrtvwxz", k=10))
        is_private = may_be_private and self.chance.random() < 0.04
        self.ways[word] = way + " (private)" * is_private + " (paused)" * self.is_paused
        self.by_session[session].add(word)
        self.heard[session].append(word)
        if kept_out or is_private or self.is_paused:
            self.kept_out.add(word)
        return f"<private>{word}</private>" if is_private else word

    def lessons(self):
        return access.read(self.home, lambda db: lessons.listed(db, "", everything=True))

    def plant(self):
        self.now += 20 * clock.MINUTE
        ways = [self.turn] * 6 + [self.fork, self.visit, self.elsewhere, self.paused_turn]
        ways += [self.memory, self.memory_file, self.claude_mem, self.http]
        self.chance.choice(ways)()

    def turn(self, session=None):
        if not session and (not self.sessions or self.chance.random() < 0.5):
            self.sessions.append(self._start())
        session = session or self.chance.choice(self.sessions)
        session.is_hooked, ids = self.chance.random() < 0.6, [each.id for each in self.lessons()]

        def word(way, **options):
            is_the_agents = way in ("reply", "lesson", "plan", "to-do")
            is_out = is_the_agents and session.id in self.spoiled
            return self.word(way, session.id, kept_out=is_out, **options)

        session.prompt(f"Please add the {word('prompt')} page to the site")
        session.bash(f"make {word('input')}", word("output")).edit("site.py", new=word("edit"))
        if self.chance.random() < 0.3:
            session.plan(f"# Build {word('plan')}\n\nIt takes two steps.")
        if self.chance.random() < 0.3:
            session.todos(pending=[f"Ship {word('to-do')}"])
        if self.chance.random() < 0.3:
            self._commit(session, f"Add {word('commit', may_be_private=False)}")
        added = f"{word('lesson')} " if self.chance.random() < 0.6 else ""
        lesson = self.chance.choice(_LESSONS).format(added) * (self.chance.random() < 0.7)
        if lesson and ids and self.chance.random() < 0.2:
            lesson += f" Replaces: #{self.chance.choice(ids)}"
        if added and not lesson:
            session.aside(added)
        said = word("reply", may_be_private=False)
        session.reply(f"Added {said}.\n\nNext steps:\n1. Announce {said}\n\n{lesson}")
        self._retell(session)
        session.deliver()

    def fork(self):
        for parent in self.chance.sample(self.sessions, min(len(self.sessions), 1)):
            fork = Live(self.box, self.box.project, is_hooked=False)
            for record in (each for each in parent.records if "uuid" in each):
                origin = record.get("forkedFrom", {"sessionId": parent.id})
                fork.records.append(record | {"sessionId": fork.id, "forkedFrom": origin})
            self.heard[fork.id] += self.heard[parent.id]
            self.spoiled |= {fork.id} if parent.id in self.spoiled else set()
            self.sessions.append(fork)
            self.turn(fork)

    def visit(self):
        self.sessions.append(session := self._start())
        found = self.word("visit", session.id, kept_out=True)
        session.prompt("Compare").read(f"../{EXCLUDED}/a.txt", found).reply(f"It says {found}")
        session.deliver()
        self.spoiled.add(session.id)
        session.prompt("What was that again?").reply(f"It said {found}").deliver()

    def elsewhere(self):
        """In an excluded folder, or off the record."""
        is_marked = self.chance.random() < 0.5
        session = Live(self.box, self.box.project if is_marked else self.box.root / EXCLUDED, True)
        word = self.word("session left out", kept_out=True, may_be_private=False)
        session.prompt(word + " [memlog:off]" * is_marked).edit("site.py", new=word)
        if is_marked:
            self._commit(session, word)
        session.reply(_LESSONS[0].format(f"{word} ")).deliver()

    def paused_turn(self):
        self.is_paused = set_paused(self.home, True)
        self.now += clock.MINUTE
        self.chance.choice([self.turn, self.turn, self.http])()
        self.now += clock.MINUTE
        self.is_paused = not set_paused(self.home, False)

    def memory(self):
        store = MemoryStore.in_home(self.home, str(self.box.project))
        name = self.word("memory's name", may_be_private=False)
        store.remember(name, f"Ask {self.word('memory')}", project=self.chance.choice(["", "."]))

    def memory_file(self):
        project = re.sub(r"[^A-Za-z0-9]", "-", str(self.box.project))
        path = self.box.config / "projects" / project / f"memory/{len(self.ways)}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"The client is {self.word('memory file')}.")
        importing.import_paths(self.home, [path])

    def claude_mem(self):
        id_ = f"imported-{len(self.ways)}"
        store = ClaudeMem(self.box.root / f"transcripts/{id_}.db").session(id_)
        store.prompt(f"Fix {self.word('imported prompt', id_)}")
        store.observation(f"Chose {self.word('imported note', id_)}", type="decision")
        step = self.word("imported summary", id_)
        store.summary("Fix it", completed=f"Did {step}", next_steps=f"Do {step}").db.close()
        importing.import_paths(self.home, [store.path])

    def http(self):
        id_, app = f"posted-{len(self.ways)}", Starlette(routes=ROUTES)
        app.state.home = self.home
        common = {"contentSessionId": id_, "cwd": str(self.box.project)}
        for route, body in {
            "init": {"prompt": f"Fix {self.word('posted prompt', id_)}"},
            "observations": {"tool_name": "Look", "tool_response": self.word("posted call", id_)},
            "summarize": {"last_assistant_message": f"Did {self.word('posted reply', id_)}"},
        }.items():
            TestClient(app).post(f"/api/sessions/{route}", json=common | body).raise_for_status()

    def offer_again(self):
        """All that ever came from a file, and what git shows to a new session."""
        for path in self.box.config.rglob("*.md"):
            (draft := path.with_suffix(".new")).write_text(path.read_text() + " More.")
            draft.replace(path)
        sources = (self.box.root / "transcripts", self.box.config / "projects")
        importing.import_paths(self.home, [path for path in sources if path.exists()])
        self._start().capture(self.home)

    def _start(self):
        """It is told what there is."""
        session = Live(self.box, self.box.project, is_hooked=True)
        answers.answer(self.home, spool.waiting(self.home)[-1].read_bytes(), time.time() + 60)
        return session

    def _retell(self, session):
        heard = self.heard[session.id]
        if self.chance.random() < 0.4:
            said = [w for w in heard if self.ways[w].startswith(("prompt", "reply"))]
            name = {"type": "ai-title", "aiTitle": " ".join(said[:3]), "sessionId": session.id}
            session.records.append(name)
        if self.chance.random() < 0.3:
            session.compacted(f"So far: {' '.join(heard)}")

    def _commit(self, session, subject):
        (self.box.project / "site.py").write_text(subject)
        self.now += 5 * clock.SECOND
        self._git("add", "site.py")
        printed = self._git("commit", "-m", subject)
        session.bash(f"git commit -m {json.dumps(subject)}", printed)

    def _git(self, *arguments):
        date = f"{self.now // clock.SECOND} +0000"
        env = os.environ | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        command = ["git", "-C", self.box.project, *arguments]
        return subprocess.check_output(command, env=env, text=True)
