"""Finding past work."""

from typing import Annotated

import msgspec
import typer

from memlog import clock, processes
from memlog.agents import registry
from memlog.cli import output
from memlog.cli.output import AllProjects, Json, ProjectName, Since, Until, warn
from memlog.cli.words import WithWords
from memlog.home import Home
from memlog.recall.search import printing
from memlog.recall.search.query import MAX_LIMIT, Mode, Order, Query, Results, comma_list

app = typer.Typer()

_WORKER_SECONDS = 40


@app.command(cls=WithWords)
def search(
    words: Annotated[list[str] | None, typer.Argument(metavar="QUERY")] = None,
    project: ProjectName = None,
    all_projects: AllProjects = False,
    mode: Mode = "hybrid",
    types: Annotated[
        list[str] | None,
        typer.Option("--type", help="Such as decision, bugfix, prompt or summary."),
    ] = None,
    file: Annotated[str, typer.Option(help="Only what read or changed this file.")] = "",
    since: Since = "",
    until: Until = "",
    agent: Annotated[str, typer.Option(help=f"Such as {registry.choices()}.")] = "",
    by_session: Annotated[
        bool, typer.Option("--by-session", help="Each session once, by its best record.")
    ] = False,
    order: Order = "relevance",
    limit: Annotated[int, typer.Option(min=1, max=MAX_LIMIT)] = 10,
    json: Json = False,
) -> None:
    """Find past work. With no query, list what the filters choose."""
    query = Query(
        text=" ".join(words or ()),
        project=project,
        folder="" if all_projects else output.here(),
        mode=mode,
        types=comma_list(",".join(types or ())),
        file=file,
        since=clock.parse_bound(since),
        until=clock.parse_bound(until, end=True),
        agent=agent,
        by_session=by_session,
        order=order,
        limit=limit,
    )
    found = _search(Home(), query)
    if found.notice:
        warn(found.notice)
    if json:
        output.say_json(found)
        return
    lines, remark = printing.page(query, found)
    for line in lines:
        output.say_styled(*line)
    if remark:
        warn(remark)


def _search(home: Home, query: Query) -> Results:
    """A running worker has everything loaded. If it gives no answer, search here, or fail here."""
    request = msgspec.json.encode(query)
    if answer := processes.ask(home, processes.WORKER, "/search", request, _WORKER_SECONDS):
        return msgspec.json.decode(answer, type=Results)
    from memlog.recall.search import searching

    return searching.search(home, query)
