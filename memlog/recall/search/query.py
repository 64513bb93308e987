"""What a search asks and answers. The CLI, the routes and the MCP tools all speak this."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Mode = Literal["hybrid", "keyword", "semantic"]
Order = Literal["relevance", "newest", "oldest"]
ClaudeMemOrder = Literal["relevance", "date_desc", "date_asc"]

MAX_LIMIT = 1000
CLAUDE_MEM_ORDERS: dict[ClaudeMemOrder, Order] = {
    "relevance": "relevance",
    "date_desc": "newest",
    "date_asc": "oldest",
}


def comma_list(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


class Query(Struct, frozen=True, kw_only=True):
    text: str = ""  # with none, the filters alone choose, newest first
    project: str | None = None  # a name, an id or a path
    folder: str = ""  # the caller's, whose project is meant if none is named; with neither, all
    mode: Mode = "hybrid"
    types: tuple[str, ...] = ()  # kinds of record, types of observation, or categories of memory
    file: str = ""  # a path, or its last parts
    since: int | None = None
    until: int | None = None
    agent: str = ""
    by_session: bool = False
    order: Order = "relevance"
    limit: Annotated[int, Meta(ge=1, le=MAX_LIMIT)] = 10
    offset: Annotated[int, Meta(ge=0, le=MAX_LIMIT * 10)] = 0


class Hit(Struct, frozen=True, kw_only=True):
    id: int
    key: str
    kind: str
    type: str
    title: str
    project: str
    session_id: str
    created_at: str
    score: float
    source_id: str | None
    agent: str
    reversed: bool
    snippet: str  # one line around the match
    highlights: list[tuple[int, int]]  # where the snippet matches, in characters
    command: str = ""  # that the call ran
    work_id: int | None = None  # of the prompt that began its piece of work
    work: str = ""  # the title of that piece
    outcome: str = ""  # and how it ended
    lesson: str = ""  # the id of the lesson in it that matches, which is then its title
    undone: bool = False  # the user rewound the session past it
    failed: bool = False  # the call did, or its check
    loose: bool = False  # it has few of the query's words, or none
    repeats: bool = False  # it is a near-copy of a better hit from its session


class Results(Struct, frozen=True):
    results: list[Hit]
    degraded: bool = False  # the vectors didn't answer in time, so only keywords counted
    notice: str = ""  # something that the person who asked should know
    elsewhere: list[str] = []  # other projects with matches, if this one has none but loose ones
