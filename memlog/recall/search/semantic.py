"""The questions that a search has for the vector process, and how that answers them."""

import math
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from memlog.home import Home
from memlog.projections.vectors import client as vector_client
from memlog.projections.vectors.ledger import KNOWN, Neighbour

if TYPE_CHECKING:
    from memlog.projections.vectors.projection import Vectors
    from memlog.settings import Settings

UNRELATED = 0.2  # a similarity up to this says nothing
_RECORDS_A_TURN = 2


class Nearest(Struct, tag=True):
    texts: list[str]  # a record counts as near as it is to the nearest of them
    projects: tuple[str, ...] | None
    limit: int


class NearestKnown(Struct, tag=True):
    """Among lessons and memories alone."""

    text: str
    projects: tuple[str, ...]
    limit: int


class Rerank(Struct, tag=True):
    text: str
    passages: list[str]
    seconds: float


class Near(Struct):
    similarities: dict[int, float]  # by record id
    is_cut_off: bool = False  # by the limit
    reranks: bool = False  # CHANNEL is beta, which only the vector process knows


def floor(turns: int) -> float:
    """The similarity that is a match by itself. Among more turns, chance comes closer."""
    return UNRELATED + 0.05 * math.log10(max(turns, 1) * _RECORDS_A_TURN)


def sure(turns: int) -> float:
    """The similarity that shows a subject to have come up, whatever its words were."""
    return min(UNRELATED + 0.075 * math.log10(max(turns, 1) * _RECORDS_A_TURN), 0.5)


def nearest(home: Home, question: Nearest, seconds: float) -> Near | None:
    """None if the vectors didn't answer in time."""
    reply = vector_client.ask(home, "/search", question, seconds)
    return None if reply is None else msgspec.json.decode(reply, type=Near)


def nearest_known(home: Home, question: NearestKnown, seconds: float) -> list[Neighbour]:
    """It waits neither for the vector process to start, nor for the newest records."""
    reply = vector_client.ask_if_running(home, "/search-as-is", question, seconds)
    return [] if reply is None else msgspec.json.decode(reply, type=list[Neighbour])


def relevance(home: Home, question: Rerank) -> list[float]:
    """The reranker's score for each passage, or no scores if it didn't answer in time."""
    reply = vector_client.ask(home, "/search", question, question.seconds)
    return [] if reply is None else msgspec.json.decode(reply, type=list[float])


def answer(home: Home, vectors: "Vectors", settings: "Settings", request: bytes) -> object:
    """Runs in the vector process."""
    question = msgspec.json.decode(request, type=Nearest | NearestKnown | Rerank)
    if isinstance(question, Rerank):
        from memlog.recall.search import reranker

        return reranker.scores(home, question.text, question.passages, question.seconds)
    known = [project + KNOWN for project in question.projects or ()]
    if isinstance(question, NearestKnown):
        return vectors.nearest(question.text, known, question.limit)
    best: dict[int, float] = {}
    is_cut_off = False
    for text in question.texts:
        scopes = None if question.projects is None else [*question.projects, *known]
        if (near := vectors.nearest(text, scopes, question.limit)) is None:
            return None
        is_cut_off |= len(near) == question.limit and near[-1].similarity > UNRELATED
        best |= {id_: each for id_, _, each in reversed(near) if each > best.get(id_, UNRELATED)}
    return Near(best, is_cut_off, reranks=settings.channel == "beta")
