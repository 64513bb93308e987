"""The optional model pass: opting in, and running it over history."""

import os
from typing import Annotated

import typer

from memlog.cli import output
from memlog.cli.output import Json, ProjectName, Since, Yes, warn
from memlog.distill import on_demand
from memlog.distill.on_demand import Estimate, choose_compressor
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.settings import load_settings, saved_settings
from memlog.text import counted

app = typer.Typer()

_COMPRESSORS = {
    "rules": "notes by rule alone: free, and nothing leaves this machine",
    "api": "a model adds the why, through Anthropic's API and billed to your key",
    "claude": "a model adds the why, through your Claude Code and counted against its plan",
}
_SENT = (
    "your prompts, the agent's replies, and excerpts of commands, diffs and tool output, with the "
    "session's summary and the project's earlier decisions and open steps. Secrets that memlog "
    "recognises and <private> text are removed first"
)
_SENT_FOR_LESSONS = (
    "your prompts, the agent's replies and a line for each failed call, all redacted"
)
_THROUGH = {"api": "to Anthropic on your key", "claude": "through your Claude Code"}


@app.command()
def distill(
    project: ProjectName = None,
    all_projects: output.AllProjects = False,
    since: Since = None,
    lessons: Annotated[
        bool, typer.Option("--lessons", help="Write the lessons of past sessions.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only estimate.")] = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Have the model reword past turns, or write their lessons. States the cost, and asks first."""
    home = Home()
    settings = load_settings(home)
    folder = output.scope(project, all_projects)
    if settings.compressor == "rules" and not (dry_run or lessons):
        raise MemlogError(
            f"No model is switched on. Set COMPRESSOR to api or claude in {home.settings}; "
            "--dry-run shows what it would cost."
        )
    parts, estimate = on_demand.plan(home, project, folder, since or 0, for_lessons=lessons)
    if dry_run or not parts:
        report = {"estimate": estimate} | ({} if dry_run else {"done": on_demand.CallCounts()})
        output.report(report, _cost(estimate, settings.model), json)
        return
    warn(_cost(estimate, settings.model))
    through = on_demand.backend_for_lessons(settings) if lessons else ""
    sent = f"{_SENT_FOR_LESSONS}, {_THROUGH[through]}" if lessons else _SENT
    output.confirm(f"This sends {sent}. Go on?", yes)
    with output.progress_bars() as update:
        tally = on_demand.distill(home, parts, lambda *steps: update("distilling", *steps), through)
    output.report(
        {"estimate": estimate, "done": tally},
        f"Distilled {tally.distilled:,} of {len(parts):,} for {counted(tally.tokens, 'token')}; "
        f"{tally.failed:,} failed, {tally.left:,} left.",
        json,
    )
    if tally.left:
        raise MemlogError(f"Stopped early: {tally.stopped}")


def offer_of_lessons(home: Home) -> output.Lines:
    if (estimate := on_demand.estimate_lessons(home)).calls:
        yield f"A model can write the lessons of {_cost(estimate, load_settings(home).model)}"
        yield "To start: memlog distill --lessons --all-projects"


def offer_compressor(home: Home, choice: str | None) -> None:
    """Save the choice, or ask for one if none was ever made. Stdout is left to the caller."""
    if choice is None:
        if not output.is_interactive() or "COMPRESSOR" in saved_settings(home):
            return
        choice = _ask_for_compressor()
    if choice not in _COMPRESSORS:
        raise MemlogError(f"There is no compressor {choice!r}. Choose rules, api or claude.")
    settings, key = load_settings(home), ""
    has_key = settings.api_key or os.environ.get("ANTHROPIC_API_KEY")
    if choice == "api" and not has_key and output.is_interactive():
        key = typer.prompt("API key", default="", show_default=False, hide_input=True, err=True)
    choose_compressor(home, choice, key.strip())
    warn(f"COMPRESSOR is {choice}; {_COMPRESSORS[choice]}.")
    if choice != "rules":
        warn(
            f"From now on each finished turn is sent to {settings.model}: {_SENT}. The budget is "
            f"{settings.daily_token_budget:,} tokens a day, and `memlog stats` shows what is spent."
        )
    if choice == "api" and not (has_key or key):
        warn(f"It needs a key: set API_KEY in {home.settings}, or export ANTHROPIC_API_KEY.")


def _ask_for_compressor() -> str:
    typer.echo("Who should write the notes?", err=True)
    for name, meaning in _COMPRESSORS.items():
        typer.echo(f"  {name:<8}{meaning}", err=True)
    warn(f"With a model, each finished turn is sent to Anthropic: {_SENT}.")
    choice = ""
    while choice not in _COMPRESSORS:
        choice = typer.prompt("rules, api or claude", default="rules", err=True).strip().lower()
    return choice


def _cost(estimate: Estimate, model: str) -> str:
    if not estimate.calls:
        return "There is nothing to distil."
    cost = (
        (f"{counted(estimate.turns, 'turn')} in " if estimate.turns else "")
        + f"{counted(estimate.sessions, 'session')}: "
        f"{counted(estimate.calls, 'call')} to {model}, about {estimate.tokens:,} tokens."
    )
    if estimate.tokens > estimate.left_today:
        cost += f" It stops after the {estimate.left_today:,} left in today's DAILY_TOKEN_BUDGET."
    return cost
