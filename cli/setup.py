"""Getting started: wiring an agent, and bringing in what came before."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from memlog import workers
from memlog.admin import hook_probe
from memlog.agents import config_files, registry
from memlog.cli import output
from memlog.cli.distill import offer_compressor, offer_of_lessons
from memlog.cli.output import Json, warn
from memlog.errors import MemlogError
from memlog.exchange.importers import importing, other_tools
from memlog.extras import why_no_vectors
from memlog.home import Home
from memlog.jsonl import Tally
from memlog.text import counted

app = typer.Typer()

Agent = Annotated[str, typer.Option(help=f"One of {registry.choices()}, or all.")]
Compressor = Annotated[str | None, typer.Option(help="Who words the notes: rules, api or claude.")]


@app.command()
def install(
    agent: Agent = registry.DEFAULT, compressor: Compressor = None, json: Json = False
) -> None:
    """Wire memlog into an agent's user settings."""
    home = Home().create()
    present = [each for each in registry.agents() if each.is_present()]
    chosen = present if agent == "all" else [registry.named(agent)]
    if not chosen:
        raise MemlogError(f"No agent was found here. Name one of {registry.choices()}.")
    offer_compressor(home, compressor)  # first, since it may refuse
    changes = [each.changes(home) for each in chosen]
    changed = config_files.apply({path: text for each in changes for path, text in each.items()})
    for each in chosen:
        if setting := each.silenced():
            warn(f"{each.title} runs none of memlog's hooks until you remove {setting}.")
    for advice in other_tools.claude_mem_advice(home):
        warn(advice)
    lines = [f"Wrote {path}" for path in changed]
    for each, its_changes in zip(chosen, changes, strict=True):
        already = f"memlog is installed already in {each.title}."
        lines.append(each.after_install if its_changes else already)
    lines.append("Agents are asked to end replies with lessons, unless you set LESSONS to false.")
    wired = {each.name for each in hook_probe.wired_agents()}
    if others := ", ".join(each.title for each in present if each.name not in wired):
        lines.append(f"Also found {others}. `memlog install --agent all` wires them too.")
    output.report({"changed": changed}, lines, json)


@app.command()
def uninstall(
    agent: Annotated[str, typer.Option(help="Only this agent.")] = "all", json: Json = False
) -> None:
    """Take memlog out of the agents' settings, and stop it. Your memory is kept."""
    home = Home()
    chosen = [*registry.agents()] if agent == "all" else [registry.named(agent)]
    changed = config_files.apply({p: t for each in chosen for p, t in each.changes(None).items()})
    workers.stop_all(home)
    for each in chosen:
        if each.plugin_command():
            warn(f"memlog's plugin goes on recording until you uninstall it in {each.title}.")
    lines = [f"{'Wrote' if path.exists() else 'Deleted'} {path}" for path in changed]
    state = "uninstalled" if changed else "not installed"
    where = "" if agent == "all" else f" in {chosen[0].title}"
    lines.append(f"memlog is {state}{where}. Your memory stays in {home.path}.")
    output.report({"changed": changed}, lines, json)


@app.command("import")
def import_(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Files or folders; by default your agents' transcripts."),
    ] = None,
    json: Json = False,
) -> None:
    """Read transcripts, Claude Code's memory, an export, a backup, or claude-mem's or claw's data.

    Nothing is doubled.
    """
    home = Home()
    paths = paths or [*importing.transcript_folders(), *_offered_stores()]
    if not paths:
        folders = ", ".join(str(agent.transcript_folder()) for agent in registry.agents())
        warn(f"There are no transcripts in {folders}. You can also name a file or a folder.")
    with output.progress_bars() as update:
        tally = importing.import_paths(
            home, paths, lambda done, total: update("reading", done, total)
        )
    with output.projection_bars() as progress:
        importing.index_imported(home, progress)
    if tally.unreadable and not tally.files:
        raise MemlogError(f"Nothing was imported. {tally.errors[0]}")
    for line in importing.passed_over(tally):
        warn(line)
    output.report(tally, _imported(home, tally), json)


def _imported(home: Home, tally: Tally) -> output.Lines:
    yield (
        f"Read {counted(tally.files, 'file')}, and stored {counted(tally.new, 'new event')}. "
        f"Skipped {counted(tally.ignored, 'record')} with no event and {tally.unreadable:,} "
        "unreadable."
    )
    if tally.new and not why_no_vectors():
        yield "Search finds it by its words now, and soon by meaning. See `memlog status`."
    if tally.new:
        yield from offer_of_lessons(home)


def _offered_stores() -> list[Path]:
    """Other tools' databases in their usual places, as far as the user wants them."""
    found = other_tools.stores_found()
    if output.is_interactive():
        return [path for path in found if typer.confirm(f"Also import {path}?", True, err=True)]
    for path in found:
        warn(f"Found {path}. To bring it in too, run: memlog import {shlex.quote(str(path))}")
    return []
