"""What is learnt of a call apart from its result: how it ended, and the rest of its output."""

import html
import re
from pathlib import Path
from typing import Any, NamedTuple

from memlog.agents.claude_code import saved_output
from memlog.agents.reader import beside
from memlog.events import CallUpdated, Event, Outcome
from memlog.jsonl import text_in

_OUTCOMES: dict[str, Outcome] = {"completed": "ok", "failed": "failed"}  # a killed one has none
_EXIT_CODE = re.compile(r"exit code (-?\d+)\)?\Z")
_EXIT_NOTE = re.compile(r"\[exited with code -?\d+\]\Z")
_SAVED = re.compile(r"<persisted-output>\n[^\n]*saved to: ([^\n]+)")


class TaskEnding(NamedTuple):
    """How a task in the background ended."""

    task: str
    outcome: Outcome | None
    output: str
    call_id: str = ""

    def as_update(self, call_key: str) -> CallUpdated:
        return CallUpdated(
            inputs=(call_key,), outcome=self.outcome, output=self.output, size=len(self.output)
        )


def notified(text: str, session: str) -> TaskEnding | None:
    """From the message by which the client tells the model."""
    if not text.lstrip().startswith(("<task-notification>", "<bash-notification>")):
        return None
    head, _, rest = text.partition("<result>")

    def field(name: str) -> str:
        return head.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()

    task, code = field("task-id") or field("shell-id"), _EXIT_CODE.search(field("summary"))
    output = html.unescape(rest.rpartition("</result>")[0])
    if code:  # so it is a command. A subagent's file is its transcript.
        output = saved_output.background_output(field("output-file"), session, task)
    ending = _ending(task, field("status"), code and int(code[1][:9]), output)
    return ending._replace(call_id=field("tool-use-id")) if ending else None


def polled(response: Any) -> TaskEnding | None:
    """From the answer to a call that asks after a task."""
    if task := text_in(response, "task", "task_id"):
        report = response["task"]
        return _ending(
            task, text_in(report, "status"), report.get("exitCode"), text_in(report, "output")
        )
    if task := text_in(response, "shellId"):
        output = f"{text_in(response, 'stdout')}\n{text_in(response, 'stderr')}"
        return _ending(task, text_in(response, "status"), response.get("exitCode"), output)
    return None


def _ending(task: str, status: str, exit_code: object, output: str) -> TaskEnding | None:
    if status not in _OUTCOMES:
        return None
    output = _EXIT_NOTE.sub("", output.strip()).rstrip()
    if exit_code:  # worded as the client words a failure in the foreground
        return TaskEnding(task, "failed", f"Exit code {exit_code}\n{output}".rstrip())
    return TaskEnding(task, _OUTCOMES[status], output)


def whole_output(call: Event, response: Any, transcript: Path) -> list[Event]:
    """The client cuts long output to its start, and a test run's verdict is at its end."""
    named = text_in(response, "persistedOutputPath")
    if isinstance(response, str) and (saved := _SAVED.match(response)):
        named = saved[1]
    if not (output := named and saved_output.long_output(named, transcript)):
        return []
    update = CallUpdated(inputs=(call.key,), output=output, size=len(output))
    return [beside(call, "output", update)]
