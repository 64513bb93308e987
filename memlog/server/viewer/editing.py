"""Correcting records. Each change appends an event, and the stream tells of the result."""

from pydantic import BaseModel
from starlette.requests import Request
from starlette.routing import Route

from memlog.records import curating
from memlog.records.details import find_record
from memlog.server.viewer.tables import from_tables
from memlog.server.web import home_of, with_body


class Reference(BaseModel, coerce_numbers_to_str=True):
    id: str


class Correction(Reference):
    parts: dict[str, str]  # the new wording of each that changes


@with_body(Correction)
def correct(request: Request, body: Correction) -> object:
    """Answers how many corrections it made, which is how many an undo must take back."""
    now = from_tables(request, lambda db: curating.parts_of(db, find_record(db, body.id)))
    changed = {name: text for name, text in body.parts.items() if text.strip() != now.get(name)}
    for name, text in changed.items():
        curating.correct(
            home_of(request), body.id, text, part="" if name == curating.WHOLE else name
        )
    return {"corrections": len(changed)}


@with_body(Reference)
def uncorrect(request: Request, body: Reference) -> object:
    return {"id": curating.uncorrect(home_of(request), body.id).id}


ROUTES = [
    Route("/correct", correct, methods=["POST"]),
    Route("/uncorrect", uncorrect, methods=["POST"]),
]
