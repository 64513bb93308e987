"""What a tool answered, without the wrapping that Codex adds for the model."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from memlog.events import Outcome
from memlog.jsonl import object_in, parse_object, text_in, text_of

_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original token count|Total output lines)\b.*\n)+"
    r"Output:\n?"
)
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d+)")
_RUNNING = re.compile(r"Process running with session ID (\d+)")
_DECLINED = re.compile(
    r"(?:[\w ]{1,30} )?(?:rejected|aborted) by (?:user|configuration)|aborted\Z|user cancelled"
    r"|patch rejected: |\w+ failed\b.{0,2000}?\bRejected\(|`.{0,2000}?` rejected: "
)
_FAILED = re.compile(
    r"failed in sandbox.{0,200}?stdout: (?:, stderr: )?|execution error: "
    r"|(?=\w+ (?:verification )?failed\b|failed to parse |unsupported (?:custom tool )?call)"
)


class ToolResult(NamedTuple):
    output: str = ""
    outcome: Outcome = "ok"
    process: str = ""  # the id by which a command that is still running is polled


def read_result(answer: Any, unless_it_says: Outcome = "ok") -> ToolResult:
    text = text_of(answer.get("content") if isinstance(answer, dict) else answer)
    if header := _HEADER.match(text):
        code, running = _EXIT_CODE.search(header[0]), _RUNNING.search(header[0])
        failed = code and code[1] != "0"
        return ToolResult(
            text[header.end() :], "failed" if failed else "ok", running[1] if running else ""
        )
    with suppress(ValueError):
        wrapped = parse_object(text.encode())
        if "exit_code" in (about := object_in(wrapped, "metadata")):
            return ToolResult(text_in(wrapped, "output"), "failed" if about["exit_code"] else "ok")
    if _DECLINED.match(text):
        return ToolResult(text, "declined")
    if failure := _FAILED.match(text):
        return ToolResult(text[failure.end() :], "failed")
    return ToolResult(text, unless_it_says)
