"""Hook payloads as events."""

from pathlib import Path

from memlog.agents.call_keys import call_key
from memlog.agents.claude_code.files import AGENT, start_folder
from memlog.agents.claude_code.prompts import typed_text
from memlog.agents.claude_code.tools import tool_called
from memlog.agents.delivery import Delivery
from memlog.events import (
    Body,
    Event,
    Message,
    PromptSubmitted,
    ReplyGiven,
    SessionEnded,
    SessionStarted,
    ToolCalled,
)
from memlog.jsonl import Json, text_in
from memlog.places import observe


def read_hook(delivery: Delivery, payload: Json) -> list[Event]:
    if "cursor_version" in payload:  # Cursor runs Claude Code's hooks, with payloads of its own
        return []
    if not (session := text_in(payload, "session_id")):
        raise ValueError("it has no session_id")
    if not (body := _body(delivery, payload)):
        return []
    call_id = text_in(payload, "tool_use_id") if isinstance(body, ToolCalled) else ""
    transcript = Path(text_in(payload, "transcript_path"))
    return [
        Event(
            key=call_key(AGENT, session, call_id) if call_id else delivery.key,
            at=delivery.at,
            agent=AGENT,
            session=session,
            turn=text_in(payload, "prompt_id") if isinstance(body, Message) else "",
            place=observe(
                delivery.project_dir or start_folder(text_in(payload, "cwd"), transcript)
            ),
            body=body,
        )
    ]


def _body(delivery: Delivery, payload: Json) -> Body | None:
    event = text_in(payload, "hook_event_name") or delivery.event
    match event:
        case "SessionStart":
            return SessionStarted(source=text_in(payload, "source") or "startup")
        case "SessionEnd":
            return SessionEnded(reason=text_in(payload, "reason"))
        case "UserPromptSubmit" if text := typed_text(text_in(payload, "prompt")):
            scripted = delivery.entrypoint.startswith("sdk")
            return PromptSubmitted(text=text, via="hook", scripted=scripted)
        case "Stop":
            return ReplyGiven(text=text_in(payload, "last_assistant_message").strip(), via="hook")
        case "PostToolUse" | "PostToolUseFailure":
            if not (tool := text_in(payload, "tool_name")):
                raise ValueError("it has no tool_name")
            return tool_called(
                tool,
                payload.get("tool_input", {}),
                payload.get("tool_response"),
                error=text_in(payload, "error") if event == "PostToolUseFailure" else None,
                interrupted=payload.get("is_interrupt") is True,
                subagent=text_in(payload, "agent_id"),
            )
    return None
