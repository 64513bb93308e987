"""Telling what a person wrote from what Codex sends in their name."""

from itertools import zip_longest

from memlog.jsonl import Json, object_in, objects_in, text_in

_REQUEST = "\n## My request for Codex:"  # after a preface about attachments or the editor
_NOT_TYPED = (
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<skill>"),
    *("<turn_aborted>", "<user_shell_command>", "<user_action>", "<subagent_notification>"),
    *("<hook_prompt", "<memlog-context>", "<image>", "<image name=", "</image>"),
)


def typed_text(text: str) -> str:
    """A prompt as the person gave it, or "" if it plainly isn't a person's."""
    text = text.strip()
    if text.startswith("# ") and _REQUEST in text:
        return text.rpartition(_REQUEST)[2].strip()
    return "" if text.startswith(_NOT_TYPED) else text


def prompt_in(message: Json) -> tuple[str, bool]:
    """What may be a prompt, and whether the message itself says that it is, as newer ones do."""
    notes = object_in(message, "internal_chat_message_metadata_passthrough")
    kinds = notes.get("content_item_kinds")
    parts = [
        (typed_text(text_in(part, "text")), str(kind or "unknown"))
        for part, kind in zip_longest(objects_in(message.get("content")), kinds or ())
    ]
    typed = [text for text, kind in parts if text and kind.startswith("user.")]
    unsure = [text for text, kind in parts if text and kind == "unknown"]
    return "\n".join(typed or unsure), bool(typed)
