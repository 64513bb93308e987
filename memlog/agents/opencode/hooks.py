"""What the plugin sends, as events. They include all that an import would find later."""

from memlog.agents import payloads
from memlog.agents.delivery import Delivery
from memlog.agents.opencode import parts
from memlog.agents.opencode.files import NAME
from memlog.agents.opencode.tools import tool_called
from memlog.agents.reader import Rewound
from memlog.events import Event, PromptSubmitted, ReplyGiven, SessionNamed, ToolCalled
from memlog.jsonl import Json, objects_in, text_in


def read_hook(delivery: Delivery, payload: Json) -> list[Event]:
    match event := payloads.event_name(delivery, payload):
        case "UserPromptSubmit" if text := parts.typed_text(objects_in(payload.get("parts"))):
            key = f"{NAME}:{payloads.required(payload, 'message_id')}"
            return [
                *payloads.as_events(delivery, payload, PromptSubmitted(text=text, via="hook")),
                *payloads.as_events(
                    delivery, payload, PromptSubmitted(text=text, via="transcript"), key=key
                ),
            ]
        case "Stop":
            reply = ReplyGiven(text=text_in(payload, "last_assistant_message").strip(), via="hook")
            return payloads.as_events(delivery, payload, reply)
        case "Part" | "PostToolUse" if part := _part(payload):
            key, folder = f"{NAME}:{payloads.required(part, 'id')}", text_in(payload, "cwd")
            body = parts.body_of(part, folder, text_in(payload, "agent_id"))
            events = payloads.as_events(delivery, payload, body, key=key)
            return events and events + parts.refusal(events[0], part)
        case "Named" if name := parts.own_title(text_in(payload, "title")):
            return payloads.as_events(delivery, payload, SessionNamed(name=name))
        case "Rewound":
            first = f"{NAME}:{payloads.required(payload, 'message_id')}"
            return payloads.as_events(delivery, payload, Rewound(first=first))
    return payloads.as_events(delivery, payload, payloads.boundary(event, payload))


def read_call(payload: Json) -> ToolCalled | None:
    return tool_called(_part(payload), text_in(payload, "cwd"))


def _part(payload: Json) -> Json:
    """Version 2 sends a message that holds only the one."""
    match payload:
        case {"message": dict(message)}:
            return parts.parts_of(message)[-1]
        case {"part": dict(part)}:
            return part
    return {}
