"""Transcripts as events. The format is undocumented, so records are read by allow-list."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from memlog import clock
from memlog.agents import reader
from memlog.agents.branches import Branches
from memlog.agents.call_keys import call_key
from memlog.agents.claude_code import files, prompts, updates
from memlog.agents.claude_code.files import NAME, start_folder
from memlog.agents.claude_code.queue import Queue
from memlog.agents.claude_code.tools import background_task, tool_called
from memlog.agents.folders import working_folder
from memlog.agents.reader import Cursor, Mistakable, Rewound, compaction, continuing, first_records
from memlog.events import (
    Body,
    CallRefused,
    Event,
    Message,
    Place,
    PromptSubmitted,
    PullRequestLinked,
    ReplyGiven,
    SessionDelegated,
)
from memlog.jsonl import Json, Tally, object_in, objects_in, text_in, text_of
from memlog.places import observe
from memlog.text import vocabulary

_BOOKKEEPING = vocabulary(
    """agent-name ai-title api-request api-request-blob api-request-route api-request-shape
    atis-latch attachment bridge-session call-started cost-state custom-title file-history-delta
    file-history-snapshot last-prompt mode permission-mode pr-link progress relocated summary
    system tag tools-used worktree-state"""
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
    start, transcript = cursor.offset, _Transcript(path, cursor, tally)
    yield from reader.read_records(path, start, tally, transcript.read)
    yield from transcript.rest()
    if start and transcript.has_gap:
        yield from read_transcript(path, Cursor(0, cursor.folder), Tally())


class _Found(NamedTuple):
    event: Event
    branch: str | None = None
    session_behind: str = ""


class _Transcript:
    def __init__(self, path: Path, cursor: Cursor, tally: Tally) -> None:
        self._path = path
        self._cursor = cursor
        self._tally = tally
        self._place: Place | None = None
        self._cwd = self._folder = ""  # the shell's, and that of the place
        self._last: Event | None = None
        self._leaf = ""  # the id of the last record in the chain
        self._prompt_times: dict[str, int] = {}  # by the record that each prompt follows
        self.has_gap = False  # a prompt follows something other than the record before it
        self._names: dict[str, str] = {}  # the last of each type, which the client writes often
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
        if (cwd := text_in(record, "cwd")) and cwd != self._cwd:
            self._enter(cwd)
        events = self._events(record, offset)
        self._leaf = text_in(record, "uuid") or self._leaf
        return events

    def _enter(self, cwd: str) -> None:
        start = self._cursor.folder = self._cursor.folder or start_folder(cwd, self._path)
        self._cwd, folder = cwd, working_folder(start, cwd, self._folder)
        if folder != self._folder:
            self._folder = folder
            self._place = files.place_of(start, self._path) if folder == start else observe(folder)

    def _events(self, record: Json, offset: int) -> list[Event]:
        content = object_in(record, "message").get("content")
        match text_in(record, "type"):
            case "user":
                return self._user_spoke(record, content, offset)
            case "assistant":
                return self._agent_spoke(record, content)
            case "queue-operation":
                return self._queue_moved(record)
            case "attachment" if text_in(record, "attachment", "type") == "queued_command":
                return self._taken_from_queue(record)
            case "custom-title" | "ai-title" | "pr-link" as kind:
                last = self._unanswered[-1].event if self._unanswered else self._last
                return self._about_session(kind, record, last, offset) if last else []
            case kind:
                self._cursor.edits_reported |= kind == "file-history-delta"
                self._tally.skip("Claude Code", kind, is_known=kind in _BOOKKEEPING)
        return []

    def _about_session(self, kind: str, record: Json, last: Event, offset: int) -> list[Event]:
        if last.session != (session := self._session(record)):  # a fork has only copies so far
            last = replace(last, key=f"{last.key}/{session}", session=session)
        if isinstance(number := record.get("prNumber"), int):
            link = PullRequestLinked(number=number, url=text_in(record, "prUrl"))
            return [reader.of_session(last, f"pr-{number}", link)]
        by_user = kind == "custom-title"
        name = text_in(record, "customTitle" if by_user else "aiTitle")
        is_new, self._names[kind] = name != self._names.get(kind), name
        if is_new and by_user:  # who may give several names with no message between them
            return reader.naming(replace(last, key=f"{last.key}/{offset:012}"), name, by_user=True)
        if is_new and not reader.has_private_text(self._path, offset):
            return reader.naming(last, name)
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
        self._cursor.version = text_in(record, "version") or self._cursor.version
        events = [*self._rewound(record), *self._delegated(record, text)]
        if record.get("isCompactSummary") or text.startswith(prompts.COMPACTION):
            summary = compaction(prompts.summary_in(text), "transcript", self._path, offset)
            if summary and not record.get("isSidechain"):
                self._unanswered.append(self._found(record, summary, text))
        elif prompt := self._prompt(record, text, mid_turn=False):
            self._unanswered.append(prompt)
            if isinstance(prompt.event.body, PromptSubmitted):
                self._prompt_times[text_in(record, "parentUuid")] = prompt.event.at
                self._cursor.offset = self._cursor.offset if self._queue else offset
        return [*events, *self._notified(record, text)]

    def _rewound(self, record: Json) -> list[Event]:
        """After `/rewind`, the next message follows the same record as the prompt that it undid."""
        parent = text_in(record, "parentUuid")
        if not (parent and self._leaf) or parent == self._leaf or record.get("isSidechain"):
            return []
        self.has_gap = True
        if not (since := self._prompt_times.pop(parent, 0)):
            return []
        return [self._event(record, f"{text_in(record, 'uuid')}/rewound", Rewound(since))]

    def _delegated(self, record: Json, text: str) -> list[Event]:
        """A lead gets messages from its teammates too, but never as its first."""
        is_first = not (self._last or self._unanswered or self._cursor.offset)
        if not (is_first and text.startswith("<teammate-message")) or record.get("isSidechain"):
            return []
        body = SessionDelegated(files.lead_of(text_in(record, "teamName"), self._path))
        return [self._event(record, f"{self._session(record)}/delegated", body)]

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
        if record.get("isSidechain") or not (text := prompts.typed_text(text)):
            return None
        is_human = text_in(record, "origin", "kind") in ("", "human")
        if record.get("isMeta") and is_human and record.get("promptSource") != "system":
            return None
        is_first = self._queue.is_first(text, mid_turn=mid_turn)
        if record.get("isMeta") or not is_human or record.get("promptSource") == "system":
            return _Found(self._event(record, text_in(record, "uuid"), Mistakable(text)))
        if not is_first:
            return None
        scripted = text_in(record, "entrypoint").startswith("sdk")
        body = PromptSubmitted(text=text, via="transcript", scripted=scripted, mid_turn=mid_turn)
        return self._found(record, body, text)

    def _queued(self, record: Json) -> _Found:
        """The queue gives a prompt no id, so its session and its time must do."""
        text = prompts.typed_text(text_of(record.get("content")))
        own_id = f"{self._session(record)}/queued-{record['timestamp']}"
        if prompts.is_data(text):
            return _Found(self._event(record, own_id, Mistakable()))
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
        if not (found := [*self._unanswered, *map(self._queued, self._queue.take()), *spoken]):
            return []
        self._unanswered = []
        return self._told(*(f._replace(event=replace(f.event, session=session)) for f in found))

    def _result(self, record: Json, block: Json, all_in_record: list[Json]) -> list[Event]:
        call_id = text_in(block, "tool_use_id")
        if call_id not in self._calls:
            self._tally.skip("Claude Code", "a tool's result without its call")
            return []
        use, session = self._calls.pop(call_id)
        shown, is_alone = block.get("content"), len(all_in_record) == 1
        structured = record.get("toolUseResult") if is_alone else None
        response = shown if structured is None else structured
        error = text_of(shown) if block.get("is_error") else None
        refusal, said = prompts.split_refusal(error or "")
        is_imitation = bool(said) and _has_run(record, text_in(use, "name"))
        body = tool_called(
            text_in(use, "name"),
            use.get("input", {}),
            response,
            error=refusal if error and not is_imitation else error,
            declined=is_alone and bool(record.get("toolDenialKind")),
            subagent=text_in(record, "agentId") or ("unnamed" if record.get("isSidechain") else ""),
            cwd=self._cwd if self._cwd != self._folder else "",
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
            refused = Mistakable() if is_imitation else CallRefused(inputs=(key,), text=said)
            words = self._event(record, own_id, refused)
            events.append(replace(words, session=session, at=words.at + 1))  # after the call
        return events

    def _notified(self, record: Json, text: str) -> list[Event]:
        ending = updates.notified(text, self._session(record))
        if not ending or text_in(record, "origin", "kind") == "human":
            return []
        is_traceable = ending.call_id or ending.task in self._tasks
        return [self._ended(record, ending, "ended")] if is_traceable else []

    def _ended(self, record: Json, ending: updates.TaskEnding, how: str) -> Event:
        call = self._tasks.get(ending.task)
        session = call.session if call else self._session(record)
        key = call.key if call else call_key(NAME, session, ending.call_id)
        event = self._event(record, how, ending.as_update(key))
        return replace(event, key=f"{key}/{how}", session=session)

    def _told(self, *found: _Found) -> list[Event]:
        """Each event, and then what it shows of its session's branch and forerunner."""
        events = []
        for event, branch, behind in found:
            if isinstance(event.body, Mistakable):
                events.append(event)
                continue
            self._last = event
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


def _has_run(record: Json, tool: str) -> bool:
    """It could word its own error like a refusal. Older clients don't say, so distrust servers."""
    if record.get("toolDenialKind"):
        return False
    return text_in(record, "permissionDecision", "decision") == "accept" or tool.startswith("mcp__")


def _branch(record: Json) -> str | None:
    """None where the record doesn't tell. A subagent may be in a worktree of its own."""
    if record.get("isSidechain") or not (branch := text_in(record, "gitBranch")):
        return None
    return "" if branch == "HEAD" else branch
