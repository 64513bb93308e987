"""What is done to an event's body before the log: redact first, and only then cut."""

from typing import Any

import msgspec
from msgspec.structs import replace

from memlog.capture.redaction import Redactor
from memlog.capture.trimming import trim
from memlog.events import Body, ToolCalled


def screen(body: Body, redactor: Redactor) -> Body:
    """Screening twice changes nothing, so an export comes back as it left."""
    if isinstance(body, ToolCalled):
        return _screen_call(body, redactor)
    return msgspec.convert(redactor.value(msgspec.to_builtins(body)), type(body))


def _screen_call(call: ToolCalled, redactor: Redactor) -> ToolCalled:
    return replace(
        call,
        input=_trimmed(redactor.value(call.input)),
        output=trim(redactor.text(call.output)),
        edits=tuple(replace(edit, diff=trim(redactor.text(edit.diff))) for edit in call.edits),
        todos=tuple(replace(todo, text=redactor.text(todo.text)) for todo in call.todos),
    )


def _trimmed(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _trimmed(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_trimmed(item) for item in value]
    return trim(value) if isinstance(value, str) else value
