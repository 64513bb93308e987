"""The parts of which OpenCode's messages are made."""

import re

from memlog.agents.opencode.tools import tool_called
from memlog.agents.reader import beside
from memlog.events import Body, CallRefused, Event, ReplyGiven
from memlog.jsonl import Json, object_in, objects_in, text_in, text_of

_PLACEHOLDER = re.compile(r"(?:New|Child) session - \d.*|.* \(fork #\d+\)")
_FEEDBACK = (
    "The user rejected permission to use this specific tool call with the following feedback:"
)


def parts_of(message: Json) -> list[Json]:
    """Of an answer in version 2, in the shape of version 1's. Its text has no id of its own."""
    content, message_id = objects_in(message.get("content")), text_in(message, "id")
    text = text_of([item for item in content if item.get("type") == "text"])
    others = (item for item in content if item.get("type") != "text")
    return [{"type": "text", "id": message_id, "text": text}] + [
        item | _call(item) | {"id": f"{message_id}/{item.get('id')}"} for item in others
    ]


def _call(item: Json) -> Json:
    if not isinstance(state := item.get("state"), dict):
        return {}
    content = objects_in(state.get("content"))
    given = {
        "output": text_of(content[:1] if item.get("name") == "shell" else content),
        "error": text_in(state, "error", "message"),
        "declined": text_in(state, "error", "type") in ("permission.rejected", "aborted"),
        "time": {"end": object_in(item, "time").get("completed")},
    }
    return {"tool": item.get("name"), "state": state | given}


def own_title(title: str) -> str:
    return "" if _PLACEHOLDER.fullmatch(title) else title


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
    return [beside(call, "said", body)]


def _said(part: Json) -> str:
    """OpenCode and its plugins add text of their own, such as the content of a file."""
    is_own = part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
    return text_in(part, "text").strip() if is_own else ""
