"""Records in the shapes that claude-mem gave them: rows with its columns, and Markdown tables."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby

from msgspec.structs import asdict

from memlog import access, clock
from memlog.errors import NotFound
from memlog.home import Home
from memlog.jsonl import Json
from memlog.projections.records import Record
from memlog.projections.tables import observations
from memlog.projections.tables.rows import as_json
from memlog.projections.tables.sessions import sections_of
from memlog.recall.records import details
from memlog.recall.records.framing import inert
from memlog.text import estimate_tokens

GROUPS = {  # claude-mem's three, with the kinds of record in each
    "observations": ("observation", "reply", "memory"),
    "sessions": ("summary",),
    "prompts": ("prompt",),
}
_PREFIXES = {"summary": "S", "prompt": "P"}
_ICONS = {
    "bugfix": "●",
    "feature": "◆",
    "refactor": "↻",
    "change": "✓",
    "decision": "⚖",
    "summary": "🎯",
    "prompt": "💬",
}


def rows_of(home: Home, references: Sequence[int | str]) -> list[Json]:
    """In the order given, without those that are unknown."""

    def read(db: sqlite3.Connection) -> list[Json]:
        rows = {}
        for reference in references:
            with suppress(NotFound):
                record = details.find_record(db, reference)
                rows[record.id] = _row(db, record)
        return list(rows.values())

    return access.read(home, read)


def rows_around(home: Home, anchor: Json, before: int, after: int) -> list[Json]:
    def read(db: sqlite3.Connection) -> list[Json]:
        around = details.timeline(db, details.find_record(db, anchor["id"]), before, after)
        return [_row(db, record) for record in around]

    return access.read(home, read)


def time_of(row: Json) -> tuple[int, int]:
    return row["created_at_epoch"], row["id"]


def concepts_of(row: Json) -> list[str]:
    return list(json.loads(row.get("concepts", "[]")))


def files_of(row: Json) -> list[str]:
    return [f for name in ("files_modified", "files_read") for f in json.loads(row.get(name, "[]"))]


def _row(db: sqlite3.Connection, record: Record) -> Json:
    """Its lists are JSON within strings, as claude-mem left them."""
    row = {
        "id": record.id,
        "kind": record.kind,
        "type": record.type,
        "title": record.title,
        "memory_session_id": record.session_id,
        "content_session_id": record.session_id,
        "project": record.project,
        "prompt_number": record.prompt_number,
        "created_at": record.created_at,
        "created_at_epoch": record.at // 1000,
        "read_tokens": estimate_tokens(record.wording),
    }
    if record.kind == "prompt":
        return row | {"prompt_text": record.text}
    if record.kind == "summary":
        prose = {
            name: "\n".join(v) for name, v in asdict(sections_of(db, record.session_id)).items()
        }
        return row | prose | {"request": record.title, "notes": None}
    extra = observations.by_id(db, record.id) or {"concepts": "[]", "former_id": None}
    return row | {
        "subtitle": None,
        "text": None,
        "narrative": record.text,
        "facts": as_json(record.facts),
        "concepts": extra["concepts"],
        "files_read": as_json(record.files_read),
        "files_modified": as_json(record.files_modified),
        "discovery_tokens": 0,
        "former_id": extra["former_id"],
    }


def as_text(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}]}


def search_report(query: str, found: Mapping[str, list[Json]]) -> str:
    rows = [row for group in found.values() for row in group]
    matching = f'matching "{inert(query)}"'
    if not rows:
        return f"No results found {matching}"
    counts = "{} obs, {} sessions, {} prompts".format(*(len(found[group]) for group in GROUPS))
    heading = f"Found {len(rows)} result(s) {matching} ({counts})"
    return "\n".join((heading, *_tables(rows, "Read")))


def timeline_report(anchor: Json, rows: list[Json]) -> str:
    heading = f"# Timeline around anchor: {anchor['id']}"
    return "\n".join((heading, *_tables(rows, "Tokens", anchor["id"])))


def _tables(rows: Iterable[Json], last_column: str, anchor: int = 0) -> Iterator[str]:
    """Oldest first, under their day and their file."""
    for day, of_day in groupby(sorted(rows, key=time_of), lambda row: _day_and_time(row)[0]):
        yield f"\n### {day}"
        for file, of_file in groupby(of_day, lambda row: next(iter(files_of(row)), "General")):
            yield f"\n**{inert(file)}**"
            yield f"| ID | Time | T | Title | {last_column} |\n|----|------|---|-------|------|"
            yield from (_line(row, anchor) for row in of_file)


def _line(row: Json, anchor: int) -> str:
    title = inert(row["title"]).replace("|", "\\|")
    title += " <- **ANCHOR**" if row["id"] == anchor else ""
    id_, icon = f"#{_PREFIXES.get(row['kind'], '')}{row['id']}", _ICONS.get(row["type"], "○")
    return f"| {id_} | {_day_and_time(row)[1]} | {icon} | {title} | ~{row['read_tokens']} |"


def _day_and_time(row: Json) -> tuple[str, str]:
    local = clock.to_datetime(row["created_at_epoch"] * 1000).astimezone()
    return f"{local:%b} {local.day}, {local.year}", f"{local:%I:%M %p}".lstrip("0")
