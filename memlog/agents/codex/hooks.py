"""Hook payloads as events."""

from functools import lru_cache
from pathlib import Path

from memlog.agents import payloads
from memlog.agents.call_keys import call_key
from memlog.agents.codex.files import header
from memlog.agents.codex.prompts import typed_text
from memlog.agents.codex.results import read_result
from memlog.agents.codex.tools import Call, tool_called
from memlog.agents.delivery import Delivery
from memlog.events import Body, Event, PromptSubmitted, ReplyGiven, ToolCalled
from memlog.jsonl import Json, text_in

_WITH_A_READER = ("codex-tui", "codex_cli_rs", "codex_vscode", "Codex Desktop")


def read_hook(delivery: Delivery, payload: Json) -> list[Event]:
    body = _body(payloads.event_name(delivery, payload), payload)
    call_id = text_in(payload, "tool_use_id")
    thread = text_in(payload, "agent_id") or text_in(payload, "session_id")
    key = call_id and call_key(delivery.agent, thread, call_id)
    return payloads.as_events(delivery, payload, body, key=key, turn=text_in(payload, "turn_id"))


def read_call(payload: Json) -> ToolCalled | None:
    tool, arguments = payloads.required(payload, "tool_name"), payload.get("tool_input")
    call = Call(tool, arguments if isinstance(arguments, dict) else {"input": arguments})
    result = read_result(payload.get("tool_response"), "unknown" if tool == "Bash" else "ok")
    return tool_called(call, result, text_in(payload, "cwd"))


def is_attended(delivery: Delivery, payload: Json) -> bool:
    """Hooks run in a daemon, so only the transcript's header tells who started the session."""
    try:
        return _has_reader(Path(payloads.required(payload, "transcript_path")))
    except (OSError, ValueError):
        return False


@lru_cache(maxsize=256)
def _has_reader(transcript: Path) -> bool:
    about = header(transcript)
    return (
        payloads.required(about, "originator") in _WITH_A_READER
        and about.get("source") in ("cli", "vscode")
        and about.get("thread_source") in (None, "user", "tui_side_chat")
    )


def _body(event: str, payload: Json) -> Body | None:
    match event:
        case "UserPromptSubmit" if not payload.get("agent_id"):
            text = typed_text(text_in(payload, "prompt"))
            return PromptSubmitted(text=text, via="hook") if text else None
        case "Stop":
            return ReplyGiven(text=text_in(payload, "last_assistant_message").strip(), via="hook")
        # A hook isn't told whether a command failed, so a transcript's account is the better one.
        case "PostToolUse" if not payload.get("transcript_path"):
            return read_call(payload)
    return payloads.boundary(event, payload)
