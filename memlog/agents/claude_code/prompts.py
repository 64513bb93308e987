"""Telling what a person wrote from what the client sends in their name."""

import re

_ADDED_TAGS = (
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "claude-mem-context",
    "memlog-context",
)
_NOT_TYPED = (
    *("<task-notification>", "<teammate-message", "<local-command-", "<user-prompt-submit-hook>"),
    *("<bash-input>", "<bash-stdout>", "<bash-stderr>", "[Request interrupted"),
    "<command-name>",  # the client's own commands; those for the model open with <command-message>
    "This session is being continued from a previous conversation",
)


def typed_text(text: str) -> str:
    """A prompt as the person gave it, or "" if it isn't a person's."""
    text = without_additions(text).strip()
    if text.startswith("<command-message>"):
        name, arguments = (
            text.partition(f"<command-{tag}>")[2].rpartition(f"</command-{tag}>")[0].strip()
            for tag in ("name", "args")
        )
        return f"/{name.lstrip('/')} {arguments}".strip() if name else ""
    return "" if text.startswith(_NOT_TYPED) else text


def without_additions(text: str) -> str:
    """The client puts each on a line of its own, which tells it from a mention of the tag."""
    for tag in _ADDED_TAGS:
        opening, closing = f"<{tag}>", f"</{tag}>"
        if closing in text:
            body, _, tail = text.rpartition(closing)
            text = re.sub(f"(?ms)^{opening}.*?{closing}", "", body + closing) + tail
    return text
