"""Printing. Recorded text is never markup, and its escape codes never reach the terminal."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import msgspec
import typer

from memlog import terminal
from memlog.errors import MemlogError
from memlog.text import one_line, printable, printable_json

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask first.")]
ProjectName = Annotated[
    str | None,
    typer.Option("--project", "-p", help="A name, path or id; by default this folder's."),
]
OnlyProject = Annotated[  # where the default is no project, or all
    str, typer.Option("--project", "-p", help="Only this project: a name, path or id.")
]
AllProjects = Annotated[bool, typer.Option("--all-projects", help="In every project.")]
Since = Annotated[
    str, typer.Option(help="A date, a time, today, yesterday, monday, or 12h, 7d or 2w ago.")
]
Until = Annotated[str, typer.Option(help="Up to and including this date or time.")]


def say(text: str = "") -> None:
    typer.echo(printable(text))


def say_styled(*parts: tuple[str, str]) -> None:
    typer.echo(terminal.rendered(parts))


def warn(text: str) -> None:
    typer.echo(one_line(text, 2000), err=True)


def say_json(value: object) -> None:
    sys.stdout.buffer.write(printable_json(msgspec.json.encode(value, enc_hook=str)) + b"\n")
    sys.stdout.buffer.flush()


def report(value: object, text: str, json: bool) -> None:
    """Print the one that was asked for."""
    if json:
        say_json(value)
    else:
        say(text)


def say_record(id_: int, created_at: str, type_: str, title: str, remark: str = "") -> None:
    say_styled(*terminal.record(id_, created_at, type_, title, remark))


def say_below(*parts: tuple[str, str]) -> None:
    say_styled(*terminal.below(*parts))


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str, yes: bool) -> None:
    """Returns only if the user agrees."""
    if yes:
        return
    if not is_interactive():
        raise MemlogError("Nothing was changed, since there is no terminal to ask on. Add --yes.")
    typer.confirm(question, abort=True, err=True)


def here() -> str:
    return os.getcwd()


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function of a bar's name, the steps done and all steps. Shown on a terminal only."""
    from rich.console import Console
    from rich.progress import Progress, TaskID

    bars: dict[str, TaskID] = {}
    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as progress:

        def update(name: str, done: int, total: int) -> None:
            if name not in bars:
                bars[name] = progress.add_task(name)
            progress.update(bars[name], completed=done, total=total)

        yield update


@contextmanager
def projection_bars() -> Iterator[Callable[[str, int], None]]:
    from memlog.home import Home
    from memlog.log.store import EventLog

    with EventLog(Home()) as log:
        head = log.head().seq
    with progress_bars() as update:
        yield lambda name, seq: update(name, seq, max(head, seq))
