"""The user's own Claude Code, headless: no tools, hooks, plugins, memory files or saved session."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from msgspec import Struct, field

from memlog.distill.answer import Answer
from memlog.distill.backends.protocol import (
    MAX_OUTPUT_TOKENS,
    Blocked,
    Completed,
    Question,
    Result,
    Unavailable,
    refusal,
)
from memlog.jsonl import Json

_CURE = "Run `claude` and log in, or set COMPRESSOR to api to use a key."
_OPTIONS = (
    *("-p", "--safe-mode", "--no-session-persistence", "--strict-mcp-config"),
    *("--disable-slash-commands", "--tools", "", "--max-turns", "1", "--output-format", "json"),
)
_ENVIRONMENT = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an @path in recorded text would read that file
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(MAX_OUTPUT_TOKENS),
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "MEMLOG_DISABLE": "1",  # for hooks that a company's policy runs even in safe mode
}


class _Usage(Struct):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0


class _Outcome(Struct):
    is_error: bool
    result: str = ""
    api_error_status: int | None = None
    structured_output: Any = None
    usage: _Usage = field(default_factory=_Usage)


def ask(question: Question) -> Result:
    path = os.path.expanduser(question.claude_path)
    program = shutil.which(path) or path  # on Windows it may be claude.cmd
    try:
        with TemporaryDirectory(prefix="memlog-", ignore_cleanup_errors=True) as nowhere:
            instructions = Path(nowhere, "instructions")
            instructions.write_text(question.instructions, "utf-8")
            command = [program, *_OPTIONS, f"--model={question.model}"]
            command += ["--system-prompt-file", str(instructions)]
            command += ["--json-schema", _schema()] * question.structured
            done = subprocess.run(
                command,
                shell=sys.platform == "win32" and program.lower().endswith((".cmd", ".bat")),
                input=question.document.encode(),
                capture_output=True,
                cwd=nowhere,
                env=_environment(),
                timeout=question.timeout,
            )
    except subprocess.TimeoutExpired:
        return Unavailable("Claude Code did not answer in time", may_be_paid=True)
    except OSError as error:
        return Blocked(f"{program} can't be run ({error.strerror}). Set CLAUDE_PATH to its path.")
    if outcome := _outcome(done.stdout):
        return _result(outcome, question)
    return Unavailable(
        f"{program} exited with {done.returncode} and no result. Update Claude Code, and check "
        "CLAUDE_PATH",
        may_be_paid=True,
    )


def _schema() -> str:
    """Without the characters that cmd.exe would act on. They occur only within strings."""
    schema = json.dumps(Answer.model_json_schema())
    return re.sub(r"[&|<>^%!()]", lambda special: f"\\u{ord(special[0]):04x}", schema)


def _outcome(printed: bytes) -> _Outcome | None:
    """With the user's `verbose` setting on, it is one in an array of all the messages."""
    try:
        messages = msgspec.json.decode(printed, type=list[Json] | Json)
        if isinstance(messages, list):
            messages = next((m for m in reversed(messages) if m.get("type") == "result"), {})
        return msgspec.convert(messages, _Outcome)
    except msgspec.DecodeError:
        return None


def _environment() -> dict[str, str]:
    """Headless, Claude Code would bill a stray key instead of the subscription, without asking."""
    environment = dict(os.environ) | _ENVIRONMENT
    if not environment.get("ANTHROPIC_BASE_URL"):  # a gateway does need its key
        environment.pop("ANTHROPIC_API_KEY", None)
    return environment


def _result(outcome: _Outcome, question: Question) -> Result:
    usage = outcome.usage
    read = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens
    if read or not outcome.is_error:
        text = json.dumps(outcome.structured_output) if question.structured else outcome.result
        flaw = "cut off or refused" if outcome.is_error and not question.structured else ""
        return Completed(text, read, usage.output_tokens, flaw)
    if outcome.api_error_status:
        return refusal(outcome.api_error_status, outcome.result, question.model, _CURE)
    if "/login" in outcome.result:
        return Blocked(f"Claude Code is logged out. {_CURE}")
    return Unavailable("Claude Code can't reach its model")
