"""The commands in a script of Codex's `exec` tool, for histories that keep no record of each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from memlog.agents.codex.results import ToolResult
from memlog.agents.codex.tools import Call
from memlog.jsonl import objects_in, parse_object, text_in, text_of

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_USE = re.compile(rf"tools\.(\w+)\((\s*\{{(?:{_STRING}|[^\"'`}}])*+)?|{_STRING}", re.DOTALL)
_ARGUMENT = re.compile(rf"""["']?(\w+)["']?\s*:\s*({_STRING})\s*(?=,|\Z)""", re.DOTALL)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.", re.DOTALL)
_UNKNOWN = ToolResult(outcome="unknown")
_SHELLS = ("exec_command", "shell_command")


def commands_in(script: str, answer: Any) -> Iterator[tuple[Call, ToolResult]]:
    uses = [(tool, given) for tool, given in _USE.findall(script) if tool]
    for (tool, given), result in zip(uses, _results(answer, len(uses)), strict=True):
        if tool not in _SHELLS:
            continue
        arguments = {name: _value(literal) for name, literal in _ARGUMENT.findall(given)}
        if arguments.get("cmd") or arguments.get("command"):
            yield Call(tool, arguments), result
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


def _results(answer: Any, count: int) -> list[ToolResult]:
    """Whose output it is can be told of a single call, or where each printed its whole result."""
    printed = [text_in(part, "text") for part in objects_in(answer)[1:]]  # after a header
    if count == 1:
        text = text_of(answer).split("Output:\n", 1)[-1].removeprefix("\n")
        return [_whole_result(text) or ToolResult(text, "unknown")]
    if len(printed) == count:
        return [_whole_result(text) or _UNKNOWN for text in printed]
    return [_UNKNOWN] * count


def _whole_result(printed: str) -> ToolResult | None:
    with suppress(ValueError):
        match parse_object(printed.encode()):
            case {"exit_code": int(code), "output": str(output), "wall_time_seconds": _}:
                return ToolResult(output, "failed" if code else "ok")
    return None
