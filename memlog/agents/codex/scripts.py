"""The commands in a script of Codex's `exec` tool, for histories that keep no record of each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from memlog.agents.codex.results import Result
from memlog.agents.codex.tools import Call
from memlog.jsonl import parse_object, text_in, text_of

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_USE = re.compile(rf"tools\.(\w+)\((\s*\{{(?:{_STRING}|[^\"'`}}])*+)?|{_STRING}", re.DOTALL)
_ARGUMENT = re.compile(rf"""["']?(\w+)["']?\s*:\s*({_STRING})\s*(?=,|\Z)""", re.DOTALL)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.", re.DOTALL)
_UNKNOWN = Result(outcome="unknown")
_SHELLS = ("exec_command", "shell_command")


def commands_in(script: str, answer: Any) -> Iterator[tuple[Call, Result]]:
    """Whose output it is can be told only where the script does nothing else."""
    uses = [(tool, given) for tool, given in _USE.findall(script) if tool]
    for tool, given in uses:
        if tool not in _SHELLS:
            continue
        arguments = {name: _value(literal) for name, literal in _ARGUMENT.findall(given)}
        if arguments.get("cmd") or arguments.get("command"):
            yield Call(tool, arguments), _result(answer) if len(uses) == 1 else _UNKNOWN
        else:  # it works the command out as it runs
            yield Call("script", {"source": script}), _UNKNOWN


def _value(literal: str) -> str:
    """Empty for a template with a variable."""
    has_variable = literal.startswith("`") and "${" in literal
    return "" if has_variable else _ESCAPE.sub(_unescaped, literal[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    with suppress(ValueError):
        return text_in(parse_object(f'{{"text": "{escape[0]}"}}'.encode()), "text")
    return escape[0][1:]


def _result(answer: Any) -> Result:
    printed = text_of(answer).partition("Output:\n")[2].removeprefix("\n")
    with suppress(ValueError):
        match parse_object(printed.encode()):
            case {"exit_code": int(code), "output": str(output), "wall_time_seconds": _}:
                return Result(output, "failed" if code else "ok")
    return Result(printed, "unknown")
