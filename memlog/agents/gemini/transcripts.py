"""Chats as events."""

from collections.abc import Iterator
from pathlib import Path

from memlog import clock
from memlog.agents.call_keys import call_key
from memlog.agents.gemini.chats import read_chat
from memlog.agents.gemini.files import NAME
from memlog.agents.gemini.messages import said_text, typed_text
from memlog.agents.gemini.projects import folder_of
from memlog.agents.gemini.tools import tool_called
from memlog.agents.reader import Cursor, first_records
from memlog.events import Body, Event, Place, PromptSubmitted, ReplyGiven
from memlog.jsonl import Json, Tally, objects_in, text_in
from memlog.places import observe

_MESSAGE_TYPES = ("user", "gemini", "info", "warning", "error")


def recognises(path: Path) -> bool:
    return any({"sessionId", "projectHash"} <= record.keys() for record in first_records(path))


def read_transcript(path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]:
    chat = read_chat(path, tally, cursor.offset)
    cursor.folder = cursor.folder or folder_of(path, chat)
    unknown = Place(name=f"gemini-{text_in(chat.header, 'projectHash')[:8]}")
    place = observe(cursor.folder) or unknown
    session, subagent = text_in(chat.header, "sessionId") or path.stem, ""
    if chat.header.get("kind") == "subagent" or path.parent.parent.name == "chats":
        subagent = session
        session = session if path.parent.name == "chats" else path.parent.name
    for message in chat.messages:
        happenings = list(_happenings(message, subagent))
        if (kind := text_in(message, "type")) not in _MESSAGE_TYPES:
            tally.pass_over(f"Gemini CLI: {kind or 'no type'}")
        elif not happenings:
            tally.ignored += 1
        for record, body in happenings:
            try:
                if not (own_id := text_in(record, "id")):
                    raise ValueError("the record has no id")
                at = clock.from_iso(text_in(record, "timestamp") or text_in(message, "timestamp"))
            except ValueError as error:
                tally.reject(path, error)
                continue
            key = f"{NAME}:{own_id}"
            if record is not message:
                key = call_key(NAME, f"{subagent or session}.{text_in(message, 'id')}", own_id)
            yield Event(key=key, at=at, agent=NAME, session=session, place=place, body=body)
    cursor.offset = chat.last_turn


def _happenings(message: Json, subagent: str) -> Iterator[tuple[Json, Body]]:
    """What a subagent says reaches the log as the result of the call that started it."""
    kind, content = "" if subagent else message.get("type"), message.get("content")
    if kind == "user" and (text := typed_text(content)):
        yield message, PromptSubmitted(text=text, via="transcript")
    elif kind == "gemini" and (text := said_text(content)):
        yield message, ReplyGiven(text=text, via="transcript")
    for call in objects_in(message.get("toolCalls")):
        if body := tool_called(call, subagent):
            yield call, body
