"""What the hook payloads of Codex and Gemini have in common."""

from memlog.agents.delivery import Delivery
from memlog.events import Body, Event, Message, SessionEnded, SessionStarted
from memlog.jsonl import Json, text_in
from memlog.places import observe


def event_name(delivery: Delivery, payload: Json) -> str:
    return text_in(payload, "hook_event_name") or delivery.event


def boundary(event: str, payload: Json) -> Body | None:
    """The start or the end of a session, if it is one."""
    if event == "SessionStart":
        return SessionStarted(source=text_in(payload, "source") or "startup")
    return SessionEnded(reason=text_in(payload, "reason")) if event == "SessionEnd" else None


def as_events(delivery: Delivery, payload: Json, body: Body | None) -> list[Event]:
    """The folder is the payload's: the delivery's may be that of a Claude Code further up."""
    if not (session := text_in(payload, "session_id")):
        raise ValueError("it has no session_id")
    if not body:
        return []
    call_id = text_in(payload, "tool_use_id")
    return [
        Event(
            key=f"{delivery.agent}:{call_id}" if call_id else delivery.key,
            at=delivery.at,
            agent=delivery.agent,
            session=session,
            turn=text_in(payload, "turn_id") if isinstance(body, Message) else "",
            place=observe(text_in(payload, "cwd")),
            body=body,
        )
    ]
