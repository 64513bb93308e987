"""The `memlog` command."""

import gc
import io
import logging
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from memlog import __version__, processes
from memlog.cli.output import warn
from memlog.errors import FAILURES, explained
from memlog.home import Home
from memlog.text import from_system

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

_MODULES = {  # with their commands, in the order of the help
    "setup": "install uninstall import",
    "demo": "demo",
    "search": "search",
    "sessions": "sessions recap handover",
    "records": "timeline show file",
    "context": "context",
    "lessons": "lessons instructions",
    "memory": "remember recall memory",
    "curate": "done correct project",
    "privacy": "pause resume forget restore purge scan",
    "distill": "distill",
    "sync": "sync",
    "log": "catch-up replay follow events export backup salvage",
    "health": "stats status doctor",
    "worker": "open mcp worker",
}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"memlog {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Persistent memory for coding agents."""


class _Warner(logging.Handler):
    """Errors in one line. Warnings are about what memlog mends by itself."""

    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def _modules_for(arguments: list[str]) -> Iterable[str]:
    """Loading them all takes several times as long as a search."""
    if arguments == ["--version"]:
        return []
    named = [name for name, its in _MODULES.items() if arguments and arguments[0] in its.split()]
    return named or _MODULES


def main() -> None:
    gc.set_threshold(20_000)  # imports and replays make many objects, and hardly any cycles
    logging.getLogger("memlog").addHandler(_Warner(logging.ERROR))
    if sys.platform == "win32":  # where a pipe has a legacy code page
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # its encoding may lack a recorded character
    arguments = list(map(from_system, sys.argv[1:]))
    for module in _modules_for(arguments):
        app.add_typer(import_module(f"memlog.cli.{module}").app)
    try:
        processes.stop_other_code(Home())
        sys.exit(app(arguments, prog_name="memlog", standalone_mode=False))
    except typer.Abort:
        warn("Stopped.")
        sys.exit(1)
    except typer.TyperException as error:
        if message := error.format_message():  # there is none when the help was shown
            warn(f"Error: {message.rstrip('.')}. See --help.")
        sys.exit(error.exit_code)
    except FAILURES as error:
        warn(f"Error: {explained(error)}")
        sys.exit(1)
    finally:
        gc.freeze()  # a last collection at exit would free nothing of use
