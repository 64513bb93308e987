"""The routes that scripts rely on, and those for the hook and the CLI."""

import msgspec
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from memlog import clock
from memlog.context import answers, preview
from memlog.projections import updating
from memlog.search import searching
from memlog.search.query import MAX_LIMIT, Mode, Order, Query, Results, comma_list
from memlog.server.web import as_json, home_of, parameters


class SearchParameters(BaseModel):
    q: str = ""
    project: str | None = None
    mode: Mode = "hybrid"
    type: str = ""
    file: str = ""
    since: str = ""
    until: str = ""
    agent: str = ""
    by_session: bool = False
    order: Order = "relevance"
    limit: int = Field(default=10, ge=1, le=MAX_LIMIT)
    offset: int = Field(default=0, ge=0, le=MAX_LIMIT * 10)

    def query(self) -> Query:
        return Query(
            text=self.q,
            types=comma_list(self.type),
            since=clock.parse_bound(self.since),
            until=clock.parse_bound(self.until, end=True),
            **self.model_dump(exclude={"q", "type", "since", "until"}),
        )


async def health(request: Request) -> Response:
    return as_json({"status": "ok"})


def context(request: Request) -> Response:
    given, home = request.query_params, home_of(request)
    if not (project := given.get("project")):
        return as_json({"error": "Name a project, as in /api/context?project=my-blog"}, 400)
    branch, prompt = given.get("branch"), given.get("prompt")
    text = (
        preview.briefing(home, prompt, project, branch=branch)
        if prompt
        else preview.context(home, project, branch=branch)
    )
    return PlainTextResponse(text, media_type="text/markdown")


def search(request: Request) -> Response:
    return as_json(run_search(request, parameters(request, SearchParameters).query()))


def run_search(request: Request, query: Query) -> Results:
    """The pipeline keeps the projections current, so a search need not wait to do that."""
    home = home_of(request)
    return updating.with_repair(home, lambda: searching.search_as_indexed(home, query))


async def search_for_cli(request: Request) -> Response:
    query = msgspec.json.decode(await request.body(), type=Query)
    return as_json(await run_in_threadpool(searching.search, home_of(request), query))


async def answer_hook(request: Request) -> Response:
    return Response(await run_in_threadpool(answers.answer, home_of(request), await request.body()))


ROUTES = [
    Route("/api/health", health),
    Route("/api/context", context),
    Route("/api/search", search),
    Route("/search", search_for_cli, methods=["POST"]),
    Route("/hook", answer_hook, methods=["POST"]),
]
