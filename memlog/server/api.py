"""The routes that scripts rely on, and those for the hook and the CLI."""

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from memlog.projections import updating
from memlog.recall.context import answers, preview
from memlog.recall.search import searching
from memlog.recall.search.query import Query
from memlog.server.search_parameters import SearchParameters
from memlog.server.web import as_json, home_of, parameters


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
    """The pipeline keeps the projections current, so a search need not wait to do that."""
    home, query = home_of(request), parameters(request, SearchParameters).query()
    return as_json(updating.with_repair(home, lambda: searching.search_as_indexed(home, query)))


async def search_for_cli(request: Request) -> Response:
    query = msgspec.json.decode(await request.body(), type=Query)
    return as_json(await run_in_threadpool(searching.search, home_of(request), query))


async def answer_hook(request: Request) -> Response:
    """A late answer is an error, so that a hook which still gets it asks its child instead."""
    delivery, until = await request.body(), float(request.query_params.get("until", 0))
    answer = await run_in_threadpool(answers.answer, home_of(request), delivery, until)
    return Response(answer, 504 if answer is None else 200)


ROUTES = [
    Route("/api/health", health),
    Route("/api/context", context),
    Route("/api/search", search),
    Route("/search", search_for_cli, methods=["POST"]),
    Route("/hook", answer_hook, methods=["POST"]),
]
