"""A session's events.jsonl as events."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from memlog import clock, jsonl
from memlog.agents import reader
from memlog.agents.branches import Branches
from memlog.agents.copilot import files, tools
from memlog.agents.copilot.files import NAME
from memlog.agents.folders import place_of
from memlog.agents.reader import Cursor, Mistakable, Rewound, compaction, first_records
from memlog.events import (
    Body,
    CallRefused,
    CallUpdated,
    Event,
    Message,
    PromptSubmitted,
    ReplyGiven,
    ToolCalled,
)
from memlog.jsonl import Json, Tally, text_in

_FEEDBACK = "The user rejected this tool call. User feedback:"
_PLACINGS = ("session.start", "session.resume", "session.context_changed")
# Copilot has some 150 types of record. These are the families that it is known to have.
_FAMILIES = (
    *("session", "user", "assistant", "tool", "hook", "system", "model", "subagent", "skill"),
    *("permission", "abort", "external_tool", "exit_plan_mode", "user_input", "mcp", "agent"),
)


def recognises(path: Path) -> bool:
    return bool(_header(path))


def typed_text(text: str) -> str:
    return "" if text.lstrip().startswith("<system_notification>") else text.strip()


def read_transcript(path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]:
    if reader.record_at(path, cursor.offset).get("type") != "user.message":
        cursor.offset = 0  # a rewind has cut the file short
    transcript = _Transcript(path, cursor, tally)
    yield from reader.read_records(path, cursor.offset, tally, transcript.read)
    name, by_user = files.name_of(path)
    if transcript.last and name and (by_user or not _is_unfit(name, path)):
        yield from reader.naming(transcript.last, name, by_user=by_user)


def _is_unfit(name: str, path: Path) -> bool:
    return reader.is_excerpt(name, path) or reader.has_private_text(path)


class _Transcript:
    def __init__(self, path: Path, cursor: Cursor, tally: Tally) -> None:
        self._path, self._cursor, self._tally = path, cursor, tally
        header = _header(path)
        self._session = text_in(header, "sessionId") or path.parent.name
        cursor.folder = cursor.folder or text_in(header, "context", "cwd")
        cursor.version = text_in(header, "copilotVersion")
        self._folder, self._place = cursor.folder, place_of(cursor.folder)
        self._branch: str | None = None
        self._branches = Branches()
        self.last: Event | None = None
        self._calls: dict[str, Json] = {}  # that have started, by their ids
        self._running: dict[str, str] = {}  # the keys of commands in the background, by shell
        self._hook_said = ""  # on keeping the turn from ending
        for _, line in takewhile(lambda line: line[0] < cursor.offset, jsonl.lines(path)):
            if any(kind.encode() in line[:60] for kind in _PLACINGS):
                with suppress(ValueError):
                    self._placed(jsonl.parse_object(line).get("data"))

    def read(self, record: Json, offset: int) -> Iterator[Event]:
        at, kind = clock.from_iso(text_in(record, "timestamp")), text_in(record, "type")
        if not text_in(record, "id"):
            raise ValueError("the record has no id")
        happenings = list(self._happenings(record, offset))
        if not happenings:
            self._tally.skip("Copilot CLI", kind, is_known=kind.partition(".")[0] in _FAMILIES)
        for key, body in happenings:
            event = Event(
                key=key, at=at, agent=NAME, session=self._session, place=self._place, body=body
            )
            yield event
            if isinstance(body, Message | ToolCalled):
                self.last = event
            if isinstance(body, PromptSubmitted):
                yield from self._branches.seen(event, self._branch)
                if not (self._calls or self._running):
                    self._cursor.offset = offset

    def _placed(self, data: object) -> None:
        context = data.get("context", data) if isinstance(data, dict) else {}
        self._branch = text_in(context, "branch") or None
        self._folder = text_in(context, "cwd") or self._folder
        host, name = text_in(context, "repositoryHost"), text_in(context, "repository")
        self._place = place_of(self._folder, remote=host and name and f"{host}/{name}")

    def _happenings(self, record: Json, offset: int) -> Iterator[tuple[str, Body]]:
        """What a subagent says reaches the log as the result of the call that started it."""
        key, data = f"{NAME}:{record['id']}", record.get("data")
        if not isinstance(data, dict):
            return
        subagent = text_in(record, "agentId") or text_in(data, "parentToolCallId")
        content = text_in(data, "content").strip()
        match record.get("type"):
            case "tool.execution_start":
                self._calls[text_in(data, "toolCallId")] = data
            case "tool.execution_complete":
                if call := self._calls.pop(text_in(data, "toolCallId"), None):
                    yield from self._ended(key, call, data, subagent)
            case _ if subagent:
                pass
            case kind if kind in _PLACINGS:
                self._placed(data)
            case "hook.end" if text_in(data, "output", "decision") == "block":
                self._hook_said = text_in(data, "output", "reason").strip()
            case "user.message" if content == self._hook_said or not _is_typed(data):
                self._hook_said = ""
                yield key, Mistakable(content)
            case "session.info" if data.get("infoType") == "rewind":
                yield key, Rewound(self.last.at + 1 if self.last else 1)
            case "user.message" if text := typed_text(content):
                mid_turn = data.get("delivery") == "steering"
                yield key, PromptSubmitted(text=text, via="transcript", mid_turn=mid_turn)
            case "assistant.message" if content:
                yield key, ReplyGiven(text=content, via="transcript")
            case "session.compaction_complete":
                summary = text_in(data, "summaryContent").strip()
                if compacted := compaction(summary, "transcript", self._path, offset):
                    yield key, compacted
            case "abort":
                self._calls.clear()
            case "session.shutdown":
                self._calls, self._running = {}, {}
                match data:
                    case {"codeChanges": {"filesModified": [_, *_]}}:
                        self._cursor.edits_reported = True

    def _ended(
        self, key: str, call: Json, result: Json, subagent: str
    ) -> Iterator[tuple[str, Body]]:
        if body := tools.tool_called(call, result, self._folder, subagent):
            yield key, body
            if body.action == "run" and (shell := tools.running_shell(result)):
                self._running[shell] = key
            if (error := text_in(result, "error", "message")).startswith(_FEEDBACK):
                said = error.removeprefix(_FEEDBACK).strip()
                yield f"{key}/said", CallRefused(inputs=(key,), text=said)
            return
        shell = text_in(call, "arguments", "shellId") or text_in(call, "arguments", "sessionId")
        if shell in self._running and (ending := tools.ending(result)):
            command, (outcome, output) = self._running.pop(shell), ending
            update = CallUpdated(
                inputs=(command,), outcome=outcome, output=output, size=len(output)
            )
            yield f"{command}/ended", update


def _is_typed(message: Json) -> bool:
    """Skills, other agents and the autopilot write in the user's name too."""
    return message.get("source") in (None, "user") and not message.get("isAutopilotContinuation")


def _header(path: Path) -> Json:
    for record in first_records(path, 3):
        if record.get("type") == "session.start" and text_in(record, "data", "copilotVersion"):
            return dict(record["data"])
    return {}
