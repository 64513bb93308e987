"""Chats as events."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from memlog import clock
from memlog.agents.branches import Branches
from memlog.agents.call_keys import call_key
from memlog.agents.gemini.chats import Chat, read_chat
from memlog.agents.gemini.files import NAME
from memlog.agents.gemini.messages import said_text, typed_text, whole_text
from memlog.agents.gemini.projects import folder_of, name_for
from memlog.agents.gemini.tools import tool_called
from memlog.agents.reader import (
    Cursor,
    Mistakable,
    Rewound,
    first_records,
    has_private_text,
    naming,
)
from memlog.events import Body, Event, Place, PromptSubmitted, ReplyGiven
from memlog.jsonl import Json, Tally, objects_in, text_in
from memlog.places import observe

_MESSAGE_TYPES = ("user", "gemini", "info", "warning", "error")


def recognises(path: Path) -> bool:
    return any({"sessionId", "projectHash"} <= record.keys() for record in first_records(path, 3))


def read_transcript(path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]:
    chat = read_chat(path, tally, cursor.offset)
    if cursor.offset and chat.rewinds:
        chat = read_chat(path, Tally())
    cursor.folder = cursor.folder or folder_of(path, chat)
    place = observe(cursor.folder) or Place(name=name_for(text_in(chat.header, "projectHash")))
    session, subagent = text_in(chat.header, "sessionId") or path.stem, ""
    if chat.header.get("kind") == "subagent" or path.parent.parent.name == "chats":
        subagent = session
        session = session if path.parent.name == "chats" else path.parent.name

    def event(message: Json, record: Json, body: Body) -> Event:
        if not (own_id := text_in(record, "id")):
            raise ValueError("the record has no id")
        at = clock.from_iso(text_in(record, "timestamp") or text_in(message, "timestamp"))
        key = f"{NAME}:{own_id}"
        if record is not message:
            key = call_key(NAME, f"{subagent or session}.{text_in(message, 'id')}", own_id)
        return Event(key=key, at=at, agent=NAME, session=session, place=place, body=body)

    branches, last = Branches(), None
    for message in chat.messages.values():
        happenings = list(_happenings(message, chat, subagent))
        if not happenings:
            kind = text_in(message, "type")
            tally.skip("Gemini CLI", kind, is_known=kind in _MESSAGE_TYPES)
        for record, body in happenings:
            try:
                yield (happened := event(message, record, body))
            except ValueError as error:
                tally.reject(path, error)
                continue
            yield from branches.from_reflog(happened)
            last = last if isinstance(body, Mistakable) else happened
    for target, latest in chat.rewinds:
        with suppress(ValueError):
            end = event(latest, latest, Rewound(_first_said(chat, target)))
            until = max([end.at, *map(_time, objects_in(latest.get("toolCalls")))]) + 1
            yield replace(end, key=f"{NAME}:{target}/rewound", at=until)
    if last and (name := text_in(chat.header, "summary")) and not has_private_text(path):
        yield from naming(last, "" if subagent else name)
    cursor.offset = chat.last_turn


def _happenings(message: Json, chat: Chat, subagent: str) -> Iterator[tuple[Json, Body]]:
    """What a subagent says reaches the log as the result of the call that started it."""
    kind, content = "" if subagent else message.get("type"), message.get("content")
    if text_in(message, "id") in chat.copies:
        yield message, Mistakable()
        return
    is_a_hooks = text_in(message, "id") in chat.by_hooks
    if kind == "user" and (text := typed_text(content)) and not is_a_hooks:
        yield message, PromptSubmitted(text=text, via="transcript")
    elif kind == "user" and whole_text(content):
        yield message, Mistakable(text)
    elif kind == "gemini" and (text := said_text(content)):
        yield message, ReplyGiven(text=text, via="transcript")
    for call in objects_in(message.get("toolCalls")):
        if body := tool_called(call, subagent):
            yield call, body


def _first_said(chat: Chat, message_id: str) -> int:
    """The time of a message, or of its original. Raises ValueError."""
    message = chat.messages.get(message_id, {})
    if message_id in chat.copies:
        before = takewhile(lambda other: other is not message, chat.messages.values())
        alike = [other for other in before if other.get("content") == message.get("content")]
        return _first_said(chat, alike[-1]["id"]) if alike else _time(message)
    return _time(message)


def _time(record: Json) -> int:
    return clock.from_iso(text_in(record, "timestamp"))
