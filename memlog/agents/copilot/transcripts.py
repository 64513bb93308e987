"""A session's events.jsonl as events."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from memlog import clock, jsonl
from memlog.agents.branches import Branches
from memlog.agents.copilot import tools
from memlog.agents.copilot.files import NAME
from memlog.agents.reader import Cursor, compaction, first_records
from memlog.events import Body, CallRefused, CallUpdated, Event, PromptSubmitted, ReplyGiven
from memlog.jsonl import Json, Tally, text_in
from memlog.places import observe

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
    header = _header(path)
    cursor.folder = cursor.folder or text_in(header, "context", "cwd")
    session, place = text_in(header, "sessionId") or path.parent.name, observe(cursor.folder)
    reader, branches = _Reader(path, cursor.folder), Branches()
    reader.recall_branch(cursor.offset)
    for offset, line in jsonl.lines(path, cursor.offset):
        try:
            record = jsonl.parse_object(line)
            at = clock.from_iso(text_in(record, "timestamp"))
            if not text_in(record, "id"):
                raise ValueError("the record has no id")
        except ValueError as error:
            tally.reject(f"{path}, byte {offset}", error)
            continue
        kind = text_in(record, "type")
        if kind == "user.message" and not (reader.calls or reader.running):
            cursor.offset = offset
        happenings = list(reader.happenings(record, offset))
        if kind.partition(".")[0] not in _FAMILIES:
            tally.pass_over(f"Copilot CLI: {kind or 'no type'}")
        elif not happenings:
            tally.ignored += 1
        for key, body in happenings:
            event = Event(key=key, at=at, agent=NAME, session=session, place=place, body=body)
            yield event
            if isinstance(body, PromptSubmitted):
                yield from branches.seen(event, reader.branch)


class _Reader:
    def __init__(self, path: Path, folder: str) -> None:
        self._path, self._folder = path, folder
        self.branch: str | None = None
        self.calls: dict[str, Json] = {}  # that have started, by their ids
        self.running: dict[str, str] = {}  # the keys of commands in the background, by shell

    def recall_branch(self, end: int) -> None:
        """From the part of the transcript that an earlier read took in."""
        for offset, line in takewhile(lambda line: line[0] < end, jsonl.lines(self._path)):
            if any(kind.encode() in line[:60] for kind in _PLACINGS):
                with suppress(ValueError, KeyError):
                    list(self.happenings(jsonl.parse_object(line), offset))

    def happenings(self, record: Json, offset: int) -> Iterator[tuple[str, Body]]:
        """What a subagent says reaches the log as the result of the call that started it."""
        key, data = f"{NAME}:{record['id']}", record.get("data")
        if not isinstance(data, dict):
            return
        subagent = text_in(record, "agentId") or text_in(data, "parentToolCallId")
        content = text_in(data, "content").strip()
        match record.get("type"):
            case "tool.execution_start":
                self.calls[text_in(data, "toolCallId")] = data
            case "tool.execution_complete":
                if call := self.calls.pop(text_in(data, "toolCallId"), None):
                    yield from self._ended(key, call, data, subagent)
            case _ if subagent:
                pass
            case kind if kind in _PLACINGS:
                self.branch = text_in(data.get("context", data), "branch") or None
            case "user.message" if _is_typed(data) and (text := typed_text(content)):
                mid_turn = data.get("delivery") == "steering"
                yield key, PromptSubmitted(text=text, via="transcript", mid_turn=mid_turn)
            case "assistant.message" if content:
                yield key, ReplyGiven(text=content, via="transcript")
            case "session.compaction_complete":
                summary = text_in(data, "summaryContent").strip()
                if compacted := compaction(summary, "transcript", self._path, offset):
                    yield key, compacted
            case "abort":
                self.calls.clear()
            case "session.shutdown":
                self.calls, self.running = {}, {}

    def _ended(
        self, key: str, call: Json, result: Json, subagent: str
    ) -> Iterator[tuple[str, Body]]:
        if body := tools.tool_called(call, result, self._folder, subagent):
            yield key, body
            if body.action == "run" and (shell := tools.running_shell(result)):
                self.running[shell] = key
            if (error := text_in(result, "error", "message")).startswith(_FEEDBACK):
                said = error.removeprefix(_FEEDBACK).strip()
                yield f"{key}/said", CallRefused(inputs=(key,), text=said)
            return
        shell = text_in(call, "arguments", "shellId") or text_in(call, "arguments", "sessionId")
        if shell in self.running and (ending := tools.ending(result)):
            command, (outcome, output) = self.running.pop(shell), ending
            update = CallUpdated(
                inputs=(command,), outcome=outcome, output=output, size=len(output)
            )
            yield f"{command}/ended", update


def _is_typed(message: Json) -> bool:
    """Skills, other agents and the autopilot write in the user's name too."""
    return message.get("source") in (None, "user") and not message.get("isAutopilotContinuation")


def _header(path: Path) -> Json:
    for record in first_records(path):
        if record.get("type") == "session.start" and text_in(record, "data", "copilotVersion"):
            return dict(record["data"])
    return {}
