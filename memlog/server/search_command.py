"""`memlog search`, run in the worker. What this refuses, the command runs or explains itself."""

import time
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from memlog import terminal
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.search import printing, searching
from memlog.server.search_parameters import SearchParameters
from memlog.text import one_line, printable_json

_FLAGS = ("all-projects", "by-session", "json")
_WITH_VALUE = ("project", "mode", "type", "file", "since", "until", "agent", "order", "limit")


def run(home: Home, request: bytes) -> bytes:
    """Its warnings, a NUL, and its output."""
    folder, time_zone, styled, *arguments = request.decode(errors="replace").split("\0")
    if time_zone != repr((time.timezone, time.altzone, time.tzname)):
        raise MemlogError("The worker is in another time zone.")
    options, words = _parsed(arguments)
    given = {name.replace("-", "_"): value for name, value in options.items()}
    query = SearchParameters.model_validate(given | {"q": " ".join(words)}).query()
    query = replace(query, folder="" if "all-projects" in options else folder)
    found = searching.search(home, query)
    if "json" in options:
        lines, remark = [printable_json(msgspec.json.encode(found)).decode()], ""
    else:
        page, remark = printing.page(query, found)
        lines = [terminal.rendered(line, styled=bool(styled)) for line in page]
    warnings = (one_line(warning, 2000) for warning in (found.notice, remark) if warning)
    return f"{_text(warnings)}\0{_text(lines)}".encode()


def _parsed(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    options: dict[str, str] = {}
    words: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        name = "project" if argument == "-p" else argument.removeprefix("--")
        if argument == "--":
            words += rest
        elif not argument.startswith("-"):
            words.append(argument)
        elif name in _FLAGS:
            options[name] = "true"
        elif name in _WITH_VALUE and name not in options and (value := next(rest, "")):
            options[name] = value
        else:
            raise MemlogError(f"{argument} is left to the command.")
    return options, words


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
