"""Transcripts as events. The format is undocumented, so records are read by allow-list."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from memlog import clock, jsonl
from memlog.agents.call_keys import call_key
from memlog.agents.claude_code.files import NAME, start_folder
from memlog.agents.claude_code.prompts import typed_text
from memlog.agents.claude_code.tools import tool_called
from memlog.agents.reader import Cursor, first_records
from memlog.events import Body, Event, Message, Place, PromptSubmitted, ReplyGiven
from memlog.jsonl import Json, Tally, objects_in, text_in, text_of
from memlog.places import observe

_NOT_A_PROMPT = ("isMeta", "isCompactSummary", "isSidechain")


def recognises(path: Path) -> bool:
    return any(
        record.get("type") in ("summary", "file-history-snapshot")
        or {"sessionId", "type"} <= record.keys()
        for record in first_records(path)
    )


def read_transcript(path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]:
    """Leaves the cursor at the last record that names its turn and finds no call unanswered."""
    transcript = _Transcript(path, cursor)
    for offset, line in jsonl.lines(path, cursor.offset):
        try:
            record = jsonl.parse_object(line)
            if text_in(record, "type") in ("user", "assistant") or _is_queued(record):
                yield from transcript.read(record, offset)
            else:
                tally.ignored += 1
        except (ValueError, TypeError) as error:
            tally.reject(f"{path}, byte {offset}", error)
    yield from transcript.unanswered


def _is_queued(record: Json) -> bool:
    return text_in(record, "attachment", "type") == "queued_command"


class _Transcript:
    def __init__(self, path: Path, cursor: Cursor) -> None:
        self._path = path
        self._cursor = cursor
        self._place: Place | None = observe(cursor.folder)
        self._turn = ""
        self._calls: dict[str, tuple[Json, str]] = {}  # awaiting a result, with their session
        # A fork copies its parent's records under its own session id. Only the agent's records
        # tell where they came from, so a prompt waits here for the record that follows it.
        self.unanswered: list[Event] = []

    def read(self, record: Json, offset: int) -> list[Event]:
        if not self._place and (cwd := text_in(record, "cwd")):
            self._cursor.folder = start_folder(cwd, self._path)
            self._place = observe(self._cursor.folder)
        if _is_queued(record):
            queued = record["attachment"]
            if queued.get("commandMode", "prompt") == "prompt":
                self._prompt(
                    record | queued | {"timestamp": record.get("timestamp")}, queued.get("prompt")
                )
            return []
        message = record.get("message")
        content = message.get("content") if isinstance(message, dict) else None
        if record["type"] == "assistant":
            return self._agent_spoke(record, content)
        turn = text_in(record, "turnPromptId") or text_in(record, "promptId")
        if results := [part for part in objects_in(content) if part.get("type") == "tool_result"]:
            events = [self._result(record, block, len(results)) for block in results]
            self._turn = self._turn or turn
            if turn == self._turn and not (self._calls or self.unanswered):
                self._cursor.offset = offset
            return list(filter(None, events))
        self._turn = turn or self._turn
        if self._prompt(record, content):
            self._cursor.offset = offset
        return []

    def _prompt(self, record: Json, content: object) -> bool:
        is_typed = text_in(record, "origin", "kind") in ("", "human")
        if not is_typed or any(map(record.get, _NOT_A_PROMPT)):
            return False
        if text := typed_text(text_of(content)):
            scripted = text_in(record, "entrypoint").startswith("sdk")
            body = PromptSubmitted(text=text, via="transcript", scripted=scripted)
            self.unanswered.append(self._event(record, text_in(record, "uuid"), body))
        return bool(text)

    def _agent_spoke(self, record: Json, content: object) -> list[Event]:
        if record.get("isApiErrorMessage") or text_in(record, "message", "model") == "<synthetic>":
            return []
        session = text_in(record, "requestSessionId") or self._session(record)
        for block in objects_in(content):
            if block.get("type") == "tool_use":
                self._calls[text_in(block, "id")] = block, session
        spoken = []
        # What a subagent says reaches the log as the result of the call that started it.
        if (text := text_of(content).strip()) and not record.get("isSidechain"):
            body = ReplyGiven(text=text, via="transcript")
            spoken.append(self._event(record, text_in(record, "uuid"), body))
        prompts, self.unanswered = self.unanswered, []
        return [replace(event, session=session) for event in (*prompts, *spoken)]

    def _result(self, record: Json, block: Json, results_in_record: int) -> Event | None:
        call_id = text_in(block, "tool_use_id")
        if call_id not in self._calls:
            return None
        use, session = self._calls.pop(call_id)
        shown = block.get("content")
        structured = record.get("toolUseResult") if results_in_record == 1 else None
        body = tool_called(
            text_in(use, "name"),
            use.get("input", {}),
            shown if structured is None else structured,
            error=text_of(shown) if block.get("is_error") else None,
            subagent=text_in(record, "agentId") or ("unnamed" if record.get("isSidechain") else ""),
        )
        key = call_key(NAME, session, call_id)
        return (
            replace(self._event(record, call_id, body), key=key, session=session) if body else None
        )

    def _event(self, record: Json, own_id: str, body: Body) -> Event:
        if not own_id:
            raise ValueError("the record has no id")
        return Event(
            key=f"{NAME}:{own_id}",
            at=clock.from_iso(text_in(record, "timestamp")),
            agent=NAME,
            session=self._session(record),
            turn=self._turn if isinstance(body, Message) else "",
            place=self._place,
            body=body,
        )

    def _session(self, record: Json) -> str:
        return (
            text_in(record, "forkedFrom", "sessionId")
            or text_in(record, "sessionId")
            or self._path.stem
        )
