"""One memory on several machines."""

import typer

from memlog.cli import output
from memlog.cli.output import Json
from memlog.exchange.sync import syncing
from memlog.home import Home
from memlog.text import counted

app = typer.Typer()


@app.command()
def sync(json: Json = False) -> None:
    """Exchange events with your other machines, through the PostgreSQL in SYNC_URL."""
    with output.projection_bars() as progress:
        outcome = syncing.sync_now(Home(), progress)
    told = f"Sent {counted(outcome.sent, 'event')} and received {outcome.received:,}."
    output.report(outcome, told, json)
    if not outcome.projects:
        output.warn("No project leaves this machine until SYNC_PROJECTS names it, or is *.")
    for name in outcome.unknown:
        output.warn(f"SYNC_PROJECTS names {name}, for which nothing is recorded yet.")
