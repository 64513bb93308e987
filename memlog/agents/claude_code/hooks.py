"""Hook payloads as events."""

from pathlib import Path

from memlog.agents import payloads
from memlog.agents.call_keys import call_key
from memlog.agents.claude_code.files import NAME, start_folder
from memlog.agents.claude_code.prompts import typed_text
from memlog.agents.claude_code.tools import tool_called
from memlog.agents.delivery import Delivery
from memlog.events import Body, Event, PromptSubmitted, ReplyGiven, ToolCalled
from memlog.jsonl import Json, text_in


def read_hook(delivery: Delivery, payload: Json) -> list[Event]:
    if "cursor_version" in payload:  # Cursor runs Claude Code's hooks, with payloads of its own
        return []
    session, body = payloads.required(payload, "session_id"), _body(delivery, payload)
    call_id = text_in(payload, "tool_use_id") if isinstance(body, ToolCalled) else ""
    transcript = Path(text_in(payload, "transcript_path"))
    return payloads.as_events(
        delivery,
        payload,
        body,
        key=call_id and call_key(NAME, session, call_id),
        turn=text_in(payload, "prompt_id"),
        folder=delivery.project_dir or start_folder(text_in(payload, "cwd"), transcript),
    )


def _body(delivery: Delivery, payload: Json) -> Body | None:
    match event := payloads.event_name(delivery, payload):
        case "UserPromptSubmit" if text := typed_text(text_in(payload, "prompt")):
            scripted = delivery.entrypoint.startswith("sdk")
            return PromptSubmitted(text=text, via="hook", scripted=scripted)
        case "Stop":
            return ReplyGiven(text=text_in(payload, "last_assistant_message").strip(), via="hook")
        case "PostToolUse" | "PostToolUseFailure":
            return tool_called(
                payloads.required(payload, "tool_name"),
                payload.get("tool_input", {}),
                payload.get("tool_response"),
                error=text_in(payload, "error") if event == "PostToolUseFailure" else None,
                interrupted=payload.get("is_interrupt") is True,
                subagent=text_in(payload, "agent_id"),
            )
    return payloads.boundary(event, payload)
