"""Telling what a person or the model wrote from what Gemini CLI adds."""

import re
from typing import Any

from memlog.jsonl import objects_in, text_in

_HOOK_CONTEXT = re.compile(r"<hook_context>[^<]*</hook_context>")  # inside it, `<` is escaped
_ATTACHMENTS = "--- Content from referenced files ---"
_NOT_TYPED = (
    *("<session_context>", "This is the Gemini CLI. We are setting up", "<memlog-context>"),
    *("Here is the user's editor context", "Here is a summary of changes in the user's editor"),
    *("<state_snapshot>", "<scratchpad>", "[Function Response:"),
    *("System: Please continue.", "System: Potential loop detected."),
    "I ran the following shell command:",  # `!` input, with all that it printed
)
ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"  # of a compression's summary
_NOT_SAID = ("Got it. Thanks for the context!", ACKNOWLEDGEMENT, "[no response text]")


def typed_text(content: Any) -> str:
    """A prompt as the person gave it, or "" if it isn't a person's."""
    if any("functionResponse" in part for part in objects_in(content)):
        return ""
    text = _HOOK_CONTEXT.sub("", whole_text(content)).partition(_ATTACHMENTS)[0].strip()
    return "" if text.startswith(_NOT_TYPED) else text


def said_text(content: Any) -> str:
    text = whole_text(content).strip()
    return "" if text in _NOT_SAID else text


def whole_text(content: Any) -> str:
    """Content is a string, a part, or a list of either."""
    return "".join(
        part if isinstance(part, str) else text_in(part, "text")
        for part in (content if isinstance(content, list) else [content])
        if not (isinstance(part, dict) and part.get("thought"))
    )
