"""What is stored, what the model has cost, and what sessions were told."""

from typing import TYPE_CHECKING

import typer

from memlog.cli import output
from memlog.cli.output import Json, say_styled
from memlog.home import Home
from memlog.text import counted

if TYPE_CHECKING:
    from memlog.admin.stats import Stats

app = typer.Typer()


@app.command()
def stats(json: Json = False) -> None:
    """Show what is stored, how much it is compressed, and what the model has cost."""
    from memlog.admin.stats import stats

    found = stats(Home())
    if json:
        output.say_json(found)
        return
    for label, text in _described(found).items():
        if text:
            say_styled((f"{label:<12}", "bold"), (text, ""))


def _described(found: "Stats") -> dict[str, str]:
    from rich.filesize import decimal

    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in counts.items())

    squeezed, model, told = found.compression, found.distiller, found.told
    writer = "off" if model.compressor == "rules" else f"{model.model} through {model.compressor}"
    return {
        "log": f"{counted(found.events, 'event')}, {counted(found.sessions, 'session')}, "
        f"{counted(found.projects, 'project')}",
        "records": listed(found.kinds),
        "types": listed(found.types),
        "compression": f"{squeezed.ratio}×: {squeezed.raw:,} characters of tool text in "
        f"{squeezed.notes:,} of notes" * bool(squeezed.ratio),
        "distiller": f"{writer}; {counted(model.distilled_turns, 'turn')} distilled, "
        f"{model.failed_turns:,} failed",
        "tokens": f"{model.tokens_today:,} of {model.daily_budget:,} today, "
        f"{model.tokens_total:,} in all",
        "told": f"{counted(told.tokens, 'token')} to {counted(told.sessions, 'session')}, with "
        f"{counted(told.briefings, 'briefing')}" * bool(told.sessions),
        "lessons": f"{found.lessons.written:,} written "
        f"in {counted(found.lessons.tokens, 'token')}, "
        f"{found.lessons.standing:,} standing; told {counted(told.lessons, 'time')} in "
        f"{counted(told.lesson_tokens, 'token')}",
        "problem": model.problem,
        "disk": ", ".join(f"{name} {decimal(size)}" for name, size in found.disk.items()),
    }
