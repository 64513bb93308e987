"""How things stand."""

from typing import Annotated

import typer
from rich.filesize import decimal

from memlog.admin.doctor import examine
from memlog.admin.stats import Stats, stats
from memlog.admin.status import Status, status
from memlog.cli import output
from memlog.cli.output import Json
from memlog.home import Home
from memlog.text import counted

app = typer.Typer()


_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@app.command("stats")
def show_stats(json: Json = False) -> None:
    """Show what is stored, how much it is compressed, and what the model has cost."""
    found = stats(Home())
    lines = (
        ((f"{label:<12}", "bold"), (text, "")) for label, text in _stats(found).items() if text
    )
    output.report(found, lines, json)


@app.command("status")
def show_status(json: Json = False) -> None:
    """Show the log, the worker, each projection, and anything that is wrong."""
    now = status(Home())
    output.report(now, _status(now), json)


@app.command()
def doctor(
    fix: Annotated[bool, typer.Option("--fix", help="Apply the cures that are safe.")] = False,
    json: Json = False,
) -> None:
    """Check everything, by firing a real hook too. Exits non-zero if something is broken."""
    findings = examine(Home(), fix=fix)
    lines = (
        ((f"{f.level:<8}", _COLOURS[f.level]), (f"{f.check:<12}", "bold"), (f.message, ""))
        for f in findings
    )
    output.report({"findings": findings}, lines, json)
    if any(found.level == "error" for found in findings):
        raise typer.Exit(1)


def _status(now: Status) -> output.Lines:
    yield f"memlog {now.version} in {now.home}"
    held = counted(now.events, "event") if now.log_readable else "can't be read"
    yield f"{'log':<10} {held}, {now.spooled:,} spooled" + ", paused" * now.paused
    worker = now.worker and f"process {now.worker.pid} on http://127.0.0.1:{now.worker.port}"
    yield f"{'worker':<10} {worker or 'not running; the next hook starts it'}"
    for name, standing in now.projections.items():
        lag = standing.backlog or "up to date"
        if standing.problem and standing.version is None:
            lag = "not built"
        yield f"{name:<10} {lag if now.log_readable else f'at event {standing.position:,}'}"
    troubles = {name: standing.problem for name, standing in now.projections.items()} | now.problems
    yield from (((f"{topic}: ", "red"), (text, "")) for topic, text in troubles.items() if text)
    if now.suggestion:
        yield now.suggestion


def _stats(found: Stats) -> dict[str, str]:
    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in counts.items())

    squeezed, model, told = found.compression, found.distiller, found.told
    writer = "off" if model.compressor == "rules" else f"{model.model} through {model.compressor}"
    compression = f"{squeezed.raw:,} characters of tool text in {squeezed.notes:,} of notes"
    audience = f"{counted(told.sessions, 'session')}, with {counted(told.briefings, 'briefing')}"
    return {
        "log": f"{counted(found.events, 'event')}, {counted(found.sessions, 'session')}, "
        f"{counted(found.projects, 'project')}",
        "records": listed(found.kinds),
        "types": listed(found.types),
        "compression": f"{squeezed.ratio}×: {compression}" if squeezed.ratio else "",
        "distiller": f"{writer}; {counted(model.distilled_turns, 'turn')} distilled, "
        f"{model.failed_turns:,} failed",
        "tokens": f"{model.tokens_today:,} of {model.daily_budget:,} today, "
        f"{model.tokens_total:,} in all",
        "told": f"{counted(told.tokens, 'token')} to {audience}" if told.sessions else "",
        "lessons": f"{found.lessons.written:,} written "
        f"in {counted(found.lessons.tokens, 'token')}, "
        f"{found.lessons.standing:,} standing; told {counted(told.lessons, 'time')} in "
        f"{counted(told.lesson_tokens, 'token')}",
        "problem": model.problem,
        "disk": ", ".join(f"{name} {decimal(size)}" for name, size in found.disk.items()),
    }
