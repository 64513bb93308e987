"""The `memlog` command."""

import logging
import os
import sys
from typing import Annotated

import typer

from memlog import __version__
from memlog.cli import (
    curate,
    demo,
    distill,
    health,
    log,
    memory,
    privacy,
    recall,
    setup,
    sync,
    viewer,
    worker,
)
from memlog.cli.output import warn
from memlog.errors import MemlogError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for module in (
    setup,
    demo,
    recall,
    viewer,
    memory,
    curate,
    privacy,
    distill,
    sync,
    log,
    health,
    worker,
):
    app.add_typer(module.app)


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


def main() -> None:
    logging.getLogger("memlog").addHandler(_Warner(logging.ERROR))
    # Bytes that aren't text, as a terminal in another encoding gives them, can't be stored.
    arguments = [os.fsencode(argument).decode(errors="replace") for argument in sys.argv[1:]]
    try:
        app(arguments, prog_name="memlog")
    except (MemlogError, OSError) as error:
        warn(f"Error: {error}")
        sys.exit(1)
