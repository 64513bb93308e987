"""The routes that change the memory. Each appends an event, and the stream tells of the result."""

from pydantic import BaseModel
from starlette.requests import Request
from starlette.routing import Route

from memlog.memories import MemoryStore
from memlog.privacy import forgetting
from memlog.records import curating
from memlog.server.viewer.tables import Count
from memlog.server.web import home_of, with_body


class Reference(BaseModel, coerce_numbers_to_str=True):
    id: str


class Correction(Reference):
    text: str


class Forgetting(BaseModel):
    """A record, or a whole session."""

    id: Count | None = None
    session: str = ""

    def plan(self, request: Request) -> forgetting.Plan:
        ids = [] if self.id is None else [str(self.id)]
        selection = forgetting.Selection(ids=ids, session=self.session)
        return forgetting.plan(home_of(request), selection)


class Restoration(BaseModel):
    tombstone: Count


class Memory(BaseModel):
    key: str
    value: str
    category: str
    tags: list[str] = []
    project: str = ""  # its id; with none, the memory is global


@with_body(Memory)
def remember(request: Request, body: Memory) -> object:
    return {"key": MemoryStore.in_home(home_of(request)).remember(**body.model_dump()).key}


@with_body(Correction)
def correct(request: Request, body: Correction) -> object:
    return {"id": curating.correct(home_of(request), body.id, body.text).id}


@with_body(Reference)
def close_step(request: Request, body: Reference) -> object:
    return {"text": curating.close_step(home_of(request), body.id)}


@with_body(Forgetting)
def plan_forgetting(request: Request, body: Forgetting) -> object:
    plan = body.plan(request)
    return {"events": plan.events, "titles": [record.title for record in plan.preview]}


@with_body(Forgetting)
def forget(request: Request, body: Forgetting) -> object:
    return {"tombstone": forgetting.forget(home_of(request), body.plan(request).tombstone)}


@with_body(Restoration)
def restore(request: Request, body: Restoration) -> object:
    return {"restored": forgetting.restore(home_of(request), [body.tombstone])}


ROUTES = [
    Route("/remember", remember, methods=["POST"]),
    Route("/correct", correct, methods=["POST"]),
    Route("/close-step", close_step, methods=["POST"]),
    Route("/forget/plan", plan_forgetting, methods=["POST"]),
    Route("/forget", forget, methods=["POST"]),
    Route("/restore", restore, methods=["POST"]),
]
