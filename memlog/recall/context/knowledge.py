"""A project's lessons, memories and shared lessons, in one list with a small index.

A process keeps the last few in memory, until the tables or the repository's file change.
"""

import re
import sqlite3
import threading
import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

import tantivy
from msgspec import Struct

from memlog import access, clock, languages, words
from memlog.events.lessons import LessonKey
from memlog.home import Home
from memlog.projections.tables import lessons, memories
from memlog.projections.tables.rows import as_json
from memlog.projections.vectors.passages import digest
from memlog.recall.context import shared_file
from memlog.recall.context.situation import Situation
from memlog.recall.search.keywords import any_of, idf
from memlog.recall.search.terms import Term, words_in
from memlog.session.mentions import bare, paths_in

_PROJECTS = 4
_HEAP = 15_000_000  # the least that tantivy takes
_FEW = 30  # among fewer items than this, a word's count says little of its rarity
_FOLDER = re.compile(r"[\w.-]+/[\w/-]*")
_REPEAT = 4
_TELLING = 16  # words of a lesson, by which to find others like it


class Known(Struct, frozen=True, kw_only=True):
    id: str
    voice: Literal["agent", "user", "repository"]
    kind: str  # of a lesson, or a memory's category
    text: str
    when: str = ""
    at: int = 0
    sessions: int = 1
    session_id: str = ""
    agent: str = ""
    branch: str = ""  # to which it is confined so far
    replaced_on: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    record: int = 0
    lesson: LessonKey | None = None
    name: str = ""  # a memory's key

    @property
    def applies_when(self) -> str:
        """The words for when it matters."""
        return self.when or self.name or self.text

    def is_of_another_branch(self, here: str) -> bool:
        """A trap or a preference holds wherever it was learned."""
        return self.kind in ("decision", "open") and self.branch not in ("", here)

    @property
    def topic(self) -> str:
        """A new wording is news to a session that was told the old one."""
        return f"{self.id} {zlib.crc32(self.text.encode())}"


class Knowledge:
    def __init__(self, items: Sequence[Known]) -> None:
        self.items = items  # the latest first
        self.memories = {item.record: item for item in items if item.name}
        self.rarest = idf(1, max(len(items), _FEW))
        lessons = (item for item in items if item.lesson)
        # Each further session that learned one counts as much as being _REPEAT times as recent.
        ranked = enumerate(lessons, 1)
        self.foremost = [
            item
            for _, item in sorted(
                ranked, key=lambda each: each[0] / _REPEAT ** min(each[1].sessions, 9)
            )
        ]
        self.by_topic = {item.topic: item for item in items}
        self.words_of = lru_cache(1024)(words_in)
        self.rarity = lru_cache(8192)(self._rarity)
        self.by_digest = lru_cache(1)(self._by_digest)

    def prepare(self) -> None:
        """Make now what is otherwise made on first use."""
        _ = self.items and (self._index, self._by_name)

    def about_file(self, path: str) -> Iterator[Known]:
        """Those that name it, latest first, and then those whose `When:` names its folder."""
        for name, item in self._by_name.get(path.rpartition("/")[2], ()):
            others = [each for each in item.files if f"/{each}".endswith(f"/{name}")]
            if path in others or (f"/{path}".endswith(f"/{name}") and set(others) <= {name}):
                yield item
        for folder in PurePosixPath(path).parents:
            yield from (
                item
                for name, item in self._by_name.get(f"{folder.name}/", ())
                if f"/{folder}".endswith(f"/{name}")
            )

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, Known]]]:
        """By the last part of each path that they name."""
        found = defaultdict(list)
        for item in self.items:
            for path in dict.fromkeys(paths_in(f"{item.text} {item.when}")):
                found[path.rpartition("/")[2]].append((path, item))
            for path in _FOLDER.findall(item.when):
                found[path.strip("/").rpartition("/")[2] + "/"].append((path.strip("/"), item))
        return found

    def _by_digest(self, model: str) -> dict[str, Known]:
        return {digest(model, item.text): item for item in self.items}

    @cached_property
    def _index(self) -> tantivy.Index:
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("number", fast=True)
        for field in ("text", "when"):
            builder.add_text_field(field, tokenizer_name="memlog")
        builder.add_text_field("stem", tokenizer_name="raw", index_option="basic")
        index = tantivy.Index(builder.build())
        index.config_reader("manual")
        index.register_tokenizer("memlog", words.ANALYZER)
        writer = index.writer(_HEAP, num_threads=1)
        for number, item in enumerate(self.items):
            text, when = f"{item.name} {item.text}", item.when or item.name
            fields = {"text": words.indexed(f"{text} {item.when}"), "when": words.indexed(when)}
            writer.add_json(as_json(fields | {"number": number, "stem": languages.stems_in(text)}))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        return index

    def _rarity(self, term: Term) -> float:
        searcher = self._index.searcher()
        uses = min(searcher.doc_freq("text", token) for token in term)
        return idf(max(uses, 1), max(searcher.num_docs, _FEW))

    def likeness(self, one: Known, other: Known) -> float:
        """The share of the weight of the shorter one's words that the other has too."""
        ours, theirs = (self.words_of(f"{each.text} {each.when}") for each in (one, other))
        shared, *wholes = (sum(map(self.rarity, each)) for each in (ours & theirs, ours, theirs))
        return shared / (min(wholes) or 1)

    def most_like(self, item: Known) -> list[Known]:
        rarest = sorted(self.words_of(item.text), key=lambda word: (-self.rarity(word), word))
        return [each for each, _ in self.best(rarest[:_TELLING], (), 4) if each is not item]

    def best(
        self, terms: Sequence[Term], stems: Sequence[str], limit: int
    ) -> list[tuple[Known, float]]:
        """By BM25."""
        if not (self.items and terms):
            return []
        schema, searcher, query = self._index.schema, self._index.searcher(), tantivy.Query
        clauses = [query.term_query(schema, "stem", stem, "basic") for stem in stems]
        clauses = [query.boost_query(any_of(clauses), 0.1)]
        for field in ("text", "when"):
            plain = (
                query.phrase_query(schema, field, list(term))
                if len(term) > 1
                else query.term_query(schema, field, term[0])
                for term in terms
            )
            clauses.append(any_of(plain))
        hits = searcher.search(any_of(clauses), limit, False).hits
        numbers = searcher.fast_field_values("number", [address for _, address in hits])
        return [
            (self.items[int(n or 0)], score) for n, (score, _) in zip(numbers, hits, strict=True)
        ]


class _Scope(NamedTuple):
    home: Path
    project_id: str
    shared: shared_file.Shared


_lock = threading.Lock()
_recent: OrderedDict[_Scope, tuple[object, Knowledge]] = OrderedDict()


def knowledge_of(situation: Situation) -> Knowledge:
    shared = shared_file.lessons_of(situation.checkout)
    return _current(situation.db, _Scope(situation.home.path, situation.project_id, shared))


def refresh(home: Home) -> None:
    """Ahead of the next hook, which can't wait for thousands of lessons to be indexed."""
    for scope in [scope for scope in list(_recent) if scope.home == home.path]:
        access.on_snapshot(home, partial(_current, scope=scope)).prepare()


def _current(db: sqlite3.Connection, scope: _Scope) -> Knowledge:
    revision = lessons.revision(db, scope.project_id), clock.now() // clock.DAY
    with _lock:
        known_at, knowledge = _recent.pop(scope, (None, None))
        if not knowledge or known_at != revision:
            knowledge = Knowledge(list(_items(db, scope.project_id, scope.shared)))
        _recent[scope] = revision, knowledge
        while len(_recent) > _PROJECTS:
            _recent.popitem(last=False)
    return knowledge


def _items(db: sqlite3.Connection, project_id: str, shared: shared_file.Shared) -> Iterator[Known]:
    own = lessons.of_project(db, project_id) if project_id else []
    now = clock.now()
    for each in own:
        if each.as_of(now).stands:
            yield Known(
                id=each.id,
                voice="user" if each.is_kept else "agent",
                kind=each.kind,
                text=each.text,
                when=each.when,
                at=each.at,
                sessions=each.sessions,
                session_id=each.session_id if each.sessions == 1 else "",
                branch=each.branch,
                replaced_on=each.replaced_on,
                files=each.files,
                record=each.record,
                lesson=each.key,
            )
    in_force = memories.in_force(db, project_id)
    for row in sorted(in_force, key=lambda row: (row["author"] != "user", not row["project_id"])):
        yield Known(
            id=str(row["id"]),
            voice=row["author"],
            kind=row["category"],
            text=row["value"],
            at=row["at"],
            agent=row["agent"],
            record=row["id"],
            name=row["key"],
        )
    # The user's own copy, and what they have made of it, goes before the repository's.
    known = {bare(each.text) for each in own} if shared.lessons else set()
    for lesson in shared.lessons:
        if bare(lesson.text) not in known:
            files = tuple(path for path in paths_in(f"{lesson.text} {lesson.when}") if "/" in path)
            yield Known(
                id="",
                voice="repository",
                kind=lesson.kind,
                text=lesson.text,
                when=lesson.when,
                files=files,
            )
