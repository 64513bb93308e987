"""Correcting records. Each change appends an event, and the stream tells of the result."""

import sqlite3

from pydantic import BaseModel
from starlette.requests import Request
from starlette.routing import Route

from memlog.projections.records import Record
from memlog.projections.summaries.sections import sections_of
from memlog.records import curating
from memlog.records.details import find_record
from memlog.server.viewer.tables import from_tables
from memlog.server.web import home_of, with_body

_WHOLE = "text"


class Reference(BaseModel, coerce_numbers_to_str=True):
    id: str


class Correction(Reference):
    parts: dict[str, str]  # the new wording of each that changes


def parts_of(db: sqlite3.Connection, record: Record) -> dict[str, str]:
    """What each part that can be corrected says now."""
    if record.kind not in curating.PARTS:
        return {_WHOLE: record.text}
    now = {"title": record.title, "body": record.wording.removeprefix(record.title).strip()}
    sections = sections_of(db, record.session_id)
    return {
        name: now[name] if name in now else "\n".join(getattr(sections, name))
        for name in curating.PARTS[record.kind]
    }


@with_body(Correction)
def correct(request: Request, body: Correction) -> object:
    """Answers how many corrections it made, which is how many an undo must take back."""
    now = from_tables(request, lambda db: parts_of(db, find_record(db, body.id)))
    changed = {name: text for name, text in body.parts.items() if text.strip() != now.get(name)}
    for name, text in changed.items():
        curating.correct(home_of(request), body.id, text, part="" if name == _WHOLE else name)
    return {"corrections": len(changed)}


@with_body(Reference)
def uncorrect(request: Request, body: Reference) -> object:
    return {"id": curating.uncorrect(home_of(request), body.id).id}


ROUTES = [
    Route("/correct", correct, methods=["POST"]),
    Route("/uncorrect", uncorrect, methods=["POST"]),
]
