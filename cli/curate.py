"""Putting the memory right."""

from typing import Annotated

import typer

from memlog import access
from memlog.cli import output
from memlog.cli.output import Json, say
from memlog.curation import correcting, lessons, organising, ticking
from memlog.home import Home
from memlog.projections.grouping import in_doubt
from memlog.projections.tables.projects import all_projects, overview
from memlog.text import counted, one_line

app = typer.Typer()
projects = typer.Typer(no_args_is_help=True, help="List, merge and rename projects.")
app.add_typer(projects, name="project")

Id = Annotated[str, typer.Argument(metavar="ID")]


@app.command()
def done(
    step: Id,
    undo: Annotated[bool, typer.Option("--undo", help="Open it again.")] = False,
    json: Json = False,
) -> None:
    """Close a next step or an open lesson, by the id that the context gives it."""
    verb, change = ("reopened", ticking.reopen_step) if undo else ("closed", ticking.close_step)
    text = change(Home(), step)
    output.report({verb: text}, f"{verb.capitalize()}: {text}", json)


@app.command()
def correct(
    reference: Id,
    text: Annotated[str, typer.Argument(help="One line is a new title, and leaves the rest.")] = "",
    part: Annotated[
        str,
        typer.Option(
            help="title or body; of a piece of work: title or outcome; "
            "of a summary: title, completed, learned or investigated."
        ),
    ] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Take back its last correction.")] = False,
    json: Json = False,
) -> None:
    """Reword a wrong record or lesson everywhere. `show` keeps its history."""
    if undo and (text or part):
        raise typer.BadParameter("--undo takes only an id.")
    if undo:
        record = correcting.uncorrect(Home(), reference)
    else:
        record = correcting.correct(Home(), reference, text, part=part.strip().lower())
    name = reference.removeprefix("#")
    done = f"#{name} is as it was" if undo else f"Corrected #{name}"
    if undo and "." in name:  # a lesson, whose record says more than that
        text = access.read(Home(), lambda db: lessons.find(db, name).text)
    output.report(record, f"{done}: {one_line(text or record.wording)}", json)


@projects.command("list")
def list_projects(json: Json = False) -> None:
    """List the projects, the most recently active first."""
    found = access.read(Home(), overview)
    lines = (
        f"{one_line(p['name']):<28} {p['id']}  "
        f"{counted(p['sessions'], 'session'):<14} {one_line(p['path'], 200)}"
        for p in found
    )
    output.report({"projects": found}, list(lines) or "No projects yet. Try `memlog import`.", json)
    for first, *others in in_doubt(access.read(Home(), all_projects)):
        for other in others:
            output.warn(
                f"{one_line(other.path, 200)} began as {one_line(first.path, 200)} did. If they "
                f"are one project, run `memlog project merge {other.id} {first.id}`."
            )


@projects.command()
def merge(
    project: Annotated[str, typer.Argument()] = "",
    into: Annotated[str, typer.Argument()] = "",
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back the last merge, or the last of PROJECT.")
    ] = False,
) -> None:
    """Make one project a part of another."""
    if undo:
        say(f"{organising.unmerge_projects(Home(), project, output.here())} is on its own again.")
        return
    if not (project and into):
        raise typer.BadParameter("Name the project, and then the one that it should join.")
    merged = organising.merge_projects(Home(), project, into, output.here())
    say(f"{project} is now a part of {merged.name}. `memlog project merge --undo` takes that back.")


@projects.command()
def rename(project: str, name: str) -> None:
    """Give a project another name. Its folder's name keeps working."""
    before = organising.rename_project(Home(), project, name, output.here())
    say(f"{before.name} is now called {name}.")
