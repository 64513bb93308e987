"""What the plugin sends, as events. They include all that an import would find later."""

from memlog.agents import payloads
from memlog.agents.delivery import Delivery
from memlog.agents.opencode import parts
from memlog.agents.opencode.files import NAME
from memlog.agents.opencode.tools import tool_called
from memlog.events import Event, PromptSubmitted, ReplyGiven, ToolCalled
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
        case "Part" | "PostToolUse" if isinstance(part := payload.get("part"), dict):
            key, folder = f"{NAME}:{payloads.required(part, 'id')}", text_in(payload, "cwd")
            body = parts.body_of(part, folder, text_in(payload, "agent_id"))
            events = payloads.as_events(delivery, payload, body, key=key)
            return events and events + parts.refusal(events[0], part)
    return payloads.as_events(delivery, payload, payloads.boundary(event, payload))


def read_call(payload: Json) -> ToolCalled | None:
    call = payload.get("part")
    return tool_called(call, text_in(payload, "cwd")) if isinstance(call, dict) else None
