"""The questions that a search has for the vector process, and how that answers them."""

import math
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from memlog.home import Home
from memlog.projections.vectors import client as vector_client

if TYPE_CHECKING:
    from memlog.projections.vectors.projection import Vectors
    from memlog.settings import Settings

UNRELATED = 0.2  # a similarity up to this says nothing


class Nearest(Struct, tag=True):
    texts: list[str]  # a record counts as near as it is to the nearest of them
    projects: tuple[str, ...] | None
    limit: int
    hurried: bool = False  # wait neither for the process to start, nor for the newest records


class Rerank(Struct, tag=True):
    text: str
    passages: list[str]
    seconds: float


class Near(Struct):
    similarities: dict[int, float]  # by record id
    reranks: bool = False  # CHANNEL is beta, which only the vector process knows


def floor(records: int) -> float:
    """The similarity that is a match by itself. Among more records, chance comes closer."""
    return UNRELATED + 0.05 * math.log10(max(records, 1))


def sure(records: int) -> float:
    """The similarity that shows a subject to have come up, whatever its words were."""
    return min(UNRELATED + 0.075 * math.log10(max(records, 1)), 0.5)


def nearest(home: Home, question: Nearest, seconds: float) -> Near | None:
    """None if the vectors didn't answer in time."""
    if question.hurried:
        reply = vector_client.ask_if_running(home, "/search-as-is", question, seconds)
    else:
        reply = vector_client.ask(home, "/search", question, seconds)
    return None if reply is None else msgspec.json.decode(reply, type=Near)


def relevance(home: Home, question: Rerank) -> list[float]:
    """The reranker's score for each passage, or no scores if it didn't answer in time."""
    reply = vector_client.ask(home, "/search", question, question.seconds)
    return [] if reply is None else msgspec.json.decode(reply, type=list[float])


def answer(vectors: "Vectors", settings: "Settings", request: bytes) -> Near | list[float] | None:
    """Runs in the vector process."""
    question: Nearest | Rerank = msgspec.json.decode(request, type=Nearest | Rerank)
    if isinstance(question, Rerank):
        from memlog.search import reranker

        return reranker.scores(question.text, question.passages, question.seconds)
    best: dict[int, float] = {}
    for text in question.texts:
        if (near := vectors.nearest(text, question.projects, question.limit)) is None:
            return None
        best |= {id_: score for id_, score in near.items() if score > best.get(id_, UNRELATED)}
    return Near(best, reranks=settings.channel == "beta")
