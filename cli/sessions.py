"""Looking back over sessions."""

import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from memlog import clock
from memlog.agents import registry
from memlog.cli import output
from memlog.cli.output import AllProjects, Json, ProjectName, Since, Until, say
from memlog.home import Home
from memlog.text import one_line

if TYPE_CHECKING:
    from memlog.recall.records.listing import Listed

app = typer.Typer()


@app.command()
def sessions(
    words: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]")] = None,
    project: ProjectName = None,
    all_projects: AllProjects = False,
    since: Since = "",
    until: Until = "",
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
    from memlog.recall.records.listing import SessionQuery
    from memlog.recall.search.sessions import find_sessions

    wanted = limit or (10**6 if json and not words else 20)
    query = SessionQuery(
        project=project,
        folder="" if all_projects else output.here(),
        since=clock.parse_bound(since),
        until=clock.parse_bound(until, end=True),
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
    if json:
        output.say_json({"sessions": found.sessions[:wanted]})
        return
    for session in found.sessions[:wanted]:
        _say_session(session, with_project=all_projects)
    if live and not found.sessions:
        say("No session is running." if all_projects else "No session is running in this project.")
    elif not found.sessions:
        say(
            "No sessions."
            if all_projects or project
            else "No sessions in this project. Try --all-projects."
        )
    elif len(found.sessions) > wanted and not limit:
        output.warn("There are more. Raise --limit, or add a filter.")


@app.command()
def recap(
    project: ProjectName = None,
    all_projects: AllProjects = False,
    since: Since = "",
    until: Until = "",
    branch: Annotated[str, typer.Option(help="Only the work on this branch.")] = "",
    json: Json = False,
) -> None:
    """Sum up work for a stand-up, by default since the last working day."""
    from memlog import access
    from memlog.recall.records.recap import recap

    folder = "" if all_projects else output.here()
    span = clock.parse_bound(since), clock.parse_bound(until, end=True)
    made = access.read(Home(), lambda db: recap(db, project, folder, *span, branch))
    output.report(made, made.markdown, json)
    if not (made.groups or all_projects or project):
        output.warn("That is in this project. Try --all-projects.")


@app.command()
def handover(
    session: Annotated[str, typer.Argument(help="By default the project's last one.")] = "",
    branch: Annotated[str, typer.Option(help="Hand over this branch, and not a session.")] = "",
    project: ProjectName = None,
    json: Json = False,
) -> None:
    """Write down what a colleague or another agent needs to carry on."""
    from memlog import access
    from memlog.recall.records.handover import handover

    here = output.here()
    made = access.read(
        Home(), lambda db: handover(db, session, branch=branch, project=project, folder=here)
    )
    output.report(made, made.markdown, json)


def _say_session(session: "Listed", with_project: bool) -> None:
    from memlog.recall.records.rendering import shortened

    about = ", ".join(
        [session.project] * with_project
        + session.links
        + [f"{session.agent}, running"] * session.live
    )
    output.say_record(session.id, session.last_at, "", session.title, about)
    if session.live and session.doing:
        files = f" ({', '.join(session.files)})" * bool(session.files)
        output.say_below((one_line(f"Now: {session.doing}{files}", 300), ""))
    elif session.outcome and session.title not in session.outcome:
        output.say_below((shortened(session.outcome), ""))
    moving = session.folder not in ("", output.here())
    command = f"cd {shlex.quote(session.folder)} && " * moving + session.resume
    output.say_below((one_line(command if session.resume else session.session_id, 2000), "dim"))
