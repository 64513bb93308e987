"""Correcting records. Each change appends an event, and the stream tells of the result."""

from pydantic import BaseModel
from starlette.requests import Request
from starlette.routing import Route

from memlog.curation import correcting
from memlog.server.web import home_of, with_body


class Reference(BaseModel, coerce_numbers_to_str=True):
    id: str


class Correction(Reference):
    parts: dict[str, str]  # the new wording of each that changes


class Undo(Reference):
    edit: str = ""  # the key of the one that is meant, which must still be the last


@with_body(Correction)
def correct(request: Request, body: Correction) -> object:
    return {"edit": correcting.correct_parts(home_of(request), body.id, body.parts).edit}


@with_body(Undo)
def uncorrect(request: Request, body: Undo) -> object:
    return {"id": correcting.uncorrect(home_of(request), body.id, body.edit).id}


ROUTES = [
    Route("/correct", correct, methods=["POST"]),
    Route("/uncorrect", uncorrect, methods=["POST"]),
]
