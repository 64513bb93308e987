"""What is kept out stays out, and what is purged is gone, whatever was made of it.

Each word comes in once. Models and corrections repeat the words that they are shown, so only
memlog's own account of what drew on what can take those copies along.
`LEAK_SEEDS=100` runs more seeds, and `LEAK_SEEDS=40:41` one of them.
"""

import json
import os
import random
from collections import defaultdict
from contextlib import closing, suppress
from functools import cache

import pytest

from memlog import access, clock
from memlog.curation import correcting, forgetting, lessons, purging, ticking
from memlog.distill import on_demand
from memlog.errors import MemlogError
from memlog.events import LessonJudged
from memlog.exchange import exporting
from memlog.log.hiding import hidden_now
from memlog.log.store import EventLog
from memlog.projections import updating
from memlog.projections.follower import follow
from memlog.projections.records import all_records
from memlog.projections.store import open_tables
from memlog.projections.tables import pieces
from memlog.projections.vectors.embedder import Embedder
from memlog.projections.vectors.passages import digest, passages
from memlog.projections.vectors.projection import Vectors
from memlog.recall.context import preview, told
from memlog.recall.search.query import Query
from memlog.recall.search.searching import search
from memlog.settings import Settings
from tests.distill.conftest import model, opted_in  # noqa: F401
from tests.distill.model import answer, note
from tests.leaks.planting import EXCLUDED, WORD, Planter
from tests.rig.mock_api import say
from tests.sync.conftest import machine, postgres, url  # noqa: F401
from tests.sync.machines import on_server

SEEDS = range(*map(int, os.environ.get("LEAK_SEEDS", "2").split(":")))


@cache
def embedder():
    return Embedder(Settings.model_fields["embedding_model"].default)


def words_in(text):
    return list(dict.fromkeys(WORD.findall(text)))


class Run(Planter):
    def __init__(self, seed, laptop, desktop):
        super().__init__(seed, laptop)
        self.desktop = desktop
        self.gone = set()
        self.spared = set()  # words that nobody asked to be rid of
        self.sent = []  # what the model should not have seen
        self.adopted = set()  # words of lessons that the user made their own
        self.digests = defaultdict(set)  # of the embedded passages that hold each word

    def echo(self, request):
        """The model."""
        document = json.loads(text := request.body["messages"][0]["content"])
        self.chance.shuffle(words := words_in(text))
        self.sent += [("a request to the model", word) for word in self.gone.intersection(words)]
        some = " ".join(words[:12])
        if isinstance(document, list):
            return say(f"Lesson ({self.chance.choice(['open', 'decision'])}): Mind {some}.")
        calls = [each["id"] for each in document["turn"] if each.get("action") == "edit"]
        notes = (note(id_, "Add the page", "decision", narrative=some) for id_ in calls)
        work = {"title": some, "outcome": some, "why": some, "failures": []}
        ended = {"reversed": list(document["decisions"])[:1], "finished": ["s1"]}
        return answer(*notes, **ended, learned=words[:8], next_steps=words[:1]) | {"work": work}

    def derive(self):
        acts = [self.correct] * 3 + [self.judge, self.judge, self.tick_off, self.distill]
        with suppress(MemlogError):  # such as for a lesson that is kept already
            self.chance.choice(acts)()

    def correct(self):
        ids = [record.id for record in self._records() if record.kind != "memory"]
        ids += [record.id for record in self._records() if record.kind == "summary"] * 4
        ids += [piece.id for piece in access.read(self.home, pieces.latest)] * 3
        for id_ in self._some(ids + [each.id for each in self.lessons()] * 3):
            with EventLog(self.home) as log:
                parts = access.read(self.home, lambda db: correcting.parts_of(db, log, id_))  # noqa: B023
            part, text = self.chance.choice(sorted(parts.items()))
            correcting.correct(self.home, id_, f"Really: {text}", part=part)

    def judge(self):
        for lesson in self._some(self.lessons()):
            verdict = self.chance.choice(["kept", "reworded", "dismissed"])
            lessons.judge(self.home, lesson.id, verdict, f"Really: {lesson.text}")
            self.adopted.update(words_in(lesson.text) if verdict != "dismissed" else ())

    def tick_off(self):
        ids = [each.id for each in self.lessons() if each.kind == "open"]
        ids += [step.id for p in access.read(self.home, pieces.with_steps) for step in p.steps]
        for id_ in self._some(ids):
            ticking.close_step(self.home, id_)

    def distill(self):
        for_lessons = self.chance.random() < 0.5
        parts, _ = on_demand.plan(self.home, None, "", for_lessons=for_lessons)
        assert not on_demand.distill(self.home, parts[:4]).stopped

    def spread(self):
        """To the indexes, the server and the other home."""
        for box in (self.box, self.desktop):
            box.sync()
            updating.update(box.home)
        with closing(Vectors(self.home, embedder())) as vectors, EventLog(self.home) as log:
            follow(vectors, log)
        for text, _ in (each for record in self._records() for each in passages(record)):
            for word in words_in(text):
                self.digests[word].add(digest(embedder().model, text))

    def forget(self):
        """Something that holds a word as it came in."""
        sources = self._sources()
        for word in self._some(sorted(sources.keys() - self.gone)):
            session, seq = sources[word]
            choices = [({"matching": word}, {word})]
            if session:
                choices.append(({"session": session}, self.by_session[session]))
            if seq in {record.id for record in self._records()}:
                choices += [({"ids": [str(seq)]}, {word})] * 3
            selection, words = self.chance.choice(choices)
            with suppress(MemlogError):  # the session has gone already
                plan = forgetting.plan(self.home, forgetting.Selection(**selection))
                forgetting.forget(self.home, plan.tombstone)
                if "matching" not in selection:
                    words = words - self._adopted_elsewhere()
                self.gone |= words
                self.spared -= self.by_session[session] if "session" in selection else set()
                self.spared -= {w for w, source in sources.items() if source == (session, seq)}
                self.sessions = [s for s in self.sessions if s.id != selection.get("session")]

    def check(self, texts):
        found = defaultdict(dict)
        for where, text in (*texts, *self.sent):
            for word in (self.gone | self.kept_out).intersection(words_in(text)):
                found[word][where] = None
        leaks = (f"{word}, of {self.ways[word]}, is in {', '.join(found[word])}" for word in found)
        assert not found, "\n".join(leaks)

    def shown(self):
        for home in (self.home, self.desktop.home):
            yield "context", preview.context(home, None, str(home.path.parent / "blog"))
            for line in map(bytes.decode, exporting.export(home, since=1)):
                yield f"the export's {json.loads(line).get('type')}", line
            for word in sorted(self.gone):
                hits = search(home, Query(text=word, mode="keyword")).results
                yield "search", f"{hits}"
        with open_tables(self.home.tables) as db:
            yield from (("told", f"{told.of_session(self.home, db, s.id)}") for s in self.sessions)

    def stored(self):
        for home in (self.home, self.desktop.home):
            # Chroma's graph is padded with its process's old memory, which here is the test's.
            for path in (p for p in home.path.rglob("*") if p.is_file() and p.suffix != ".bin"):
                text = path.read_bytes().decode("latin-1")
                yield f"{home.path.parent.name}: {path.name}", text
                if path.name.startswith(("embeddings", "ledger")):
                    yield from (
                        (path.name, w) for w in self.gone for d in self.digests[w] if d in text
                    )
        yield "server", on_server(self.box.url)
        yield from self._events()

    def lost(self):
        return {self.ways[word] for word in self.spared - self._sources().keys()}

    def _events(self):
        with EventLog(self.home) as log:
            return [(row.type, row.payload) for row in log.rows(blank=False)]

    def _sources(self):
        """By word, the session and the id of the event that brought it."""
        with EventLog(self.home) as log:
            rows = [row for row in log.rows(blank=False) if '"inputs"' not in row.payload]
        return {
            word: (row.session, row.seq) for row in rows[::-1] for word in words_in(row.payload)
        }

    def _adopted_elsewhere(self):
        """A lesson that the user made their own lasts while any message that teaches it does."""
        with EventLog(self.home) as log:
            hidden, verdicts = hidden_now(log), log.of_type(LessonJudged)
            left = [event.body for event in verdicts if event.key not in hidden]
        worded = {word for verdict in left for word in words_in(verdict.text)}
        return (self.adopted & worded) - {w for verdict in left for w in words_in(verdict.said)}

    def _records(self):
        return access.read(self.home, lambda db: list(all_records(db)))

    def _some(self, items):
        return self.chance.sample(items, min(len(items), 1))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.usefixtures("opted_in")
def test_no_word_outlasts_being_kept_out_or_purged(seed, machine, model, postgres, monkeypatch):  # noqa: F811
    monkeypatch.setattr(os, "urandom", random.Random(seed).randbytes)  # for keys and ids
    laptop, desktop = machine("laptop"), machine("desktop")
    laptop.share("*", EXCLUDED_PROJECTS=[EXCLUDED], COMPRESSOR="api", DAILY_TOKEN_BUDGET=10**7)
    desktop.share("*")
    run = Run(seed, laptop, desktop)
    monkeypatch.setattr(clock, "now", run.tick)
    model.replies += [run.echo] * 1000

    for step in range(12):
        run.plant()
        run.derive()
        run.derive()
        if step % 6 == 5:
            run.spread()
    run.check(run.stored())
    run.spared = run.ways.keys() - run.kept_out
    assert run.lost() == set()

    for _ in range(2):
        for _ in range(4):
            run.forget()
            run.derive()
        run.spread()
        run.check(run.shown())
        purging.purge(run.chance.choice([laptop, desktop]).home)
        desktop.sync()
        run.spread()
        run.check(run.stored())
        run.offer_again()
        run.derive()
        run.spread()
        run.check(run.stored())
        assert run.lost() == set()
    assert run.gone
    assert not any(map(postgres.files_holding, sorted(run.gone)[:3]))
