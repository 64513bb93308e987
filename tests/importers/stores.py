"""Small databases in the shapes of claude-mem's and claw's, and the samples where they exist."""

import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from memlog import clock
from memlog.exchange.importers import importing
from memlog.projections import updating
from tests.sandbox import SHARED

_CLAUDE_MEM = {
    "sdk_sessions": "{content}, {memory}, project, user_prompt, started_at, completed_at, status",
    "user_prompts": "{content}, prompt_text, created_at",
    "observations": "{memory}, project, type, title, subtitle, narrative, text, facts, concepts, "
    "files_read, files_modified, created_at, created_at_epoch",
    "session_summaries": "{memory}, project, request, investigated, learned, completed, "
    "next_steps, notes, created_at",
}


class Store:
    """It stays open, like a running tool's, so its rows are only in the WAL."""

    def __init__(self, path, tables):
        self.path = Path(path)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.execute("PRAGMA journal_mode = WAL")
        self.db.execute("PRAGMA synchronous = OFF")
        for table, columns in tables.items():
            self.db.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {columns})")

    def insert(self, table, row):
        values = [json.dumps(v) if isinstance(v, list) else v for v in row.values()]
        marks = ", ".join("?" * len(row))
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", values)
        return self


class ClaudeMem(Store):
    """Rows belong to the session that was added last, each a minute after the one before."""

    def __init__(self, path, version=13):
        self._content, self._memory = (
            ("content_session_id", "memory_session_id")
            if version > 8
            else ("claude_session_id", "sdk_session_id")
        )
        names = {"content": self._content, "memory": self._memory}
        super().__init__(path, {name: c.format(**names) for name, c in _CLAUDE_MEM.items()})
        if version > 8:
            self.db.execute("ALTER TABLE sdk_sessions ADD platform_source")
        self._at = clock.from_iso("2026-01-05T09:00")

    def session(self, id_, project="blog", **columns):
        self._session, self._project = id_, project
        row = {self._content: id_, **self._link(), "started_at": self._tick()}
        return self.insert("sdk_sessions", row | {"status": "completed"} | columns)

    def prompt(self, text):
        row = {self._content: self._session, "prompt_text": text, "created_at": self._tick()}
        return self.insert("user_prompts", row)

    def observation(self, title, **columns):
        row = {**self._link(), "type": "feature", "title": title, "created_at": self._tick()}
        return self.insert("observations", row | columns)

    def summary(self, request, **columns):
        row = {**self._link(), "request": request, "created_at": self._tick()}
        return self.insert("session_summaries", row | columns)

    def _link(self):
        return {self._memory: f"memory-{self._session}", "project": self._project}

    def _tick(self):
        self._at += clock.MINUTE
        return clock.to_iso(self._at)


class Claw(Store):
    def __init__(self, path):
        columns = "category, key, value, tags, project, created_at, accessed_at, access_count"
        super().__init__(path, {"memories": columns})

    def memory(self, key, value, at="2026-01-05T09:00:00.123456+00:00", **columns):
        row = {"category": "fact", "key": key, "value": value, "created_at": at, "accessed_at": at}
        return self.insert("memories", row | columns)


def sample(name, folder):
    if not (path := SHARED / "peers" / name).exists():
        pytest.skip(f"{name} is not distributed with memlog")
    return shutil.copyfile(path, folder / name)


def move_in(box, *paths):
    """Returns the tally, once all but the vectors are up to date."""
    tally = importing.import_paths(box.home, paths)
    updating.update(box.home)
    return tally
