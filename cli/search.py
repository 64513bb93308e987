"""Finding past work."""

from itertools import cycle, pairwise
from typing import Annotated

import msgspec
import typer

from memlog import clock, processes
from memlog.agents import registry
from memlog.cli import output
from memlog.cli.output import AllProjects, Json, ProjectName, Since, Until, say, warn
from memlog.cli.words import WithWords
from memlog.home import Home
from memlog.records.overlap import adds
from memlog.search import showing
from memlog.search.query import MAX_LIMIT, Hit, Mode, Order, Query, Results, comma_list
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
    shown, left_out = showing.without_repeats(found.results)
    for hit in shown:
        _say_hit(hit, with_project=all_projects)
    if left_out:
        warn(left_out)
    if not shown:
        chosen = all_projects or project
        hint = " Try --all-projects." * bool(found.elsewhere or not words)
        say(("No results." if chosen else "No results in this project.") + hint)


def _search(home: Home, query: Query) -> Results:
    """A running worker has everything loaded. If it gives no answer, search here, or fail here."""
    request = msgspec.json.encode(query)
    if answer := processes.ask(home, processes.WORKER, "/search", request, _WORKER_SECONDS):
        return msgspec.json.decode(answer, type=Results)
    from memlog.search import searching

    return searching.search(home, query)


def _say_hit(hit: Hit, with_project: bool) -> None:
    headline = showing.headline(hit)
    remarks = ", ".join(showing.marks(hit, with_project=with_project))
    output.say_record(hit.id, hit.created_at, hit.type, headline, remarks)
    if command := showing.command(hit):
        output.say_below((f"$ {command}", ""))
    if showing.matches_beyond(hit, headline, command) or adds(hit.snippet, headline, command):
        edges = [0, *(edge for span in hit.highlights for edge in span), len(hit.snippet)]
        styles = cycle(("dim", "bold"))
        output.say_below(*((hit.snippet[a:b], next(styles)) for a, b in pairwise(edges)))
    if hit.work_id == hit.id:
        if adds(hit.outcome, hit.snippet):
            output.say_below((f"Outcome: {hit.outcome}", "dim"))
    elif hit.work:
        output.say_below((f"Part of #{hit.work_id}: {one_line(hit.work)}", "dim"))
