"""Reading what is stored."""

import sqlite3
from typing import Annotated

import typer

from memlog import access
from memlog.cli import output
from memlog.cli.output import Json, ProjectName
from memlog.home import Home
from memlog.projections.records import Record
from memlog.recall.records import details
from memlog.recall.records.files import file_history
from memlog.recall.records.rendering import history_of_file, in_full

app = typer.Typer()


@app.command()
def timeline(
    reference: Annotated[str, typer.Argument(metavar="ID")],
    before: Annotated[int, typer.Option(min=0, max=500)] = 5,
    after: Annotated[int, typer.Option(min=0, max=500)] = 5,
    json: Json = False,
) -> None:
    """Show what happened around a record."""

    def read(db: sqlite3.Connection) -> tuple[int, list[Record]]:
        anchor = details.record_meant(db, reference)
        return anchor.id, details.timeline(db, anchor, before, after)

    anchor, records = access.read(Home(), read)
    lines = (
        output.record_line(r.id, r.created_at, r.type, r.title, "◀" if r.id == anchor else "")
        for r in records
    )
    output.report({"results": records}, lines, json)


@app.command()
def show(
    references: Annotated[list[str], typer.Argument(metavar="ID...")], json: Json = False
) -> None:
    """Show records in full."""
    home = Home()
    found = access.when_current(home, lambda: details.show(home, references))
    text = access.read_as_is(home, lambda db: "\n\n".join(in_full(db, each) for each in found))
    output.report({"results": found}, text, json)


@app.command()
def file(path: str, project: ProjectName = None, json: Json = False) -> None:
    """Show how a file was changed, and why."""
    visits = access.read(Home(), lambda db: file_history(db, path, project, output.here()))
    nothing = f"No recorded session of this project touched {path}."
    output.report({"results": visits}, list(history_of_file(visits)) or nothing, json)
