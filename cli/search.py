"""Finding past work."""

from collections.abc import Iterator
from itertools import cycle, pairwise
from typing import Annotated

import msgspec
import typer

from memlog import processes
from memlog.agents import registry
from memlog.cli import output
from memlog.cli.output import AllProjects, Json, ProjectName, Since, Until, warn
from memlog.cli.words import WithWords
from memlog.home import Home
from memlog.recall.records.overlap import adds
from memlog.recall.search import showing
from memlog.recall.search.query import MAX_LIMIT, Hit, Mode, Order, Query, Results, comma_list
from memlog.text import one_line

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
    since: Since = None,
    until: Until = None,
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
        folder=output.scope(project, all_projects),
        mode=mode,
        types=comma_list(",".join(types or ())),
        file=file,
        since=since,
        until=until,
        agent=agent,
        by_session=by_session,
        order=order,
        limit=limit,
    )
    found = _search(Home(), query)
    if found.notice:
        warn(found.notice)
    shown, left_out = showing.without_repeats(found.results)
    lines = [line for hit in shown for line in _lines(hit, with_project=all_projects)]
    nothing = "No results." if all_projects or project else "No results in this project."
    if not all_projects and (found.elsewhere or not words):
        nothing += " Try --all-projects."
    output.report(found, lines or nothing, json)
    if left_out and not json:
        warn(left_out)


def _search(home: Home, query: Query) -> Results:
    """A running worker has everything loaded. If it gives no answer, search here, or fail here."""
    request = msgspec.json.encode(query)
    if answer := processes.ask(home, processes.WORKER, "/search", request, _WORKER_SECONDS):
        return msgspec.json.decode(answer, type=Results)
    from memlog.recall.search import searching

    return searching.search(home, query)


def _lines(hit: Hit, *, with_project: bool) -> Iterator[output.Styled]:
    headline = showing.headline(hit)
    remarks = ", ".join(showing.marks(hit, with_project=with_project))
    yield output.record_line(hit.id, hit.created_at, hit.type, headline, remarks)
    if command := showing.command(hit):
        yield output.below((f"$ {command}", ""))
    if showing.matches_beyond(hit, headline, command) or adds(hit.snippet, headline, command):
        edges = [0, *(edge for span in hit.highlights for edge in span), len(hit.snippet)]
        styles = cycle(("dim", "bold"))
        yield output.below(*((hit.snippet[a:b], next(styles)) for a, b in pairwise(edges)))
    if hit.work_id == hit.id:
        if adds(hit.outcome, hit.snippet):
            yield output.below((f"Outcome: {hit.outcome}", "dim"))
    elif hit.work:
        yield output.below((f"Part of #{hit.work_id}: {one_line(hit.work)}", "dim"))
