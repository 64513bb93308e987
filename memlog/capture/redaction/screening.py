"""What is done to an event's body before the log: redact first, and only then cut."""

from typing import TypeVar, cast

from msgspec.structs import replace

from memlog.agents.own_calls import without_own_arguments
from memlog.capture.redaction import sensitive_files
from memlog.capture.redaction.bounds import bounded_input, cut
from memlog.capture.redaction.markers import marker
from memlog.capture.redaction.private_text import without_private
from memlog.capture.redaction.redactor import Redactor
from memlog.capture.redaction.secret_values import JUDGED, keeps_promise, looks_secret, promise_of
from memlog.capture.redaction.sensitive_files import WITHHELD, is_sensitive
from memlog.events import Body, Edit, MemoryRemembered, ToolCalled
from memlog.events.texts import change_texts

B = TypeVar("B", bound=Body)

_PATH_KEYS = ("file_path", "path", "paths", "glob", "filename", "file", "relative_path")
_PATHS = (str, list)  # some tools take several


def screen(body: B, redactor: Redactor) -> B:
    """Screening twice changes nothing, so an export comes back as it left."""
    if isinstance(body, ToolCalled):
        return cast(B, _screen_call(_without_sensitive_files(_without_own_use(body)), redactor))
    if isinstance(body, MemoryRemembered):
        return cast(B, _without_secret_value(_redacted(body, redactor)))
    return _redacted(body, redactor)


def _redacted(body: B, redactor: Redactor) -> B:
    return cast(B, change_texts(body, type(body), redactor.value))


def _without_secret_value(memory: MemoryRemembered) -> MemoryRemembered:
    """Under `db-password`, "hunter2" goes, and "ask the on-call" stays."""
    promise, value = promise_of(memory.name[-JUDGED:]), memory.value.strip()
    if promise and " " not in value and (looks_secret(value) or keeps_promise(promise, value)):
        return replace(memory, value=marker(promise.kind))
    return memory


def _screen_call(call: ToolCalled, redactor: Redactor) -> ToolCalled:
    output = _without_private_start(call.output) if call.action in ("read", "run") else call.output
    edits = tuple(map(_without_private_diff, call.edits))
    redacted = _redacted(replace(call, output=output, edits=edits), redactor)
    return replace(
        redacted,
        tool=call.tool,  # a user may forget by it, but the rules need it whole
        input=bounded_input(redacted.input, redactor),
        output=cut(redacted.output, redactor),
        edits=tuple(replace(edit, diff=cut(edit.diff, redactor)) for edit in redacted.edits),
    )


def _without_private_diff(edit: Edit) -> Edit:
    diff = WITHHELD if is_sensitive(edit.path) else _without_private_start(edit.diff)
    return replace(edit, diff=diff)


def _without_private_start(excerpt: str) -> str:
    return without_private(excerpt, excerpt=True) if "private" in excerpt.lower() else excerpt


def _without_own_use(call: ToolCalled) -> ToolCalled:
    """What memlog printed can't be told from the rest of the output."""
    command = call.input.get("command")
    if isinstance(command, str) and (rest := without_own_arguments(command)):
        return replace(call, input=call.input | {"command": rest}, output="")
    return call


def _without_sensitive_files(call: ToolCalled) -> ToolCalled:
    command = call.input.get("command")
    command = command if isinstance(command, str) else ""
    withheld = call.output and WITHHELD
    if any(map(is_sensitive, paths_given(call))):
        if call.action == "read" and call.outcome != "ok":
            return call  # the error says why, and nothing was read
        paths = {key: path for key in _PATH_KEYS if isinstance(path := call.input.get(key), _PATHS)}
        kept = call.input if call.action in ("read", "search") else paths
        return replace(call, input=kept, output=withheld)
    commands = list(sensitive_files.words_by_command(command)) if command else []
    if written := sensitive_files.sensitive_written(commands):
        summary = " ".join((WITHHELD, *(f"> {path}" for path in written)))
        return replace(call, input=call.input | {"command": summary}, output=withheld)
    if sensitive_files.prints_sensitive(commands):
        return replace(call, output=withheld)
    output = sensitive_files.without_git_sections(call.output) if command else call.output
    if call.action == "search" or sensitive_files.is_search(command):
        output = sensitive_files.without_found_lines(output)
    return call if output == call.output else replace(call, output=output)


def paths_given(call: ToolCalled) -> list[str]:
    given = (value for key, value in call.input.items() if key in _PATH_KEYS)
    paths = (path for each in given for path in (each if isinstance(each, list) else [each]))
    return [path for path in paths if isinstance(path, str)]
