"""Hook payloads as events."""

from pathlib import Path

from memlog.agents import payloads
from memlog.agents.call_keys import call_key
from memlog.agents.claude_code import updates
from memlog.agents.claude_code.files import NAME, start_folder
from memlog.agents.claude_code.prompts import session_behind, split_refusal, summary_in, typed_text
from memlog.agents.claude_code.tools import tool_called
from memlog.agents.delivery import Delivery
from memlog.agents.folders import working_folder
from memlog.agents.reader import compaction, continuing
from memlog.events import Body, Event, PromptSubmitted, ReplyGiven, ToolCalled
from memlog.jsonl import Json, text_in

_WITH_A_READER = ("cli", "claude-vscode", "claude-desktop", "claude-desktop-3p")


def read_hook(delivery: Delivery, payload: Json) -> list[Event]:
    if "cursor_version" in payload:  # Cursor runs Claude Code's hooks, with payloads of its own
        return []
    session, prompt = payloads.required(payload, "session_id"), text_in(payload, "prompt")
    transcript = Path(text_in(payload, "transcript_path"))
    folder = _folder(payload, delivery.project_dir)
    body, call_id = _body(delivery, payload, transcript, folder), text_in(payload, "tool_use_id")
    key = call_key(NAME, session, call_id) if call_id and isinstance(body, ToolCalled) else ""
    if (ending := updates.notified(prompt, session)) and ending.call_id:
        ended = call_key(NAME, session, ending.call_id)
        body, key = ending.as_update(ended), f"{ended}/ended"
    turn = text_in(payload, "prompt_id")
    events = payloads.as_events(delivery, payload, body, key=key, turn=turn, folder=folder)
    for event in events[:1]:
        events += updates.whole_output(event, payload.get("tool_response"), transcript)
        events += continuing(event, session_behind(prompt))
    return events


def read_call(payload: Json, folder: str = "") -> ToolCalled | None:
    cwd = text_in(payload, "cwd")
    error, _ = split_refusal(text_in(payload, "error"))
    return tool_called(
        payloads.required(payload, "tool_name"),
        payload.get("tool_input", {}),
        payload.get("tool_response"),
        error=error if "error" in payload else None,
        declined=payload.get("is_interrupt") is True,
        subagent=text_in(payload, "agent_id"),
        cwd="" if cwd == (folder or _folder(payload)) else cwd,
    )


def is_attended(delivery: Delivery, payload: Json) -> bool:
    """Newer clients say so themselves, but a program that an agent starts inherits their word."""
    entrypoint, attended, *_ = delivery.surroundings
    if attended:
        return attended == "1" and not entrypoint.startswith("sdk")
    return entrypoint in _WITH_A_READER


def _folder(payload: Json, start: str = "") -> str:
    cwd, transcript = text_in(payload, "cwd"), Path(text_in(payload, "transcript_path"))
    return working_folder(start or start_folder(cwd, transcript), cwd)


def _body(delivery: Delivery, payload: Json, transcript: Path, folder: str) -> Body | None:
    match event := payloads.event_name(delivery, payload):
        case "UserPromptSubmit" if text := typed_text(text_in(payload, "prompt")):
            scripted = delivery.surroundings.entrypoint.startswith("sdk")
            return PromptSubmitted(text=text, via="hook", scripted=scripted)
        case "Stop":
            return ReplyGiven(text=text_in(payload, "last_assistant_message").strip(), via="hook")
        case "PostCompact" if not payload.get("agent_id"):
            return compaction(summary_in(text_in(payload, "compact_summary")), "hook", transcript)
        case "PostToolUse" | "PostToolUseFailure":
            return read_call(payload, folder)
    return payloads.boundary(event, payload)
