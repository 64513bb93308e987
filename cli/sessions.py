"""Looking back over sessions."""

import shlex
from typing import Annotated

import typer

from memlog import access
from memlog.agents import registry
from memlog.cli import output
from memlog.cli.output import AllProjects, Json, ProjectName, Since, Until
from memlog.home import Home
from memlog.recall.records.handover import handover
from memlog.recall.records.listing import Listed, SessionQuery
from memlog.recall.records.recap import recap
from memlog.recall.records.rendering import shortened
from memlog.recall.search.sessions import find_sessions
from memlog.text import one_line

app = typer.Typer()


@app.command()
def sessions(
    words: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]")] = None,
    project: ProjectName = None,
    all_projects: AllProjects = False,
    since: Since = None,
    until: Until = None,
    branch: Annotated[str, typer.Option(help="Only those that worked on this branch.")] = "",
    pr: Annotated[str, typer.Option(help="A pull request's number or address.")] = "",
    ticket: Annotated[str, typer.Option(help="Such as PAY-212.")] = "",
    file: Annotated[str, typer.Option(help="Only those that read or changed this file.")] = "",
    agent: Annotated[str, typer.Option(help=f"Such as {registry.choices()}.")] = "",
    live: Annotated[bool, typer.Option("--live", help="Who is working on what now.")] = False,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", min=1, max=10**6, help="By default 20, or all as JSON."),
    ] = None,
    json: Json = False,
) -> None:
    """List sessions, newest or best match first, each with the command that reopens it."""
    wanted = limit or (10**6 if json and not words else 20)
    query = SessionQuery(
        project=project,
        folder=output.scope(project, all_projects),
        since=since,
        until=until,
        branch=branch,
        pr=pr,
        ticket=ticket,
        file=file,
        agent=agent,
        live=live,
        minor=json or bool(words or live or branch or pr or ticket or file or agent),
        limit=wanted + 1,
    )
    found = find_sessions(Home(), " ".join(words or ()), query)
    if found.notice:
        output.warn(found.notice)
    listed = found.sessions[:wanted]
    lines = [line for each in listed for line in _lines(each, with_project=all_projects)]
    nothing = "No session is running" if live else "No sessions"
    where = "." if all_projects or project else " in this project. Try --all-projects."
    output.report({"sessions": listed}, lines or nothing + where, json)
    if len(found.sessions) > wanted and not (limit or json):
        output.warn("There are more. Raise --limit, or add a filter.")


@app.command("recap")
def show_recap(
    project: ProjectName = None,
    all_projects: AllProjects = False,
    since: Since = None,
    until: Until = None,
    branch: Annotated[str, typer.Option(help="Only the work on this branch.")] = "",
    json: Json = False,
) -> None:
    """Sum up work for a stand-up, by default since the last working day."""
    folder = output.scope(project, all_projects)
    made = access.read(Home(), lambda db: recap(db, project, folder, since, until, branch))
    output.report(made, made.markdown, json)
    if not (made.groups or all_projects or project):
        output.warn("That is in this project. Try --all-projects.")


@app.command("handover")
def show_handover(
    session: Annotated[str, typer.Argument(help="By default the project's last one.")] = "",
    branch: Annotated[str, typer.Option(help="Hand over this branch, and not a session.")] = "",
    project: ProjectName = None,
    json: Json = False,
) -> None:
    """Write down what a colleague or another agent needs to carry on."""
    here = output.here()
    made = access.read(
        Home(), lambda db: handover(db, session, branch=branch, project=project, folder=here)
    )
    output.report(made, made.markdown, json)


def _lines(session: Listed, *, with_project: bool) -> output.Lines:
    about = ", ".join(
        [session.project] * with_project
        + session.links
        + ([f"{session.agent}, running"] if session.live else [])
    )
    yield output.record_line(session.id, session.last_at, "", session.title, about)
    if session.live and session.doing:
        files = f" ({', '.join(session.files)})" if session.files else ""
        yield output.below((one_line(f"Now: {session.doing}{files}", 300), ""))
    elif session.outcome and session.title not in session.outcome:
        yield output.below((shortened(session.outcome), ""))
    moving = session.folder not in ("", output.here())
    command = f"cd {shlex.quote(session.folder)} && " * moving + session.resume
    yield output.below((one_line(command if session.resume else session.session_id, 2000), "dim"))
