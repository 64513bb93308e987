"""Hook payloads and answers in the shape that Claude Code set, and other agents took over."""

import json

from memlog.agents.agent import Moment
from memlog.agents.delivery import Delivery
from memlog.events import Body, Event, Message, SessionEnded, SessionStarted
from memlog.jsonl import Json, text_in
from memlog.places import observe

MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "SubagentStart": "subagent",
    "PostToolUse": "call",
    "PostToolUseFailure": "call",
}


def event_name(delivery: Delivery, payload: Json) -> str:
    return text_in(payload, "hook_event_name") or delivery.event


def required(payload: Json, field: str) -> str:
    if not (text := text_in(payload, field)):
        raise ValueError(f"it has no {field}")
    return text


def boundary(event: str, payload: Json) -> Body | None:
    """The start or the end of a session, if it is one."""
    if event == "SessionStart":
        return SessionStarted(source=text_in(payload, "source") or "startup")
    return SessionEnded(reason=text_in(payload, "reason")) if event == "SessionEnd" else None


def as_events(
    delivery: Delivery,
    payload: Json,
    body: Body | None,
    *,
    key: str = "",
    turn: str = "",
    folder: str = "",
) -> list[Event]:
    """The folder is by default the payload's: the delivery's may be a Claude Code's further up."""
    session = required(payload, "session_id")
    if not body:
        return []
    return [
        Event(
            key=key or delivery.key,
            at=delivery.at,
            agent=delivery.agent,
            session=session,
            turn=turn if isinstance(body, Message) else "",
            place=observe(folder or text_in(payload, "cwd")),
            body=body,
        )
    ]


def answer(event: str, text: str, notice: str) -> bytes:
    output: Json = {}
    if text:
        output["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": text}
    if notice:
        output["systemMessage"] = notice
    return json.dumps(output).encode() if output else b""
