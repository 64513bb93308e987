"""Printing. Recorded text is never markup, and its escape codes never reach the terminal."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated

import msgspec
import typer

from memlog import clock
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.text import from_system, one_line, printable, printable_json

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Don't ask first.")]
ProjectName = Annotated[
    str | None,
    typer.Option("--project", "-p", help="A name, path or id; by default this folder's."),
]
OnlyProject = Annotated[  # where the default is no project, or all
    str, typer.Option("--project", "-p", help="Only this project: a name, path or id.")
]
Session = Annotated[str, typer.Option(help="A session's id, or the start of it.")]
AllProjects = Annotated[bool, typer.Option("--all-projects", help="In every project.")]
Since = Annotated[
    int | None,
    typer.Option(
        parser=clock.parse_bound,
        metavar="TIME",
        help="A date, a time, today, yesterday, monday, or 12h, 7d or 2w ago.",
    ),
]
Until = Annotated[
    int | None,
    typer.Option(
        parser=lambda text: clock.parse_bound(text, end=True),
        metavar="TIME",
        help="Up to and including this date or time.",
    ),
]

Styled = tuple[tuple[str, str], ...]  # texts, each with a style or ""
Lines = Iterable[str | Styled]

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def say(text: str) -> None:
    typer.echo(printable(text))


def say_styled(*parts: tuple[str, str]) -> None:
    shown = ((printable(text), style) for text, style in parts)
    typer.echo("".join(f"\x1b[{_CODES[s]}m{text}\x1b[0m" if s else text for text, s in shown))


def warn(text: str) -> None:
    typer.echo(one_line(text, 2000), err=True)


def report(value: object, lines: str | Lines, json: bool) -> None:
    """Print the one that was asked for."""
    if json:
        sys.stdout.buffer.write(printable_json(msgspec.json.encode(value, enc_hook=str)) + b"\n")
        sys.stdout.buffer.flush()
        return
    for line in [lines] if isinstance(lines, str) else lines:
        say_styled(*[(line, "")] if isinstance(line, str) else line)


def record_line(id_: int, created_at: str, type_: str, title: str, remark: str = "") -> Styled:
    return (
        (f"{f'#{id_}':<7} ", "cyan"),
        (f"{clock.to_local(created_at)}  ", "dim"),
        (type_ and f"{type_:<10} ", "yellow"),
        (one_line(title, 140), ""),
        (f"  {one_line(remark)}" if remark else "", "dim"),
    )


def below(*parts: tuple[str, str]) -> Styled:
    """A further line of a record."""
    return (" " * 8, ""), *parts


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
    try:
        return from_system(os.getcwd())
    except FileNotFoundError:
        raise MemlogError("The current folder has been deleted. Go to another.") from None


def scope(project: str | None, all_projects: bool) -> str:
    """The folder from which a project is looked for, or "" for all of them."""
    if project and all_projects:
        raise MemlogError("Give either --project or --all-projects.")
    return "" if all_projects else here()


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
    from memlog.log.store import EventLog

    with EventLog(Home()) as log:
        head = log.head().seq
    with progress_bars() as update:
        yield lambda name, seq: update(name, seq, max(head, seq))
