"""A user who does things at random on two machines, and a plain model of what must then show."""

import os
import random
import signal
import sys
from dataclasses import dataclass
from itertools import count

from memlog import clock
from memlog.admin import replaying
from memlog.capture.ingest import ingest
from memlog.curation import correcting, forgetting, purging
from memlog.curation.pausing import set_paused
from memlog.exchange import exporting
from memlog.exchange.importers import importing
from memlog.memories import MemoryStore
from memlog.projections import updating
from memlog.projections.registry import LIGHT
from memlog.recall.search.query import Query
from memlog.recall.search.searching import search
from tests.faults.machine import Session, clock_off_by, forget, records
from tests.scripts import Script

_OFFSETS = (-clock.DAY, -clock.HOUR, 0, clock.HOUR, clock.DAY)


@dataclass(eq=False)
class Item:
    word: str  # that nothing else holds
    kind: str  # prompt, memory or correction
    session: str = ""
    is_recent: bool = True
    corrects: "Item | None" = None
    is_undone: bool = False


class Run:
    """The machines exchange their logs through the server if they have one, or else by export."""

    def __init__(self, seed, machines):
        self.chance, self.machines, self.steps = random.Random(seed), machines, []
        self.offsets = {machine: self.chance.choice(_OFFSETS) for machine in machines}
        self.paused = dict.fromkeys(machines, False)
        self.sessions = {machine: [] for machine in machines}
        self.items, self.forgets, self.purged, self.withheld = [], [], set(), []

    def go(self, steps):
        acts = [
            *(self.work, self.work, self.work, self.import_old_work, self.import_again),
            *(
                self.remember,
                self.correct,
                self.uncorrect,
                self.pause_or_resume,
                self.jump,
                self.jump,
                self.move,
            ),
            *(self.forget_word, self.forget_session, self.forget_recent, self.restore),
            *(self.purge, self.replay),
        ]
        for act in (*self.chance.choices(acts, k=steps), self.move):
            self.steps.append(act.__name__)
            with clock_off_by(self.offsets[self.here]):
                act()
                self.check()
        for machine in self.machines:
            assert not any(replaying.check(machine.home, list(LIGHT)).values()), self.steps

    @property
    def here(self):
        return self.machines[0]

    def work(self):
        sessions, word = self.sessions[self.here], self._word()
        if not sessions or self.chance.random() < 0.4:
            sessions.append(Session(self.here.project))
        session = self.chance.choice(sessions)
        is_read = self.chance.random() < 0.5
        # Only a transcript names the branch, and one that is read after a forget is news.
        _fill(session, word, word if is_read else "main").spool(self.here.home)
        self._killed(lambda: (ingest(self.here.home), updating.update(self.here.home)))
        session.capture(self.here.home)
        if self.paused[self.here]:
            self.withheld.append(word)
        else:
            self.items.append(Item(word, "prompt", session.id))
        if is_read:
            session.read_in(self.here.home)

    def import_old_work(self):
        script = _fill(Script(self.here.project), word := self._word(), word)
        importing.import_paths(self.here.home, [script.write(self.here.root)])
        self.items.append(Item(word, "prompt", script.id, is_recent=False))

    def import_again(self):
        for session in self.sessions[self.here]:
            session.read_in(self.here.home)

    def remember(self):
        MemoryStore.in_home(self.here.home).remember("note", word := self._word())
        self.items.append(Item(word, "memory"))

    def correct(self):
        for item in self._some_prompt():
            correcting.correct(self.here.home, self._record_of(item).id, word := self._word())
            self.items.append(Item(word, "correction", item.session, corrects=item))

    def uncorrect(self):
        for item in self._some_prompt():
            if (shown := self._shown_for(item)) is not item:
                correcting.uncorrect(self.here.home, self._record_of(item).id)
                shown.is_undone = True

    def pause_or_resume(self):
        self.paused[self.here] ^= True
        assert set_paused(self.here.home, self.paused[self.here])

    def jump(self):
        self.offsets[self.here] = self.chance.choice(_OFFSETS)

    def move(self):
        self._exchange()
        self.check()
        self.machines.reverse()

    def forget_word(self):
        for item in self._some_prompt():
            self._forget({item}, matching=item.word)

    def forget_session(self):
        for item in self._some_prompt():
            self._forget({i for i in self.items if i.session == item.session}, session=item.session)
            for sessions in self.sessions.values():
                sessions[:] = [session for session in sessions if session.id != item.session]

    def forget_recent(self):
        self._forget({i for i in self.items if i.is_recent}, since=clock.now() - 5 * clock.DAY)

    def restore(self):
        if self.forgets:
            self.forgets.pop()
            forgetting.restore(self.here.home)
            self._exchange()  # what was forgotten before it left is only on its own machine

    def purge(self):
        self.purged = set(filter(self._is_hidden, self.items))
        self.forgets = []
        self._killed(lambda: purging.purge(self.here.home))
        purging.purge(self.here.home)

    def replay(self):
        self._killed(lambda: replaying.replay(self.here.home, list(LIGHT)))

    def check(self):
        home, visible = self.here.home, [i for i in self.items if not self._is_hidden(i)]
        expected = [self._shown_for(item) for item in visible if item.kind == "prompt"]
        expected += [item for item in visible if item.kind == "memory"][-1:]
        shown = [record.text.split()[-1] for record in records(home, "prompt", "memory")]
        assert sorted(shown) == sorted(item.word for item in expected), self.steps
        for item in self.chance.sample(self.items, min(len(self.items), 2)):
            hits = search(home, Query(text=item.word, mode="keyword")).results
            assert hits or item not in expected, self.steps
            assert not (hits and self._is_hidden(item)), (hits, self.steps)
        files = {path: path.read_bytes() for path in home.path.rglob("*") if path.is_file()}
        for word in (*self.withheld, *(item.word for item in self.purged)):
            assert not [path for path, data in files.items() if word.encode() in data], self.steps

    def _is_hidden(self, item):
        named = item in self.purged or any(item in each for each in self.forgets)
        return named or bool(item.corrects and self._is_hidden(item.corrects))

    def _shown_for(self, prompt):
        corrections = (i for i in self.items if i.corrects is prompt and not i.is_undone)
        return [prompt, *(item for item in corrections if not self._is_hidden(item))][-1]

    def _record_of(self, prompt):
        word = self._shown_for(prompt).word
        return next(record for record in records(self.here.home, "prompt") if word in record.text)

    def _some_prompt(self):
        prompts = [i for i in self.items if i.kind == "prompt" and not self._is_hidden(i)]
        return self.chance.sample(prompts, min(len(prompts), 1))

    def _forget(self, items, **selection):
        forget(self.here.home, **selection)
        self.forgets.append(items)

    def _exchange(self):
        for source, target in (self.machines, self.machines[::-1]):
            if source.url:
                source.sync(), target.sync()
            else:
                file = source.root / "export.jsonl"
                file.write_bytes(b"".join(exporting.export(source.home)))
                importing.import_paths(target.home, [file])
                purging.finish(target.home)

    def _killed(self, work):
        """Now and then, begin the work in a process that dies after some number of calls."""
        left = int(10 ** self.chance.uniform(3, 5))
        if self.chance.random() < 0.5:
            return
        if pid := os.fork():
            os.waitpid(pid, 0)
            return
        calls = count()
        try:
            sys.setprofile(lambda *_: next(calls) > left and os.kill(os.getpid(), signal.SIGKILL))
            work()
        finally:
            os._exit(0)

    def _word(self):
        return "".join(self.chance.choices("bcdfghjklmnpqrtvwxz", k=12))


def _fill(script, word, branch):
    """The word goes into every kind of event and table that a session can fill."""
    script.prompt(f"Always run the linter before you commit {word}").on(branch)
    script.bash(f"make {word}", word).edit(f"{word}.py")
    script.reply(f"We decided on {word}.\n\nNext steps:\n1. Deploy {word}").on("main")
    return script.compacted(f"So far: {word}")
