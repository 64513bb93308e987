"""Telling what a person wrote from what Codex sends in their name."""

from itertools import zip_longest

from memlog.jsonl import Json, objects_in, text_in

_IDE_PREFACE, _IDE_REQUEST = "# Context from my IDE setup:", "## My request for Codex:"
_NOT_TYPED = (
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<skill>"),
    *("<turn_aborted>", "<user_shell_command>", "<user_action>", "<subagent_notification>"),
    *("<hook_prompt", "<memlog-context>", "<image>", "<image name=", "</image>"),
)


def typed_text(text: str) -> str:
    """A prompt as the person gave it, or "" if it isn't a person's."""
    text = text.strip()
    if text.startswith(_IDE_PREFACE):
        return text.rpartition(_IDE_REQUEST)[2].strip()
    return "" if text.startswith(_NOT_TYPED) else text


def prompt_in(message: Json) -> str:
    """Newer versions say of each part whose it is. In older ones its opening has to tell."""
    notes = message.get("internal_chat_message_metadata_passthrough")
    kinds = notes.get("content_item_kinds") if isinstance(notes, dict) else None
    texts = (
        typed_text(text_in(part, "text"))
        for part, kind in zip_longest(objects_in(message.get("content")), kinds or ())
        if kind in (None, "unknown") or str(kind).startswith("user.")
    )
    return "\n".join(filter(None, texts))
