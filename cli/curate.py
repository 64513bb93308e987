"""Putting the memory right."""

from typing import Annotated

import typer

from memlog.cli import output
from memlog.cli.output import Json, say
from memlog.home import Home
from memlog.text import counted, one_line

app = typer.Typer()
projects = typer.Typer(no_args_is_help=True, help="List, merge and rename projects.")
app.add_typer(projects, name="project")

Id = Annotated[str, typer.Argument(metavar="ID")]


@app.command()
def done(step: Id, json: Json = False) -> None:
    """Close a next step, by the id that the context gives it."""
    from memlog.records import curating

    text = curating.close_step(Home(), step)
    output.report({"closed": text}, f"Closed: {text}", json)


@app.command()
def correct(reference: Id, text: str, json: Json = False) -> None:
    """Replace a wrong record's wording everywhere. `show` keeps its history."""
    from memlog.records import curating

    record = curating.correct(Home(), reference, text)
    output.report(record, f"Corrected #{record.id}: {one_line(record.wording)}", json)


@projects.command("list")
def list_projects(json: Json = False) -> None:
    """List the projects, the most recently active first."""
    from memlog import access
    from memlog.projections.tables.projects import overview

    found = access.read(Home(), overview)
    lines = (
        f"{one_line(p['name']):<28} {p['id']}  "
        f"{counted(p['sessions'], 'session'):<14} {one_line(p['path'], 200)}"
        for p in found
    )
    output.report(
        {"projects": found}, "\n".join(lines) or "No projects yet. Try `memlog import`.", json
    )


@projects.command()
def merge(project: str, into: str) -> None:
    """Make one project a part of another."""
    from memlog.records import curating

    merged = curating.merge_projects(Home(), project, into, output.here())
    say(f"{project} is now a part of {merged.name}.")


@projects.command()
def rename(project: str, name: str) -> None:
    """Give a project another name. Its folder's name keeps working."""
    from memlog.records import curating

    before = curating.rename_project(Home(), project, name, output.here())
    say(f"{before.name} is now called {name}.")
