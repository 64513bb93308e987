"""Rollout files as events. The format is undocumented, so records are read by allow-list."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from memlog import clock
from memlog.agents import reader
from memlog.agents.branches import Branches
from memlog.agents.call_keys import call_key
from memlog.agents.codex import files, scripts
from memlog.agents.codex.files import NAME
from memlog.agents.codex.prompts import prompt_in, typed_text
from memlog.agents.codex.results import ToolResult, read_result
from memlog.agents.codex.tools import Call, completed, tool_called
from memlog.agents.folders import place_of
from memlog.agents.reader import Cursor, Mistakable, Rewound, beside, compaction, continuing
from memlog.events import (
    Body,
    CallUpdated,
    Event,
    Message,
    PromptSubmitted,
    ReplyGiven,
    SessionDelegated,
    ToolCalled,
)
from memlog.jsonl import Json, Tally, object_in, text_in, text_of
from memlog.text import vocabulary

_SUMMARY_PREFACE = "Another language model started"
# Events repeat what the items say, or are for display.
_KNOWN = vocabulary("session_meta turn_context event_msg compacted world_state token_usage_record")
_KNOWN_ITEMS = vocabulary("message reasoning ghost_snapshot compaction additional_tools")


def recognises(path: Path) -> bool:
    return any(
        record.get("type") in ("session_meta", "response_item") and "payload" in record
        for record in reader.first_records(path, 5)
    )


def read_transcript(path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]:
    """Leaves the cursor at the start of the last turn, since its calls may still be unanswered."""
    start, transcript, last = cursor.offset, _Transcript(path, cursor, tally), None
    for event in reader.read_records(path, start, tally, transcript.read):
        yield event
        if isinstance(event.body, Message | ToolCalled):
            yield from transcript.opening(event) if not (start or last) else ()
            yield from transcript.branches.from_reflog(event)
            last = event
    if transcript.needs_all:
        yield from read_transcript(path, Cursor(), Tally())
    if last and (name := transcript.name()):
        yield from reader.naming(last, name)


def _script_of(body: Body) -> str:
    """Without its folder, which has several spellings."""
    return text_in(getattr(body, "input", {}), "command").rpartition(" && ")[2]


class _Running(NamedTuple):
    """A command that outlasted its call, with its output so far."""

    call_id: str
    call: Call
    output: str


class _Transcript:
    def __init__(self, path: Path, cursor: Cursor, tally: Tally) -> None:
        self._path, self._cursor, self._tally = path, cursor, tally
        self._header = header = files.header(path)
        self._thread = self._session = text_in(header, "id") or files.thread_of(path)
        self._subagent = ""
        if isinstance(source := header.get("source"), dict) and "subagent" in source:
            parent = text_in(source, "subagent", "thread_spawn", "parent_thread_id")
            self._subagent = self._thread
            self._session = text_in(header, "session_id") or parent or self._thread
        cursor.folder = cursor.folder or text_in(header, "cwd")
        cursor.version = text_in(header, "cli_version")
        self._folder = cursor.folder
        self._place = place_of(self._folder, remote=text_in(header, "git", "repository_url"))
        self.branches = Branches()
        self._is_resumed = bool(cursor.offset)
        self.needs_all = False  # a rollback reaches further than the turns that were read
        self._at = 0
        self._turn = ""
        self._turn_times: list[int] = []  # of the prompts that stand
        self._last_id = self._thread
        self._parent = text_in(header, "forked_from_id")
        self._copied_until = 0
        self._unnamed: Counter[str] = Counter()
        self._unconfirmed: list[Event] = []  # messages that may turn out to have been typed
        self._typed = ""  # what was said to be typed before its message came
        self._calls: dict[str, Call] = {}  # awaiting a result
        self._reports_commands = header.get("history_mode") == "paginated"
        self._failures: list[Event] = []  # that this turn's scripts printed
        self._ran: set[str] = set()  # the commands that were reported in this turn
        self._running: dict[str, _Running] = {}  # by process
        self._outlasting: set[str] = set()  # the ids of calls that were running as their turn ended

    def opening(self, first: Event) -> list[Event]:
        """What the header says of the session."""
        if self._subagent:
            is_orphan = self._session == self._thread
            return [reader.of_session(first, "delegated", SessionDelegated())] if is_orphan else []
        branch = text_in(self._header, "git", "branch") or None
        start = replace(first, key=f"{NAME}:{self._thread}")  # a fork's first may be its parent's
        events = [*self.branches.seen(start, branch), *continuing(first, self._parent)]
        if not self._parent and (since := files.reverted_from(self._path, self._header)):
            rewound = reader.of_session(first, files.thread_of(self._path), Rewound(since))
            events.append(replace(rewound, at=clock.from_iso(text_in(self._header, "timestamp"))))
        return events

    def name(self) -> str:
        names = files.names(self._path)
        name = "" if self._subagent else names.get(self._thread, "")
        if not name or name == names.get(self._parent) or reader.is_excerpt(name, self._path):
            return ""
        return "" if reader.has_private_text(self._path) else name

    def read(self, record: Json, offset: int) -> list[Event]:
        if (events := self._events(record, offset)) is not None:
            return events
        kind, known = text_in(record, "type"), _KNOWN
        if kind == "response_item":
            kind, known = text_in(record, "payload", "type"), _KNOWN_ITEMS
        self._tally.skip("Codex", kind, is_known=kind in known)
        return []

    def _events(self, record: Json, offset: int) -> list[Event] | None:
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
            case "turn_context", _ if text_in(item, "cwd") not in ("", self._folder):
                self._folder = item["cwd"]
                self._place = place_of(self._folder)
            case "compacted", _ if not self._subagent and self._at >= self._copied_until:
                return self._compacted(item, offset) or None
            case "event_msg", _:
                return self._reported(item, offset) or None
            case "response_item", "message" if not self._subagent:
                return self._message(record, item) or None
            case "response_item", "function_call" | "custom_tool_call" | "local_shell_call":
                self._last_id = text_in(item, "call_id")
                self._calls[self._last_id] = Call.requested(item)
                return []
            case "response_item", "function_call_output" | "custom_tool_call_output":
                return self._answered(text_in(item, "call_id"), item.get("output"))
            case "response_item", "web_search_call":
                return self._called(self._id_of(item, "search"), Call.requested(item), ToolResult())
        return None

    def _reported(self, item: Json, offset: int) -> list[Event]:
        match item:
            case {"type": "task_started", "turn_id": str(turn)} if turn:
                self._turn, self._cursor.offset = turn, offset
                return self._turn_ended()
            case {"type": "task_complete" | "turn_aborted"}:
                return self._turn_ended()
            case {"type": "user_message"}:
                return self._confirmed(text_in(item, "message"))
            case {"type": "item_completed", "item": {"type": "UserMessage", "content": parts}}:
                return self._confirmed(text_of(parts))
            case {"type": "item_completed", "item": dict(inner)}:
                self._reports_commands |= inner.get("type") == "CommandExecution"
                return self._completed(inner)
            case {"type": "patch_apply_end" | "mcp_tool_call_end"}:
                is_direct = text_in(item, "call_id") in self._calls
                return [] if is_direct else self._completed(item)
            case {"type": "turn_diff"}:
                self._cursor.edits_reported = True
            case {"type": "thread_rolled_back", "num_turns": int(count)} if count > 0:
                self.needs_all |= self._is_resumed and count > len(self._turn_times)
                undone = self._turn_times[-count:]
                del self._turn_times[-count:]
                if undone and not self.needs_all and self._at >= self._copied_until:
                    own_id = f"{self._thread}/rewound-{undone[0]}"
                    return [self._event(own_id, Rewound(undone[0]))]
        return []

    def _message(self, record: Json, item: Json) -> list[Event]:
        if not self._turn and self._at < self._copied_until:
            return []
        text, is_typed = prompt_in(item) if item.get("role") == "user" else ("", False)
        if text:
            scripted = self._header.get("source") == "exec"
            prompt = PromptSubmitted(text=text, via="transcript", scripted=scripted)
            self._unconfirmed.append(self._event(self._id_of(item, "user"), prompt))
            is_typed = is_typed or self._typed == text
            return self._confirmed(text) if is_typed else []
        if item.get("role") != "assistant" or not (text := text_of(item.get("content")).strip()):
            return []
        self._typed = ""
        is_summary = object_in(record, "metadata").get("compaction_output")
        body = Mistakable() if is_summary else ReplyGiven(text=text, via="transcript")
        return [*self._notices(), self._event(self._id_of(item, "assistant"), body)]

    def _confirmed(self, typed: str) -> list[Event]:
        """Codex says that a person typed this."""
        self._typed = typed_text(typed)
        last = self._unconfirmed[-1] if self._unconfirmed else None
        if not (self._typed and last and self._typed in getattr(last.body, "text", "")):
            return []
        self._typed = ""
        prompt = self._unconfirmed.pop()
        self._turn_times.append(prompt.at)
        return [*self._notices(), prompt]

    def _notices(self) -> list[Event]:
        notices, self._unconfirmed = self._unconfirmed, []
        return [replace(event, body=Mistakable()) for event in notices]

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
        if not (body := completed(item, self._folder)):
            return []
        call_id = text_in(item, "id") or text_in(item, "call_id")
        self._ran.add(_script_of(body))
        self._calls.pop(call_id, None)
        self._running.pop(text_in(item, "process_id"), None)
        event = self._event(call_id, body)
        if call_id not in self._outlasting:
            return [event]
        ending = CallUpdated(
            inputs=(event.key,), outcome=body.outcome, output=body.output, size=body.size
        )
        return [beside(event, "ended", ending)]

    def _answered(self, call_id: str, answer: Any) -> list[Event]:
        if not (call := self._calls.pop(call_id, None)):
            return []
        if call.tool == "exec":
            return self._scripted(call_id, text_in(call.arguments, "input"), answer)
        result = read_result(answer)
        polled = str(call.arguments.get("session_id")) if call.tool == "write_stdin" else ""
        if polled in self._running:
            call_id, call, earlier = self._running.pop(polled)
            result = result._replace(output=earlier + result.output)
        if result.process:
            self._running[result.process] = _Running(call_id, call, result.output)
            return []
        return self._called(call_id, call, result)

    def _scripted(self, call_id: str, source: str, answer: Any) -> list[Event]:
        script = call_key(NAME, self._thread, call_id).removeprefix(f"{NAME}:")
        commands = enumerate(scripts.commands_in(source, answer), 1)
        found = [e for n, each in commands for e in self._called(f"{script}/run-{n}", *each)]
        if not self._reports_commands:
            return found
        self._failures += [e for e in found if getattr(e.body, "outcome", "") == "failed"]
        return []

    def _turn_ended(self) -> list[Event]:
        """Codex reports no command that its sandbox stopped, and a server may never exit."""
        failures = [e for e in self._failures if _script_of(e.body) not in self._ran]
        self._failures, self._ran = [], set()
        running, self._running = self._running.values(), {}
        self._outlasting.update(each.call_id for each in running)
        return failures + [
            event
            for call_id, call, text in running
            for event in self._called(call_id, call, ToolResult(text, "unknown"))
        ]

    def _called(self, call_id: str, call: Call, result: ToolResult) -> list[Event]:
        body = tool_called(call, result, self._folder)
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
