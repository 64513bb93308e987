"""Transcripts as events. The format is undocumented, so records are read by allow-list."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from memlog import clock, jsonl
from memlog.agents.branches import Branches
from memlog.agents.call_keys import call_key
from memlog.agents.claude_code import prompts, updates
from memlog.agents.claude_code.files import NAME, start_folder
from memlog.agents.claude_code.queue import Queue
from memlog.agents.claude_code.tools import background_task, tool_called
from memlog.agents.reader import Cursor, compaction, continuing, first_records
from memlog.events import Body, CallRefused, Event, Message, Place, PromptSubmitted, ReplyGiven
from memlog.jsonl import Json, Tally, objects_in, text_in, text_of
from memlog.places import observe
from memlog.text import vocabulary

_BOOKKEEPING = vocabulary(
    """agent-name ai-title api-request api-request-blob api-request-route api-request-shape
    atis-latch attachment call-started cost-state custom-title file-history-snapshot last-prompt
    mode permission-mode progress summary system tag tools-used worktree-state"""
)
_BESIDE_RESULTS = "Tool loaded."  # the client's own
_OVER = clock.HOUR  # after this silence, nothing is left to take a prompt from the queue


def recognises(path: Path) -> bool:
    return any(
        record.get("type") in ("summary", "file-history-snapshot")
        or {"sessionId", "type"} <= record.keys()
        for record in first_records(path)
    )


def read_transcript(path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]:
    """Leaves the cursor at the last record that names its turn and finds nothing outstanding."""
    transcript = _Transcript(path, cursor, tally)
    for offset, line in jsonl.lines(path, cursor.offset):
        try:
            yield from transcript.read(jsonl.parse_object(line), offset)
        except (ValueError, TypeError) as error:
            tally.reject(f"{path}, byte {offset}", error)
    yield from transcript.rest()


class _Found(NamedTuple):
    event: Event
    branch: str | None = None
    session_behind: str = ""


class _Transcript:
    def __init__(self, path: Path, cursor: Cursor, tally: Tally) -> None:
        self._path = path
        self._cursor = cursor
        self._tally = tally
        self._place: Place | None = observe(cursor.folder)
        self._turn = ""
        self._last_at = 0
        self._sessions: list[str] = []  # as they appear: a fork's ancestors, and then itself
        self._branches = Branches()
        self._queue = Queue()
        self._calls: dict[str, tuple[Json, str]] = {}  # awaiting a result, with their session
        self._tasks: dict[str, Event] = {}  # the calls that went into the background
        # A fork copies its parent's records under its own session id. Only the agent's records
        # tell where they came from, so a prompt waits here for the record that follows it.
        self._unanswered: list[_Found] = []

    def read(self, record: Json, offset: int) -> list[Event]:
        if not self._place and (cwd := text_in(record, "cwd")):
            self._cursor.folder = start_folder(cwd, self._path)
            self._place = observe(self._cursor.folder)
        message = record.get("message")
        content = message.get("content") if isinstance(message, dict) else None
        match text_in(record, "type"):
            case "user":
                return self._user_spoke(record, content, offset)
            case "assistant":
                return self._agent_spoke(record, content)
            case "queue-operation":
                return self._queue_moved(record)
            case "attachment" if text_in(record, "attachment", "type") == "queued_command":
                return self._taken_from_queue(record)
            case kind if kind in _BOOKKEEPING:
                self._tally.ignored += 1
            case kind:
                self._tally.pass_over(f"Claude Code: {kind or 'no type'}")
        return []

    def rest(self) -> list[Event]:
        """What waited for a record that has not come."""
        is_over = not self._calls and clock.now() - self._last_at > _OVER
        queued = self._queue.take(waiting_too=True) if is_over else []
        return self._told(*self._unanswered, *map(self._queued, queued))

    def _user_spoke(self, record: Json, content: object, offset: int) -> list[Event]:
        turn = text_in(record, "turnPromptId") or text_in(record, "promptId")
        text = text_of(content)
        if results := [part for part in objects_in(content) if part.get("type") == "tool_result"]:
            self._turn = self._turn or turn
            events = [event for block in results for event in self._result(record, block, results)]
            if text != _BESIDE_RESULTS and (prompt := self._prompt(record, text, mid_turn=True)):
                session = events[0].session if events else prompt.event.session
                events += self._told(prompt._replace(event=replace(prompt.event, session=session)))
            if turn == self._turn and not (self._calls or self._unanswered or self._queue):
                self._cursor.offset = offset
            return events
        self._turn = turn or self._turn
        if record.get("isCompactSummary") or text.startswith(prompts.COMPACTION):
            summary = compaction(prompts.summary_in(text), "transcript", self._path, offset)
            if summary and not record.get("isSidechain"):
                self._unanswered.append(self._found(record, summary, text))
        elif prompt := self._prompt(record, text, mid_turn=False):
            self._unanswered.append(prompt)
            if not self._queue:
                self._cursor.offset = offset
        return self._notified(record, text)

    def _queue_moved(self, record: Json) -> list[Event]:
        self._last_at = clock.from_iso(text_in(record, "timestamp"))
        self._tally.ignored += 1
        self._queue.move(record)
        is_new = record.get("operation") == "enqueue" and self._place
        return self._notified(record, text_of(record.get("content"))) if is_new else []

    def _taken_from_queue(self, record: Json) -> list[Event]:
        queued = record["attachment"]
        record = record | queued | {"timestamp": record.get("timestamp")}
        text = text_of(queued.get("prompt"))
        is_prompt = queued.get("commandMode", "prompt") == "prompt"
        if is_prompt and (prompt := self._prompt(record, text, mid_turn=True)):
            self._unanswered.append(prompt)
        return self._notified(record, text)

    def _prompt(self, record: Json, text: str, *, mid_turn: bool) -> _Found | None:
        is_typed = text_in(record, "origin", "kind") in ("", "human")
        if not is_typed or record.get("isMeta") or record.get("isSidechain"):
            return None
        text = prompts.typed_text(text)
        if not (text and self._queue.is_first(text, mid_turn=mid_turn)):
            return None
        scripted = text_in(record, "entrypoint").startswith("sdk")
        body = PromptSubmitted(text=text, via="transcript", scripted=scripted, mid_turn=mid_turn)
        return self._found(record, body, text)

    def _queued(self, record: Json) -> _Found:
        """The queue gives a prompt no id, so its session and its time must do."""
        text = prompts.typed_text(text_of(record.get("content")))
        own_id = f"{self._session(record)}/queued-{record['timestamp']}"
        body = PromptSubmitted(text=text, via="transcript", mid_turn=True)
        return self._found(record | {"uuid": own_id}, body)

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
            spoken.append(self._found(record, ReplyGiven(text=text, via="transcript")))
        found = [*self._unanswered, *map(self._queued, self._queue.take()), *spoken]
        self._unanswered = []
        return self._told(*(f._replace(event=replace(f.event, session=session)) for f in found))

    def _result(self, record: Json, block: Json, all_in_record: list[Json]) -> list[Event]:
        call_id = text_in(block, "tool_use_id")
        if call_id not in self._calls:
            self._tally.pass_over("Claude Code: a tool's result without its call")
            return []
        use, session = self._calls.pop(call_id)
        shown, is_alone = block.get("content"), len(all_in_record) == 1
        structured = record.get("toolUseResult") if is_alone else None
        response = shown if structured is None else structured
        error, said = _failure(record, block)
        body = tool_called(
            text_in(use, "name"),
            use.get("input", {}),
            response,
            error=error,
            declined=is_alone and bool(record.get("toolDenialKind")),
            subagent=text_in(record, "agentId") or ("unnamed" if record.get("isSidechain") else ""),
            cwd=cwd if (cwd := text_in(record, "cwd")) != self._cursor.folder else "",
        )
        key, events = call_key(NAME, session, call_id), []
        if body:
            call = replace(self._event(record, call_id, body), key=key, session=session)
            events += self._told(_Found(call, _branch(record)))
            events += updates.whole_output(call, response, self._path)
            if task := background_task(body.tool, response):
                self._tasks[task] = call
            if (ending := updates.polled(response)) and ending.task in self._tasks:
                events.append(self._ended(record, ending, f"polled-{call_id}"))
        if said:
            # The record's own id is for any words that stand beside its results.
            is_sole = is_alone and not text_of(record["message"]["content"])
            own_id = text_in(record, "uuid") + ("" if is_sole else f"/{call_id}")
            words = self._event(record, own_id, CallRefused(inputs=(key,), text=said))
            events.append(replace(words, session=session, at=words.at + 1))  # after the call
        return events

    def _notified(self, record: Json, text: str) -> list[Event]:
        ending = updates.notified(text, self._session(record))
        if not ending or text_in(record, "origin", "kind") == "human":
            return []
        is_traceable = ending.call_id or ending.task in self._tasks
        return [self._ended(record, ending, "ended")] if is_traceable else []

    def _ended(self, record: Json, ending: updates.Ending, how: str) -> Event:
        call = self._tasks.get(ending.task)
        session = call.session if call else self._session(record)
        key = call.key if call else call_key(NAME, session, ending.call_id)
        event = self._event(record, how, ending.as_update(key))
        return replace(event, key=f"{key}/{how}", session=session)

    def _told(self, *found: _Found) -> list[Event]:
        """Each event, and then what it shows of its session's branch and forerunner."""
        events = []
        for event, branch, behind in found:
            if event.session not in self._sessions:
                if not getattr(event.body, "subagent", ""):
                    behind = behind or "".join(self._sessions[-1:])
                self._sessions.append(event.session)
            events += [event, *self._branches.seen(event, branch), *continuing(event, behind)]
        return events

    def _found(self, record: Json, body: Body, text: str = "") -> _Found:
        event = self._event(record, text_in(record, "uuid"), body)
        return _Found(event, _branch(record), prompts.session_behind(text))

    def _event(self, record: Json, own_id: str, body: Body) -> Event:
        if not own_id:
            raise ValueError("the record has no id")
        at = clock.from_iso(text_in(record, "timestamp"))
        self._last_at = max(self._last_at, at)
        return Event(
            key=f"{NAME}:{own_id}",
            at=at,
            agent=NAME,
            session=self._session(record),
            turn=self._turn if isinstance(body, Message | CallRefused) else "",
            place=self._place,
            body=body,
        )

    def _session(self, record: Json) -> str:
        return (
            text_in(record, "forkedFrom", "sessionId")
            or text_in(record, "sessionId")
            or self._path.stem
        )


def _failure(record: Json, result: Json) -> tuple[str | None, str]:
    """Its text, if the call failed, and apart from that what the user said on refusing it."""
    if not result.get("is_error"):
        return None, ""
    text = text_of(result.get("content"))
    # A tool that ran could word its own error like a refusal.
    ran = text_in(record, "permissionDecision", "decision") == "accept"
    return (text, "") if ran else prompts.split_refusal(text)


def _branch(record: Json) -> str | None:
    """None where the record doesn't tell. A subagent may be in a worktree of its own."""
    if record.get("isSidechain") or not (branch := text_in(record, "gitBranch")):
        return None
    return "" if branch == "HEAD" else branch
