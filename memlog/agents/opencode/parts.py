"""The parts of which OpenCode's messages are made."""

from msgspec.structs import replace

from memlog.agents.opencode.tools import tool_called
from memlog.events import Body, CallRefused, Event, ReplyGiven
from memlog.jsonl import Json, text_in

_FEEDBACK = (
    "The user rejected permission to use this specific tool call with the following feedback:"
)


def typed_text(parts: list[Json]) -> str:
    return "\n".join(filter(None, map(_said, parts)))


def body_of(part: Json, folder: str, subagent: str) -> Body | None:
    """Of the agent's message. What a subagent says is in the result of the call that started it."""
    if part.get("type") == "tool":
        return tool_called(part, folder, subagent)
    text = "" if subagent else _said(part)
    return ReplyGiven(text=text, via="transcript") if text else None


def refusal(call: Event, part: Json) -> list[Event]:
    """What the user said on refusing the call, if anything."""
    error = text_in(part, "state", "error").removeprefix("Error: ")
    if not error.startswith(_FEEDBACK):
        return []
    body = CallRefused(inputs=(call.key,), text=error.removeprefix(_FEEDBACK).strip())
    return [replace(call, key=f"{call.key}/said", body=body)]


def _said(part: Json) -> str:
    """OpenCode and its plugins add text of their own, such as the content of a file."""
    is_own = part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
    return text_in(part, "text").strip() if is_own else ""
