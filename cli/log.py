"""The log itself, and the projections that follow it."""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from memlog import clock, problems
from memlog.admin import backups, replaying, salvaging
from memlog.admin.listing import latest_events
from memlog.admin.status import status
from memlog.cli import output
from memlog.cli.output import Json, Since, Until, say
from memlog.errors import MemlogError
from memlog.exchange import exporting
from memlog.home import Home
from memlog.log.store import DAMAGE, told_of_damage
from memlog.processes import VECTORS
from memlog.projections import updating
from memlog.projections.registry import NAMES
from memlog.text import counted, one_line

app = typer.Typer()

_FOLLOW_SECONDS = 0.2


@app.command("catch-up")
def catch_up(json: Json = False) -> None:
    """Drain the spool, and wait until every projection is at the head of the log."""
    home = Home()
    with output.projection_bars() as progress:
        replaying.catch_up(home, progress)
    now = status(home)
    output.report(now, f"Caught up with {counted(now.events, 'event')}.", json)


@app.command()
def replay(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PROJECTION]...", help=f"{', '.join(NAMES)}; by default all."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only compare a rebuild with what is live.")
    ] = False,
    json: Json = False,
) -> None:
    """Rebuild projections from the log. The old ones keep answering meanwhile."""
    if not check:
        with output.projection_bars() as progress:
            rebuilt = replaying.replay(Home(), names or (), progress)
        output.report({"rebuilt": rebuilt}, f"Rebuilt {', '.join(rebuilt)}.", json)
        return
    with output.projection_bars() as progress:
        found = replaying.check(Home(), names or (), progress)
    lines = (
        f"{name}: {line}"
        for name, lines in found.items()
        for line in lines or ["same as a rebuild"]
    )
    output.report({"differences": found}, lines, json)
    if differing := [name for name, lines in found.items() if lines]:
        raise MemlogError(f"A rebuild would differ. Run `memlog replay {' '.join(differing)}`.")


@app.command()
def follow(name: Annotated[str, typer.Argument(metavar="PROJECTION")]) -> None:
    """Run one projector as a process of its own, until it is stopped."""
    home = Home()
    if (names := replaying.chosen_projections([name])) == [VECTORS]:
        from memlog.server.vector_process import run_vectors

        run_vectors(home, stay=True)
        return
    while True:
        updating.update(home, names)
        time.sleep(_FOLLOW_SECONDS)


@app.command()
def events(
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=0, max=2**53, help="How many of the latest.")
    ] = 20,
    type_: Annotated[str, typer.Option("--type", help="Such as tool_called.")] = "",
    session: output.Session = "",
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing new ones.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """List the latest events."""
    lines, after = latest_events(Home(), 0, limit, type_, session)
    if limit and not (lines or follow):
        output.warn("No event matches." if type_ or session else "The log is empty.")
    while True:
        for line in lines:
            told = f"#{line.seq:<6} {clock.to_iso(line.at)}  {line.type:<18} {line.session[:8]:<8}"
            output.report(line, f"{told}  {one_line(bytes(line.payload).decode(), 100)}", json)
        if not follow:
            return
        time.sleep(_FOLLOW_SECONDS)
        lines, after = latest_events(Home(), after, None, type_, session)


@app.command()
def export(
    project: output.OnlyProject = "",
    since: Since = None,
    until: Until = None,
    json: Annotated[bool, typer.Option("--json", hidden=True)] = False,  # it always is
) -> None:
    """Print the log as JSON Lines, which `memlog import` reads."""
    # With a buffer of its own, so that nothing is left to fail again as Python exits.
    with open(sys.stdout.fileno(), "wb", closefd=False) as out:
        out.writelines(exporting.export(Home(), project, output.here(), since, until))
    if damage := problems.current(Home()).get(DAMAGE):
        output.warn(damage)


@app.command()
def backup(file: Path, json: Json = False) -> None:
    """Copy the log, which is all that needs keeping. Safe while everything runs."""
    count, damaged = backups.back_up(Home(), file)
    if damaged:
        output.warn(told_of_damage(damaged))
    output.report(
        {"file": file, "events": count}, f"Backed up {counted(count, 'event')} to {file}.", json
    )


@app.command()
def salvage(
    backup: Annotated[Path | None, typer.Option(help="Start from this backup.")] = None,
    yes: output.Yes = False,
) -> None:
    """Make a new log from what can be read of a damaged one, which is kept beside it."""
    output.confirm("Move events.db aside, and make a new one from what can be read?", yes)
    saved = salvaging.salvage(Home(), backup)
    say(f"The new log holds {counted(saved.events, 'event')}.")
    if saved.memories:
        say(f"{counted(saved.memories, 'memory', 'memories')} came back from the old tables.")
    if saved.lost:
        kinds = ", ".join(f"{kind}: {n:,}" for kind, n in sorted(Counter(saved.lost).items()))
        say(f"It lacks {counted(len(saved.lost), 'record')} that the old tables hold ({kinds}).")
    if saved.forgotten:
        events = counted(saved.forgotten, "event")
        say(f"A forget was lost, so memlog has forgotten {events} again. Purge to erase.")
    if saved.resumed_at:
        until = clock.to_local(clock.to_iso(saved.resumed_at))
        say(f"The end of a pause was lost. Recording is on, and that pause now ends at {until}.")
    say(f"The old files are in {saved.kept}; `sqlite3` reads the tables in memlog.db.")
    say("`memlog import` brings back the prompts, replies and calls that transcripts still hold.")
    if not backup:
        say("`memlog import FILE` adds a backup or an export, with corrections and forgets too.")
