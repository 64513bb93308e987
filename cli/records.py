"""Reading what is stored."""

import sqlite3
from typing import Annotated

import typer

from memlog.cli import output
from memlog.cli.output import Json, ProjectName, say
from memlog.home import Home

app = typer.Typer()


@app.command()
def timeline(
    reference: Annotated[str, typer.Argument(metavar="ID")],
    before: Annotated[int, typer.Option(min=0, max=500)] = 5,
    after: Annotated[int, typer.Option(min=0, max=500)] = 5,
    json: Json = False,
) -> None:
    """Show what happened around a record."""
    from memlog import access
    from memlog.projections.records import Record
    from memlog.recall.records import details

    def read(db: sqlite3.Connection) -> tuple[int, list[Record]]:
        anchor = details.record_meant(db, reference)
        return anchor.id, details.timeline(db, anchor, before, after)

    anchor, records = access.read(Home(), read)
    if json:
        output.say_json({"results": records})
        return
    for record in records:
        mark = "◀" * (record.id == anchor)
        output.say_record(record.id, record.created_at, record.type, record.title, mark)


@app.command()
def show(
    references: Annotated[list[str], typer.Argument(metavar="ID...")], json: Json = False
) -> None:
    """Show records in full."""
    from memlog import access
    from memlog.recall.records import details
    from memlog.recall.records.rendering import in_full

    home = Home()
    found = access.when_current(home, lambda: details.show(home, references))
    if json:
        output.say_json({"results": found})
    else:
        say(access.read_as_is(home, lambda db: "\n\n".join(in_full(db, each) for each in found)))


@app.command()
def file(path: str, project: ProjectName = None, json: Json = False) -> None:
    """Show how a file was changed, and why."""
    from memlog import access
    from memlog.recall.records.files import file_history
    from memlog.recall.records.rendering import history_of_file

    home = Home()
    visits = access.read(home, lambda db: file_history(db, path, project, output.here()))
    if json:
        output.say_json({"results": visits})
        return
    say(
        "\n".join(history_of_file(visits)) or f"No recorded session of this project touched {path}."
    )
