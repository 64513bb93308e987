"""How things stand."""

from typing import Annotated

import typer

from memlog.cli import output
from memlog.cli.output import Json, say, say_styled
from memlog.home import Home
from memlog.text import counted

app = typer.Typer()


@app.command()
def status(json: Json = False) -> None:
    """Show the log, the worker, each projection, and anything that is wrong."""
    from memlog.admin.status import status

    now = status(Home())
    if json:
        output.say_json(now)
        return
    say(f"memlog {now.version} in {now.home}")
    held = counted(now.events, "event") if now.log_readable else "can't be read"
    say(f"{'log':<10} {held}, {now.spooled:,} spooled" + ", paused" * now.paused)
    worker = now.worker and f"process {now.worker.pid} on http://127.0.0.1:{now.worker.port}"
    say(f"{'worker':<10} {worker or 'not running; the next hook starts it'}")
    for name, standing in now.projections.items():
        lag = standing.backlog or "up to date"
        if standing.problem and standing.version is None:
            lag = "not built"
        say(f"{name:<10} {lag if now.log_readable else f'at event {standing.position:,}'}")
    troubles = {name: standing.problem for name, standing in now.projections.items()} | now.problems
    for topic, problem in troubles.items():
        if problem:
            say_styled((f"{topic}: ", "red"), (problem, ""))
    if now.suggestion:
        say(now.suggestion)


@app.command()
def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="Apply the cures that are safe.")] = False,
    json: Json = False,
) -> None:
    """Check everything, by firing a real hook too. Exits non-zero if something is broken."""
    from memlog.admin.doctor import examine

    findings = examine(Home(), fix=fix)
    if json:
        output.say_json({"findings": findings})
    else:
        colours = {"ok": "green", "warning": "yellow", "error": "red"}
        for found in findings:
            say_styled(
                (f"{found.level:<8}", colours[found.level]),
                (f"{found.check:<12}", "bold"),
                (found.message, ""),
            )
    if any(found.level == "error" for found in findings):
        raise typer.Exit(1)
