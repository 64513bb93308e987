"""Getting started: wiring an agent, and bringing in what came before."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from memlog.agents import config_files, registry
from memlog.cli import output
from memlog.cli.distill import offer_compressor, offer_lessons
from memlog.cli.output import Json, say, warn
from memlog.errors import MemlogError
from memlog.extras import why_no_vectors
from memlog.home import Home
from memlog.text import counted

app = typer.Typer()

Agent = Annotated[str, typer.Option(help=f"One of {registry.choices()}, or all.")]
Compressor = Annotated[str | None, typer.Option(help="Who words the notes: rules, api or claude.")]


@app.command()
def install(
    agent: Agent = registry.DEFAULT, compressor: Compressor = None, json: Json = False
) -> None:
    """Wire memlog into an agent's user settings."""
    from memlog import processes, workers
    from memlog.admin import hook_probe
    from memlog.exchange.importers import other_tools

    home = Home().create()
    present = [each for each in registry.agents() if each.is_present()]
    chosen = present if agent == "all" else [registry.named(agent)]
    if not chosen:
        raise MemlogError(f"No agent was found here. Name one of {registry.choices()}.")
    offer_compressor(home, compressor)  # first, since it may refuse
    changes = [each.changes(home) for each in chosen]
    changed = config_files.apply({path: text for each in changes for path, text in each.items()})
    for path in () if json else changed:
        say(f"Wrote {path}")
    for each in chosen:
        if setting := each.silenced():
            warn(f"{each.title} runs none of memlog's hooks until you remove {setting}.")
    for advice in other_tools.claude_mem_advice(home):
        warn(advice)
    if processes.find(home, processes.WORKER):
        workers.start_worker(home)  # which replaces one of an older version
    wired = {each.name for each in hook_probe.wired_agents()}
    others = [each for each in present if each.name not in wired]
    if json:
        output.say_json({"changed": changed})
        return
    for each, its_changes in zip(chosen, changes, strict=True):
        say(each.after_install if its_changes else f"memlog is installed already in {each.title}.")
    say("Agents will be asked to end replies with lessons. The setting LESSONS=false stops that.")
    if others:
        titles = ", ".join(each.title for each in others)
        say(f"Also found {titles}. `memlog install --agent all` wires every agent that is here.")


@app.command()
def uninstall(
    agent: Annotated[str | None, typer.Option(help="Only this agent.")] = None, json: Json = False
) -> None:
    """Take memlog out of the agents' settings, and stop it. Your memory is kept."""
    from memlog import workers

    home = Home()
    chosen = [registry.named(agent)] if agent else [*registry.agents()]
    changed = config_files.apply({p: t for each in chosen for p, t in each.changes(None).items()})
    workers.stop_all(home)
    for each in chosen:
        if each.plugin_command():
            warn(f"memlog's plugin goes on recording until you uninstall it in {each.title}.")
    if json:
        output.say_json({"changed": changed})
        return
    for path in changed:
        say(f"{'Wrote' if path.exists() else 'Deleted'} {path}")
    state = "uninstalled" if changed else "not installed"
    say(f"memlog is {state}. Your memory stays in {home.path}.")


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
    from memlog.exchange.importers import importing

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
    if json:
        output.say_json(tally)
        return
    say(
        f"Read {counted(tally.files, 'file')}: {counted(tally.events, 'event')}, "
        f"{tally.new:,} stored as new. Skipped {counted(tally.ignored, 'bookkeeping record')} "
        f"and {tally.unreadable:,} unreadable."
    )
    if tally.new and not why_no_vectors():
        say("Search finds it by its words now, and soon by meaning: `memlog status` shows how far.")
    if tally.new:
        offer_lessons(home)


def _offered_stores() -> list[Path]:
    """Other tools' databases in their usual places, as far as the user wants them."""
    from memlog.exchange.importers import other_tools

    found = other_tools.stores_found()
    if output.is_interactive():
        return [path for path in found if typer.confirm(f"Also import {path}?", True, err=True)]
    for path in found:
        warn(f"Found {path}. To bring it in too, run: memlog import {shlex.quote(str(path))}")
    return []
