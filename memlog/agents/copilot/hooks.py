"""Hook payloads as events. Hooks give a tool call no id, so calls come from the transcript."""

import json
import re
import time
from contextlib import suppress
from pathlib import Path

from memlog import clock, jsonl
from memlog.agents import payloads
from memlog.agents.copilot.tools import tool_called
from memlog.agents.copilot.transcripts import typed_text
from memlog.agents.delivery import Delivery
from memlog.agents.folders import working_folder
from memlog.events import Body, Event, PromptSubmitted, ReplyGiven, SessionStarted, ToolCalled
from memlog.jsonl import Json, text_in

SIGN_OF_COMPACTION = re.compile(rb'"session.compaction_complete","data":{"success":true')
# Its hooks call tools by Claude Code's names.
_OWN_NAMES = {"Read": "view", "Write": "create", "Agent": "task", "WebFetch": "web_fetch"}
_TAIL_BYTES = 2 << 20
_LAG = clock.SECOND  # by which the transcript may be behind a hook; it is about a tenth of this


def read_hook(delivery: Delivery, payload: Json) -> list[Event]:
    """A subagent fires hooks as if it were a session, with its parent's id beside its own."""
    parent = text_in(payload, "parent_agent_id")
    event = payloads.event_name(delivery, payload)
    if parent and text_in(payload, "source") != "subagent":
        return []
    session = parent or text_in(payload, "session_id") or text_in(payload, "sessionId")
    cwd = text_in(payload, "cwd")
    folder = working_folder(delivery.project_dir or cwd, cwd)
    body = _body(event, payload)
    return payloads.as_events(delivery, payload | {"session_id": session}, body, folder=folder)


def read_call(payload: Json) -> ToolCalled | None:
    name = text_in(payload, "tool_name")
    name = re.sub("^memlog-", "mcp__memlog__", name)
    call = {"toolName": _OWN_NAMES.get(name, name.lower()), "arguments": payload.get("tool_input")}
    if "error" in payload:
        return tool_called(call, {"error": {"message": payload["error"]}})
    result = {"content": text_in(payload, "tool_result", "text_result_for_llm")}
    return tool_called(call, {"success": True, "result": result}, text_in(payload, "cwd"))


def subagent_of(payload: Json) -> str:
    own_id = text_in(payload, "agent_id") or text_in(payload, "session_id")
    return own_id if payload.get("parent_agent_id") else text_in(payload, "agent_id")


def answer(event: str, text: str, notice: str) -> bytes:
    """A line of progress is the only way in which a hook can speak to the user."""
    lines = [{"type": "progress", "message": notice}] if notice else []
    lines += [{"additionalContext": text}] if text else []
    return "\n".join(map(json.dumps, lines)).encode()


def _body(event: str, payload: Json) -> Body | None:
    match event:
        case "SessionStart" if payload.get("source") == "new":
            return SessionStarted(source="startup")
        case "UserPromptSubmit" if text := typed_text(text_in(payload, "prompt")):
            return PromptSubmitted(text=text, via="hook")
        case "Stop":
            return ReplyGiven(text=_closing_reply(payload), via="hook")
    return payloads.boundary(event, payload)


def _closing_reply(payload: Json) -> str:
    """The hook doesn't bring it."""
    with suppress(OSError, ValueError):
        path = Path(text_in(payload, "transcript_path"))
        end = clock.from_iso(text_in(payload, "timestamp"))
        while (reply := _reply_before(path, end)) is None and abs(clock.now() - end) < _LAG:
            time.sleep(0.05)
        return reply or ""
    return ""


def _reply_before(path: Path, end: int) -> str | None:
    """None if the last message before that time is not one that ends a turn."""
    reply, size = None, path.stat().st_size if path.exists() else 0
    for _, line in jsonl.lines(path, max(size - _TAIL_BYTES, 0)) if size else ():
        match _message(line, end):
            case {"type": "assistant.message", "data": dict(data)} if not data.get("toolRequests"):
                reply = text_in(data, "content").strip()
            case {"type": "assistant.message" | "user.message"}:
                reply = None
    return reply


def _message(line: bytes, end: int) -> Json | None:
    with suppress(ValueError):
        record = jsonl.parse_object(line) if b'.message"' in line else {}
        if clock.from_iso(text_in(record, "timestamp")) <= end and not record.get("agentId"):
            return record
    return None
