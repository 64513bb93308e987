"""The files and folders that a call went to, or shows something of."""

import os
import re
from collections.abc import Iterator

from memlog import shell
from memlog.capture.redaction.screening import paths_given
from memlog.events import Event, ToolCalled
from memlog.places import expand_home

_LOOKING = ("read", "search", "run", "delegate", "other")
_SPELT_OUT = re.compile(r"""(?<![\w:/.])(?:~|\$HOME|\.\.|[A-Za-z]:)?[/\\][^\s"'`:;,|&<>()]+""")
_FOUND_LINE = re.compile(r"^(?:diff --git a/(\S+)|([^:\n]{1,400}?)(?::|-\d+-))", re.MULTILINE)


def paths_of(event: Event) -> set[str]:
    """Absolute, as far as the event's folder is known."""
    if not isinstance(call := event.body, ToolCalled):
        return set()
    folder = event.place.path if event.place else ""
    return {
        os.path.normpath(os.path.join(base, expand_home(path)))
        for base in {folder, call.cwd or folder}
        for path in _named(call, base)
        if path and "\0" not in path
    }


def _named(call: ToolCalled, base: str) -> Iterator[str]:
    yield from (call.cwd, *paths_given(call), *(edit.path for edit in call.edits))
    if call.action in _LOOKING:
        for text in _strings(call.input):
            yield from _SPELT_OUT.findall(text)
    if isinstance(script := call.input.get("command"), str):
        yield from _in_script(script, base)
    if call.action in ("search", "run"):
        found = (git or line for git, line in _FOUND_LINE.findall(call.output))
        listed = call.output.splitlines() if call.action == "search" else ()
        yield from (path for path in (*found, *listed) if "/" in path and ":" not in path)


def _in_script(script: str, base: str) -> Iterator[str]:
    for command in shell.commands_in(script):
        folder = expand_home(command.folder)
        yield folder
        for word in (*command.operands, command.writes):
            path = os.path.join(folder, expand_home(word))
            is_path = "/" in word or os.path.lexists(os.path.join(base, path))
            if is_path and "://" not in word and "\n" not in word:
                yield path


def _strings(value: object) -> Iterator[str]:
    unread = [value]
    while unread:
        match unread.pop():
            case str() as text:
                yield text
            case dict() as items:
                unread += items.values()
            case list() as items:
                unread += items
