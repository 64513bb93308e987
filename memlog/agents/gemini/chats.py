"""Chat files in both formats: one JSON object (older), or a header and then a line per change."""

from pathlib import Path
from typing import NamedTuple

from memlog import jsonl
from memlog.agents.reader import header_of
from memlog.jsonl import Json, Tally, objects_in, text_in


class Chat(NamedTuple):
    header: Json
    messages: list[Json]
    last_turn: int = 0  # the offset from which the messages may still change


def read_chat(path: Path, tally: Tally, start: int = 0) -> Chat:
    """Rewinds and patches only change what the model is shown next. What happened stays."""
    if path.suffix == ".json":
        return _read_whole(path, tally)
    messages: dict[str, Json] = {}
    last_turn = start
    for offset, line in jsonl.lines(path, start):
        try:
            record = jsonl.parse_object(line)
        except ValueError as error:
            tally.reject(f"{path}, byte {offset}", error)
            continue
        if message_id := text_in(record, "id"):
            if record.get("type") == "user" and message_id not in messages:
                last_turn = offset
            messages[message_id] = record
            continue
        tally.ignored += 1
        update = record.get("$set", record)
        for message in objects_in(update.get("messages") if isinstance(update, dict) else None):
            messages.setdefault(text_in(message, "id"), message)
    return Chat(header_of(path), list(messages.values()), last_turn)


def _read_whole(path: Path, tally: Tally) -> Chat:
    try:
        whole = jsonl.parse_object(path.read_bytes())
    except ValueError as error:
        tally.reject(path, error)
        whole = {}
    return Chat(whole, objects_in(whole.get("messages")))
