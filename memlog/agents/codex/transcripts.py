"""Rollout files as events. The format is undocumented, so records are read by allow-list."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from memlog import clock, jsonl
from memlog.agents.branches import Branches
from memlog.agents.call_keys import call_key
from memlog.agents.codex import files
from memlog.agents.codex.files import NAME
from memlog.agents.codex.prompts import prompt_in
from memlog.agents.codex.results import Result, read_result
from memlog.agents.codex.tools import Call, completed, tool_called
from memlog.agents.reader import Cursor, compaction, continuing, first_records
from memlog.events import Body, CallUpdated, Event, Message, PromptSubmitted, ReplyGiven, ToolCalled
from memlog.jsonl import Json, Tally, text_in, text_of
from memlog.places import observe
from memlog.text import vocabulary

_UUID_LENGTH = 36
_SUMMARY_PREFACE = "Another language model started"
# Events repeat what the items say, or are for display.
_KNOWN = vocabulary("session_meta turn_context event_msg compacted world_state")
_KNOWN_ITEMS = vocabulary("message reasoning ghost_snapshot compaction")


def recognises(path: Path) -> bool:
    return any(
        record.get("type") in ("session_meta", "response_item") and "payload" in record
        for record in first_records(path)
    )


def read_transcript(path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]:
    """Leaves the cursor at the start of the last turn, since its calls may still be unanswered."""
    transcript = _Transcript(path, cursor)
    is_opening = not cursor.offset
    for offset, line in jsonl.lines(path, cursor.offset):
        try:
            events = transcript.read(record := jsonl.parse_object(line), offset)
        except (ValueError, TypeError) as error:
            tally.reject(f"{path}, byte {offset}", error)
            continue
        if events is None:
            _count_skipped(record, tally)
        elif events:
            yield from events
            yield from transcript.opening(events[0]) if is_opening else ()
            is_opening = False


def _count_skipped(record: Json, tally: Tally) -> None:
    kind, known = text_in(record, "type"), _KNOWN
    if kind == "response_item":
        kind, known = text_in(record, "payload", "type"), _KNOWN_ITEMS
    if kind in known:
        tally.ignored += 1
    else:
        tally.pass_over(f"Codex: {kind or 'no type'}")


class _Running(NamedTuple):
    """A command that outlasted its call, with its output so far."""

    call_id: str
    call: Call
    output: str


class _Transcript:
    def __init__(self, path: Path, cursor: Cursor) -> None:
        self._path = path
        self._header = header = files.header(path)
        self._cursor = cursor
        self._thread = self._session = text_in(header, "id") or path.stem[-_UUID_LENGTH:]
        self._subagent = ""
        if isinstance(source := header.get("source"), dict) and "subagent" in source:
            parent = text_in(source, "subagent", "thread_spawn", "parent_thread_id")
            self._subagent = self._thread
            self._session = text_in(header, "session_id") or parent or self._thread
        cursor.folder = cursor.folder or text_in(header, "cwd")
        self._place = observe(cursor.folder)
        self._at = 0
        self._turn = ""
        self._last_id = self._thread
        self._parent = text_in(header, "forked_from_id")
        self._copied_until = 0
        self._unnamed: Counter[str] = Counter()
        self._calls: dict[str, Call] = {}  # awaiting a result
        self._running: dict[str, _Running] = {}  # by process
        self._outlasting: set[str] = set()  # the ids of calls that were running as their turn ended

    def opening(self, first: Event) -> list[Event]:
        """What the header says of the session. Only hooks see a later change of branch."""
        if self._subagent:
            return []
        branch = text_in(self._header, "git", "branch") or None
        start = replace(first, key=f"{NAME}:{self._thread}")  # a fork's first may be its parent's
        return [*Branches().seen(start, branch), *continuing(first, self._parent)]

    def read(self, record: Json, offset: int) -> list[Event] | None:
        """None for bookkeeping."""
        item = record.get("payload")
        inherited = int(self._header.get("subagent_history_start_ordinal") or 0)
        if not isinstance(item, dict):
            return None
        if record.get("ordinal", inherited) < inherited:
            return []
        self._at = clock.from_iso(text_in(record, "timestamp"))
        match record.get("type"), item.get("type"):
            case "session_meta", _ if text_in(item, "id") != self._thread:
                # An old fork goes on with its parent's records, stamped anew in one burst.
                self._last_id, self._copied_until = text_in(item, "id"), self._at + clock.SECOND
                self._parent = self._parent or self._last_id
            case "compacted", _ if not self._subagent and self._at >= self._copied_until:
                return self._compacted(item, offset) or None
            case "event_msg", "task_started" if turn := text_in(item, "turn_id"):
                self._turn, self._cursor.offset = turn, offset
                return self._left_running() or None
            case "event_msg", "task_complete" | "turn_aborted":
                return self._left_running() or None
            case "event_msg", "item_completed" if isinstance(item.get("item"), dict):
                return self._completed(item["item"]) or None
            case "response_item", "message" if not self._subagent:
                return self._message(item) or None
            case "response_item", "function_call" | "custom_tool_call" | "local_shell_call":
                self._last_id = text_in(item, "call_id")
                self._calls[self._last_id] = Call.requested(item)
                return []
            case "response_item", "function_call_output" | "custom_tool_call_output":
                return self._answered(text_in(item, "call_id"), read_result(item.get("output")))
            case "response_item", "web_search_call":
                return self._called(self._id_of(item, "search"), Call.requested(item), Result())
        return None

    def _message(self, item: Json) -> list[Event]:
        body: Message
        if item.get("role") == "user" and (text := prompt_in(item)):
            scripted = self._header.get("source") == "exec"
            body = PromptSubmitted(text=text, via="transcript", scripted=scripted)
        elif item.get("role") == "assistant" and (text := text_of(item.get("content")).strip()):
            body = ReplyGiven(text=text, via="transcript")
        else:
            return []
        if not self._turn and self._at < self._copied_until:
            return []
        return [self._event(self._id_of(item, item["role"]), body)]

    def _compacted(self, item: Json, offset: int) -> list[Event]:
        text = text_in(item, "message").strip()
        text = text.partition("\n")[2].strip() if text.startswith(_SUMMARY_PREFACE) else text
        body = compaction(text, "transcript", self._path, offset)
        return [self._event(f"{self._thread}/compacted-{self._at}", body)] if body else []

    def _id_of(self, item: Json, kind: str) -> str:
        """Older versions give a message no id, and the oldest give none to a turn either."""
        if own := text_in(item, "id"):
            return own
        near = f"{self._turn or f'{self._last_id}/{self._at}'}/{kind}"
        self._unnamed[near] += 1
        return f"{near}-{self._unnamed[near]}"

    def _completed(self, item: Json) -> list[Event]:
        if not (body := completed(item, self._cursor.folder)):
            return []
        call_id = text_in(item, "id")
        self._calls.pop(call_id, None)
        self._running.pop(text_in(item, "process_id"), None)
        event = self._event(call_id, body)
        if call_id not in self._outlasting:
            return [event]
        ending = CallUpdated(
            inputs=(event.key,), outcome=body.outcome, output=body.output, size=body.size
        )
        return [replace(event, key=f"{event.key}/ended", body=ending)]

    def _answered(self, call_id: str, result: Result) -> list[Event]:
        if not (call := self._calls.pop(call_id, None)):
            return []
        polled = str(call.arguments.get("session_id")) if call.tool == "write_stdin" else ""
        if polled in self._running:
            call_id, call, earlier = self._running.pop(polled)
            result = result._replace(output=earlier + result.output)
        if result.process:
            self._running[result.process] = _Running(call_id, call, result.output)
            return []
        return self._called(call_id, call, result)

    def _left_running(self) -> list[Event]:
        """Such as a server, which may never exit."""
        running, self._running = self._running.values(), {}
        self._outlasting.update(each.call_id for each in running)
        return [
            event
            for call_id, call, text in running
            for event in self._called(call_id, call, Result(text, "unknown"))
        ]

    def _called(self, call_id: str, call: Call, result: Result) -> list[Event]:
        body = tool_called(call, result, self._cursor.folder)
        return [self._event(call_id, body)] if body else []

    def _event(self, own_id: str, body: Body) -> Event:
        if not own_id:
            raise ValueError("the record has no id")
        scope = self._parent if self._at < self._copied_until else self._thread
        return Event(
            key=call_key(NAME, scope, own_id),
            at=self._at,
            agent=NAME,
            session=self._session,
            turn=self._turn if isinstance(body, Message) else "",
            place=self._place,
            body=replace(body, subagent=self._subagent) if isinstance(body, ToolCalled) else body,
        )
