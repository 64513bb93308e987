"""Chat files in both formats: one JSON object (older), or a header and then a line per change."""

from dataclasses import dataclass, field
from pathlib import Path

from memlog import jsonl
from memlog.agents.gemini.messages import ACKNOWLEDGEMENT, typed_text, whole_text
from memlog.agents.reader import record_at
from memlog.jsonl import Json, Tally, object_in, objects_in, text_in


@dataclass
class Chat:
    header: Json
    last_turn: int = 0  # the offset from which the messages may still change
    messages: dict[str, Json] = field(default_factory=dict)  # by id, all that there ever were
    copies: set[str] = field(default_factory=set)  # the ids of those that a compression repeated
    by_hooks: set[str] = field(default_factory=set)  # of those that a hook sent as the user
    rewinds: list[tuple[str, Json]] = field(default_factory=list)  # to which id, and from where


def read_chat(path: Path, tally: Tally, start: int = 0) -> Chat:
    if path.suffix == ".json":
        return _read_whole(path, tally)
    chat, shown = Chat(record_at(path), start), ""
    repeated: list[str] = []  # from a summary on, until a patch removes the originals
    for offset, line in jsonl.lines(path, start):
        try:
            record = jsonl.parse_object(line)
        except ValueError as error:
            tally.reject(f"{path}, byte {offset}", error)
            continue
        if message_id := text_in(record, "id"):
            typed = typed_text(record.get("content")) if record.get("type") == "user" else ""
            if repeated or _follows_summary(record):
                repeated.append(message_id)
            elif typed and message_id not in chat.messages:
                # A hook's reason to go on is shown as the prompt that began the turn.
                if shown and whole_text(record.get("displayContent")) == shown != typed:
                    chat.by_hooks.add(message_id)
                else:
                    chat.last_turn, shown = offset, typed
            chat.messages[message_id] = record
            continue
        tally.ignored += 1
        if (target := text_in(record, "$rewindTo")) and chat.messages:
            chat.rewinds.append((target, next(reversed(chat.messages.values()))))
        update = object_in(record, "$set") or record
        chat.header["summary"] = text_in(update, "summary") or text_in(chat.header, "summary")
        if "$patch" in record:
            chat.copies.update(repeated)
            repeated = []
        history = objects_in(update.get("messages"))  # which older versions set all at once
        if any(map(_follows_summary, history)) and chat.messages:
            chat.copies |= {text_in(message, "id") for message in history} - chat.messages.keys()
        for message in history:
            chat.messages.setdefault(text_in(message, "id"), message)
    return chat


def _follows_summary(message: Json) -> bool:
    return message.get("type") == "gemini" and whole_text(message.get("content")) == ACKNOWLEDGEMENT


def _read_whole(path: Path, tally: Tally) -> Chat:
    try:
        whole = jsonl.parse_object(path.read_bytes())
    except ValueError as error:
        tally.reject(path, error)
        whole = {}
    return Chat(whole, messages={text_in(m, "id"): m for m in objects_in(whole.get("messages"))})
