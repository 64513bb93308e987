"""Made-up sessions, which can be had as hook payloads, as a transcript, or straight in the log."""

import itertools
import json
import uuid
from pathlib import Path

from memlog import clock
from memlog.exchange.importers import importing
from memlog.projections import updating

_minutes = itertools.count()


class Script:
    """One Claude Code session, a little later than the one made before it."""

    def __init__(self, folder, session=None, start=None, entrypoint="cli"):
        self.folder, self.id, self.entrypoint = (
            str(folder),
            session or str(uuid.uuid4()),
            entrypoint,
        )
        self._at = (
            clock.from_iso(start)
            if start
            else clock.now() - 30 * clock.DAY + next(_minutes) * 10 * clock.MINUTE
        )
        self._turn = ""
        self._tasks = {}
        self.branch = ""  # what the records name from now on
        self.records, self.payloads = [], []
        self._hook("SessionStart", source="startup")

    def prompt(self, text):
        self._turn = str(uuid.uuid4())
        self._hook("UserPromptSubmit", prompt=text)
        return self._record("user", text, promptId=self._turn)

    def reply(self, text):
        self._hook("Stop", last_assistant_message=text)
        return self._record("assistant", [{"type": "text", "text": text}])

    def call(self, tool, arguments, response=None, error=None):
        call_id = f"toolu_{uuid.uuid4().hex}"
        common = {"tool_name": tool, "tool_input": arguments, "tool_use_id": call_id}
        if error is None:
            self._hook("PostToolUse", **common, tool_response=response)
        else:
            self._hook("PostToolUseFailure", **common, error=error)
        self._record(
            "assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}]
        )
        result = {
            "type": "tool_result",
            "tool_use_id": call_id,
            "content": error or "",
            "is_error": error is not None,
        }
        return self._record(
            "user", [result], toolUseResult=response if error is None else f"Error: {error}"
        )

    def bash(self, command, stdout="", error=None):
        return self.call("Bash", {"command": command}, {"stdout": stdout, "stderr": ""}, error)

    def read(self, path, content=""):
        return self.call(
            "Read", {"file_path": f"{self.folder}/{path}"}, {"file": {"content": content}}
        )

    def edit(self, path, old="a = 1", new="a = 2"):
        return self.call(
            "Edit", {"file_path": f"{self.folder}/{path}", "old_string": old, "new_string": new}, {}
        )

    def todos(self, done=(), pending=()):
        todos = [{"content": text, "status": "completed"} for text in done]
        todos += [{"content": text, "status": "pending"} for text in pending]
        return self.call("TodoWrite", {"todos": todos}, {})

    def plan(self, text):
        return self.call("ExitPlanMode", {"plan": text}, {"plan": text})

    def on(self, branch):
        self.branch = branch
        return self

    def refused(self, command, said=""):
        """No hook fires for it."""
        words = f" To tell you how to proceed, the user said:\n{said}" if said else ""
        self.bash(command, error=f"The user doesn't want to proceed with this tool use.{words}")
        self.payloads.pop()
        return self

    def in_background(self, command, task="b1"):
        self.call("Bash", {"command": command}, {"stdout": "", "backgroundTaskId": task})
        self._tasks[task] = self.payloads[-1]["tool_use_id"]
        return self

    def task_ended(self, exit_code, task="b1", output_file=""):
        status = "failed" if exit_code else "completed"
        text = (
            f"<task-notification>\n<task-id>{task}</task-id>\n"
            f"<tool-use-id>{self._tasks[task]}</tool-use-id>\n"
            f"<output-file>{output_file}</output-file>\n<status>{status}</status>\n"
            f"<summary>It {status} (exit code {exit_code})</summary>\n</task-notification>"
        )
        self._hook("UserPromptSubmit", prompt=text)
        return self._record("user", text, origin={"kind": "task-notification"})

    def compacted(self, summary):
        self._hook(
            "PostCompact", compact_summary=f"<analysis>…</analysis><summary>{summary}</summary>"
        )
        preface = "This session is being continued from a previous conversation."
        return self._record("user", f"{preface}\n\nSummary:\n{summary}", isCompactSummary=True)

    def queue(self, operation, content=None):
        self._at += clock.SECOND
        record = {"type": "queue-operation", "operation": operation, "sessionId": self.id}
        record["timestamp"] = clock.to_iso(self._at)
        self.records.append(record | ({"content": content} if content else {}))
        return self

    def end(self):
        self._hook("SessionEnd", reason="other")
        return self

    def write(self, folder):
        """Returns the transcript's path."""
        path = Path(folder, f"{self.id}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in self.records))
        return path

    def fire(self, box, **options):
        """Through the real hook. Returns the answers."""
        return [box.hook(payload, **options) for payload in self.payloads]

    def store(self, box):
        """Import it within this process, and bring all but the vectors up to date."""
        importing.import_paths(box.home, [self.write(box.root / "transcripts")])
        updating.update(box.home)
        return self

    def _hook(self, event, **fields):
        common = {"session_id": self.id, "cwd": self.folder, "hook_event_name": event}
        self.payloads.append(common | ({"prompt_id": self._turn} if self._turn else {}) | fields)

    def _record(self, role, content, **fields):
        self._at += clock.SECOND
        self.records.append(
            {
                "type": role,
                "uuid": str(uuid.uuid4()),
                "sessionId": self.id,
                "cwd": self.folder,
                "entrypoint": self.entrypoint,
                "timestamp": clock.to_iso(self._at),
                "message": {"role": role, "content": content},
                **({"gitBranch": self.branch} if self.branch else {}),
                **fields,
            }
        )
        return self
