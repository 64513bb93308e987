"""Explicit memories, with the arguments and the exit codes of `claw memory`."""

from typing import Annotated, NoReturn

import typer

from memlog import clock
from memlog.cli import output
from memlog.cli.output import Json, say
from memlog.errors import MemlogError
from memlog.events.memories import CATEGORIES
from memlog.home import Home
from memlog.memories import ContextBuilder, MemoryEntry, MemoryStore
from memlog.recall.search.query import comma_list
from memlog.text import one_line

app = typer.Typer()
memory = typer.Typer(no_args_is_help=True, help="Keep and look up facts by key.")
app.add_typer(memory, name="memory")

_CATEGORIES = "fact, preference, project_context or conversation_summary."
Category = Annotated[str | None, typer.Option("--category", "-c", help=_CATEGORIES)]
Project = Annotated[
    str | None,
    typer.Option("--project", "-p", help='A name, path or id, or "" for global memories.'),
]
Limit = Annotated[int, typer.Option("--limit", "-n", help="At most this many.")]


@app.command()
@memory.command()
def remember(
    key: str,
    value: str,
    category: Annotated[str, typer.Option("--category", "-c", help=_CATEGORIES)] = "fact",
    tags: Annotated[str, typer.Option("--tags", "-t", help="Separated by commas.")] = "",
    project: Project = None,
    json: Json = False,
) -> None:
    """Store a value, or replace the key's. It is global unless you name a project."""
    if category not in CATEGORIES:
        _fail(f"Error: Invalid category: {category}", json, f"Choose {_CATEGORIES}")
    labels = list(comma_list(tags))
    entry = _store().remember(key, value, category, labels, project or "")
    scope = f"for the project {entry.project}" if entry.project else "globally"
    output.report(entry, f"Remembered {entry.key} ({entry.category}) {scope}", json)
    if (entry.key.strip(), entry.value, entry.tags) != (key.strip(), value, labels):
        output.warn(f"A secret or private text was redacted. What is kept: {entry.value}")
    if entry.warning:
        output.warn(entry.warning)
    own = None if entry.project else _store().search(entry.key, category, ".")
    if any(other.key == entry.key and other.project for other in own or ()):
        output.warn("That is the global value. This project has its own; `-p .` changes that one.")


@app.command()
@memory.command()
def recall(
    key: str, category: Category = None, project: Project = None, json: Json = False
) -> None:
    """Show a key's value: the project's, by default this folder's, before the global one."""
    if not (entry := _store().recall(key, category, project)):
        _fail(f"Not found: {key}", json)
    labelled = {
        "Tags": ", ".join(entry.tags),
        "Project": entry.project,
        "Noted by": "the agent" if entry.author == "agent" else "",
        "Accessed": f"{entry.access_count}x | Last: {entry.accessed_at}",
    }
    lines = [*entry.value.splitlines(), *(f"{k}: {v}" for k, v in labelled.items() if v)]
    output.report(entry, "\n  ".join((f"{entry.key} ({entry.category})", *lines)), json)


@memory.command()
def search(
    query: str,
    category: Category = None,
    project: Project = None,
    limit: Limit = 20,
    json: Json = False,
) -> None:
    """Find memories whose key or value holds this text."""
    found = _store().search(query, category, project, limit)
    _show(found, f"Search: {query}", "No matches.", json)


@memory.command("list")
def list_memories(
    category: Category = None, project: Project = None, limit: Limit = 50, json: Json = False
) -> None:
    """List memories, the most recently used first."""
    _show(_store().list_memories(category, project, limit), "Memories", "No memories stored.", json)


@memory.command()
def forget(
    key: str, category: Category = None, project: Project = None, json: Json = False
) -> None:
    """Remove a memory. `memory restore` brings it back."""
    if not _store().forget(key, category, project):
        _fail(f"Not found: {key}", json)
    output.report({"forgot": key}, f"Forgot {key}", json)


@memory.command()
def restore(
    key: str, category: Category = None, project: Project = None, json: Json = False
) -> None:
    """Bring back a memory that decayed or was forgotten."""
    if not _store().restore(key, category, project):
        raise MemlogError(
            f"No removed memory is called {key}, or it has a new value. "
            "See `memlog memory history`."
        )
    output.report({"restored": key}, f"Restored {key}", json)


@memory.command()
def history(
    key: str, category: Category = None, project: Project = None, json: Json = False
) -> None:
    """Show every value that a key has had, oldest first."""
    if not (changes := _store().history(key, category, project)):
        _fail(f"Not found: {key}", json)
    lines = []
    for change in changes:
        by = " by the agent" if (change.what, change.author) == ("remembered", "agent") else ""
        about = f"{change.category}, {change.project or 'global'}"
        lines.append(f"{clock.to_local(change.at)}  {change.what}{by} ({about})")
        if change.what == "remembered":
            lines += (f"  {line}" for line in change.value.splitlines())
    output.report({"history": changes}, lines, json)


@memory.command()
def stats(json: Json = False) -> None:
    """Count the memories."""
    found = _store().stats()
    lines = [f"Total memories: {found['total']}"]
    lines += (f"  {category}: {count}" for category, count in sorted(found["by_category"].items()))
    if found["total"]:
        lines += (f"Oldest: {found['oldest']}", f"Newest: {found['newest']}")
    output.report(found, lines, json)


@memory.command()
def decay(
    days: Annotated[int, typer.Option("--days", "-d", min=0, help="Unused for so long.")] = 90,
    category: Category = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list them.")] = False,
    json: Json = False,
) -> None:
    """Remove memories that nobody has used lately. Preferences go only with `-c preference`."""
    store = _store()
    unused = store.unused(days, category=category)
    count = len(unused) if dry_run else store.decay(days, category=category)
    names = [f"{one_line(e.key)} ({e.category}, {e.project or 'global'})" for e in unused]
    done = f"{'Would decay' if dry_run else 'Decayed'} {count} memories (older than {days} days)"
    text = "\n  ".join((done, *names)) if dry_run else done
    output.report({"removed": 0 if dry_run else count, "memories": unused}, text, json)
    if names and not (dry_run or json):
        output.warn(f"`memlog memory restore KEY` brings one back: {'; '.join(names)}")


@memory.command()
def context(project: Project = None, limit: Limit = 10, json: Json = False) -> None:
    """Print memories as Markdown: a project's with the global ones, or else all."""
    text = ContextBuilder(_store()).build_context(project or "", limit)
    output.report({"context": text}, text.rstrip() or "No context to inject.", json)


def _store() -> MemoryStore:
    return MemoryStore.in_home(Home(), output.here())


def _fail(message: str, json: bool, cure: str = "") -> NoReturn:
    """claw says these on stdout, where its scripts look for them."""
    (output.warn if json else say)(message)
    if cure:
        output.warn(cure)
    raise typer.Exit(1)


def _show(entries: list[MemoryEntry], title: str, if_none: str, json: bool) -> None:
    if json or not entries:
        output.report({"memories": entries}, if_none, json)
        return
    from rich.console import Console
    from rich.table import Column, Table

    headings = ("ID", "Cat", "Key", "Value", "Project", "Hits")
    table = Table(*(Column(h, overflow="fold") for h in headings), title=one_line(title))
    for e in entries:
        category = f"{e.category} (agent)" if e.author == "agent" else e.category
        cells = (f"#{e.id}", category, e.key, e.value, e.project or "-", str(e.access_count))
        table.add_row(*(one_line(cell, 200) for cell in cells))
    # In a pipe, a row stays on one line for grep.
    width = None if Console().is_terminal else 1000
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
