"""The semantic side of a search: the question to the vector process, and how that answers it."""

from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from memlog.home import Home
from memlog.recall import vector_client
from memlog.recall.filters import Filters

if TYPE_CHECKING:
    from memlog.projections.vectors.projection import Vectors
    from memlog.settings import Settings

FLOOR = 0.2  # below this similarity, two texts have nothing to do with each other


class Question(Struct):
    text: str
    projects: tuple[str, ...] | None
    limit: int


def similarities(
    home: Home, text: str, filters: Filters, limit: int, seconds: float
) -> dict[int, float] | None:
    """By record id. None if the vectors didn't answer in time."""
    answer = vector_client.ask(home, "/search", Question(text, filters.projects, limit), seconds)
    return None if answer is None else msgspec.json.decode(answer, type=dict[int, float])


def answer(vectors: "Vectors", settings: "Settings", request: bytes) -> dict[int, float] | None:
    """Runs in the vector process."""
    question = msgspec.json.decode(request, type=Question)
    near = vectors.nearest(question.text, question.projects, question.limit)
    return near if near is None else {id_: score for id_, score in near.items() if score >= FLOOR}
