"""The routes of claude-mem's worker that scripts use, with its parameters and its answers."""

import re
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from memlog import clock
from memlog.agents.claude_code.prompts import typed_text
from memlog.agents.claude_code.tools import tool_called
from memlog.errors import MemlogError, NotFound
from memlog.events import OBSERVATION_TYPES, PromptSubmitted, ReplyGiven, SessionEnded
from memlog.exchange.importers.claude_mem import agent_of, repository_of
from memlog.jsonl import Json
from memlog.places import observe
from memlog.recall.context import preview
from memlog.recall.search import searching
from memlog.recall.search.query import (
    CLAUDE_MEM_ORDERS,
    MAX_LIMIT,
    ClaudeMemOrder,
    Mode,
    Query,
    comma_list,
)
from memlog.server import api
from memlog.server.claude_mem import shapes
from memlog.server.claude_mem.posting import Poster
from memlog.server.claude_mem.shapes import GROUPS
from memlog.server.search_parameters import SearchParameters
from memlog.server.web import as_json, home_of, parameters, with_body

Name = Annotated[str, Field(min_length=1, max_length=500)]


class SessionPost(BaseModel):
    session: Name = Field(validation_alias=AliasChoices("contentSessionId", "claudeSessionId"))
    platform: str | None = Field(default=None, alias="platformSource", max_length=50)
    cwd: str | None = None

    def poster(self, request: Request) -> Poster:
        agent = agent_of(self.platform or "")
        return Poster(home_of(request), agent, self.session, observe(self.cwd or ""))


class Init(SessionPost):
    project: str | None = None
    prompt: str | None = None


class ObservationPost(SessionPost):
    tool_name: Name
    tool_input: Any = None
    tool_response: Any = None
    tool_use_id: str | None = Field(default=None, max_length=500)
    subagent: str | None = Field(default=None, alias="agentId")


class Summarize(SessionPost):
    last_assistant_message: str | None = None


@with_body(Init)
def init(request: Request, body: Init) -> Json:
    prompt = PromptSubmitted(text=typed_text(body.prompt or ""), via="http")
    started = body.poster(request).prompt(prompt, repository_of(body.project or ""))
    answer = {"sessionDbId": started.summary_id, "promptNumber": started.prompts}
    if started.skipped:
        return answer | {"skipped": True, "reason": started.skipped}
    return answer | {"skipped": False, "contextInjected": False, "status": "initialized"}


@with_body(ObservationPost)
def observations(request: Request, body: ObservationPost) -> Json:
    arguments = {} if body.tool_input is None else body.tool_input
    call = tool_called(
        body.tool_name, arguments, body.tool_response, error=None, subagent=body.subagent or ""
    )
    skipped = body.poster(request).post(call, body.tool_use_id or "") if call else "tool_excluded"
    return _status("queued", skipped)


@with_body(Summarize)
def summarize(request: Request, body: Summarize) -> Json:
    reply = ReplyGiven(text=(body.last_assistant_message or "").strip(), via="http")
    return _status("queued", body.poster(request).post(reply))


@with_body(SessionPost)
def session_end(request: Request, body: SessionPost) -> Json:
    return _status("accepted", body.poster(request).post(SessionEnded()))


def _status(status: str, skipped: str) -> Json:
    return {"status": "skipped", "reason": skipped} if skipped else {"status": status}


class BatchPost(BaseModel):
    ids: list[int | Annotated[str, Field(pattern=r"^(claude-mem:)?#?\d+$")]]
    order: ClaudeMemOrder = Field(default="date_desc", alias="orderBy")
    limit: int | None = Field(default=None, ge=1)
    project: str | None = None


@with_body(BatchPost)
def batch(request: Request, body: BatchPost) -> list[Json]:
    rows = [
        row
        for row in shapes.rows_of(home_of(request), body.ids)
        if row["kind"] in GROUPS["observations"]
        and repository_of(body.project or "") in ("", row["project"])
    ]
    rows.sort(key=shapes.time_of, reverse=body.order != "date_asc")
    return rows[: body.limit]


class Search(BaseModel):
    query: str = ""
    project: str = ""
    type: str = ""
    obs_type: str = ""
    concepts: str = ""
    files: str = ""
    platform: str = Field(default="", alias="platformSource")
    since: str = Field(default="", alias="dateStart")
    until: str = Field(default="", alias="dateEnd")
    order: ClaudeMemOrder = Field(default="relevance", alias="orderBy")
    limit: int = Field(default=20, ge=1, le=MAX_LIMIT)
    offset: int = Field(default=0, ge=0, le=MAX_LIMIT)
    format: str = ""

    @property
    def types(self) -> set[str]:
        """Of observations. A `type` that names no group means one of these."""
        return _listed(self.obs_type or ("" if self.type in GROUPS else self.type))

    @property
    def is_narrowed(self) -> bool:
        return bool(self.types or self.concepts or self.files)

    def groups(self) -> list[str]:
        if self.type in GROUPS:
            return [self.type]
        return ["observations"] if self.is_narrowed else list(GROUPS)

    def query_for(self, group: str, mode: Mode) -> Query:
        is_ours = group == "observations" and self.types <= set(OBSERVATION_TYPES)
        return Query(
            text=self.query,
            project=repository_of(self.project) or None,
            mode=mode,
            types=(is_ours and tuple(self.types)) or GROUPS[group],
            since=clock.parse_bound(self.since),
            until=clock.parse_bound(self.until, end=True),
            agent=self.platform and agent_of(self.platform),
            order=CLAUDE_MEM_ORDERS[self.order],
            limit=MAX_LIMIT if self.is_narrowed else min(self.offset + self.limit, MAX_LIMIT),
        )

    def admits(self, row: Json) -> bool:
        """A type that memlog lacks came in as a concept."""
        concepts, paths = shapes.concepts_of(row), shapes.files_of(row)
        return (
            (not self.types or bool(self.types & {row["type"], *concepts}))
            and (not self.concepts or bool(_listed(self.concepts) & set(concepts)))
            and (not self.files or any(f in path for f in _listed(self.files) for path in paths))
        )


_THEIRS_ALONE = {field.alias or name for name, field in Search.model_fields.items()}.difference(
    SearchParameters.model_fields
)


def search(request: Request) -> Response:
    """memlog's own search has this path too, and the parameters tell which is meant."""
    given = request.query_params
    if "q" in given or (_THEIRS_ALONE.isdisjoint(given) and given.get("type") not in GROUPS):
        return api.search(request)
    asked = parameters(request, Search)
    if not asked.model_fields_set - {"limit", "offset", "order", "format"}:
        raise MemlogError("Give a query or a filter, as in /api/search?query=login")
    home = home_of(request)
    found: dict[str, list[Json]] = {group: [] for group in GROUPS}
    mode: Mode = "hybrid"
    for group in asked.groups():
        answer = searching.search(home, asked.query_for(group, mode))
        mode = "keyword" if answer.degraded else mode  # wait for the vectors only once
        rows = filter(asked.admits, shapes.rows_of(home, [hit.id for hit in answer.results]))
        found[group] = list(rows)[asked.offset :][: asked.limit]
    if asked.format == "json":
        total = sum(map(len, found.values()))
        return as_json({**found, "totalResults": total, "query": asked.query})
    return as_json(shapes.as_text(shapes.search_report(asked.query, found)))


class Timeline(BaseModel):
    anchor: str = ""
    query: str = ""
    project: str = ""
    depth_before: int = Field(default=10, ge=0, le=MAX_LIMIT)
    depth_after: int = Field(default=10, ge=0, le=MAX_LIMIT)


def timeline(request: Request) -> Response:
    asked, home = parameters(request, Timeline), home_of(request)
    try:
        anchor = _anchor(request, asked)
        rows = shapes.rows_around(home, anchor, asked.depth_before, asked.depth_after)
    except MemlogError as error:
        return as_json(shapes.as_text(str(error)) | {"isError": True})
    return as_json(shapes.as_text(shapes.timeline_report(anchor, rows)))


def _anchor(request: Request, asked: Timeline) -> Json:
    """The record that was named, or that matches best, or that came last before a time."""
    if bool(asked.anchor) == bool(asked.query):
        raise MemlogError("Give either an anchor or a query.")
    home, project = home_of(request), repository_of(asked.project) or None
    references: list[int | str] = [re.sub(r"^#?[SP](?=\d+$)", "", asked.anchor)]
    queries = [Query(text=asked.query, project=project, limit=1)] if asked.query else []
    if re.match(r"\d{4}-", asked.anchor):
        at = clock.parse_bound(asked.anchor)
        kinds = GROUPS["observations"] + GROUPS["prompts"]
        queries = [
            Query(project=project, types=kinds, until=at, order="newest", limit=1),
            Query(project=project, types=kinds, since=at, order="oldest", limit=1),
        ]
    if queries:
        references = [hit.id for query in queries for hit in searching.search(home, query).results]
    if rows := shapes.rows_of(home, references):
        return rows[0]
    raise NotFound(f"Nothing was found for {asked.anchor or asked.query}. Try /api/search.")


def inject(request: Request) -> Response:
    """Several `projects` are a repository and its worktrees, which are one project here."""
    given = request.query_params
    names = (given.get("projects") or given.get("project") or "").split(",")
    if not (project := repository_of(names[-1].strip())):
        raise MemlogError("Name a project, as in /api/context/inject?project=my-blog")
    return PlainTextResponse(preview.context(home_of(request), project))


def _listed(text: str) -> set[str]:
    return set(comma_list(text))


ROUTES = [
    Route("/api/sessions/init", init, methods=["POST"]),
    Route("/api/sessions/observations", observations, methods=["POST"]),
    Route("/api/sessions/summarize", summarize, methods=["POST"]),
    Route("/api/sessions/session-end", session_end, methods=["POST"]),
    Route("/api/observations/batch", batch, methods=["POST"]),
    Route("/api/search", search),
    Route("/api/timeline", timeline),
    Route("/api/context/inject", inject),
]
