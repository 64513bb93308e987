"""OpenCode's tool calls in memlog's terms."""

import posixpath
import re

from memlog.agents import diffs
from memlog.agents.calls import finished_call, renamed, run_in
from memlog.agents.own_calls import is_own_call
from memlog.agents.patches import edits_in_patch
from memlog.events import Action, Edit, Outcome, Todo, ToolCalled
from memlog.jsonl import Json, object_in, objects_in, text_in

_ACTIONS: dict[str, Action] = {
    "bash": "run",
    "shell": "run",
    "read": "read",
    "write": "edit",
    "edit": "edit",
    "apply_patch": "edit",
    "patch": "edit",
    "grep": "search",
    "glob": "search",
    "list": "search",
    "webfetch": "web",
    "websearch": "web",
    "todowrite": "todos",
    "question": "ask",
    "task": "delegate",
    "subagent": "delegate",
}
_NAMES = {"filePath": "file_path", "include": "glob"}
_DECLINED = re.compile(
    r"(?:Error: )?(?:The user (?:rejected|has specified a rule|dismissed)|Tool execution aborted)"
)
_TASK_RESULT = re.compile(r"<(task_result|subagent)\b[^>]*>\n?(.*)</\1>", re.DOTALL)
_CONTENT = re.compile(r"<(content|entries|file)>\n(.*?)(?:\n\n\([^\n]*\))?\n</\1>", re.DOTALL)
_LINE_NUMBER = re.compile(r"^\d+[:|] ?", re.MULTILINE)


def tool_called(part: Json, folder: str, subagent: str = "") -> ToolCalled | None:
    """None until the call has finished."""
    state, tool = object_in(part, "state"), text_in(part, "tool")
    if state.get("status") not in ("completed", "error"):
        return None
    action, arguments = _ACTIONS.get(tool, "other"), renamed(state.get("input"), _NAMES)
    if action in ("read", "edit") and "path" in arguments:
        arguments["file_path"] = posixpath.join(folder, str(arguments.pop("path")))
    about = object_in(state, "metadata")
    if any(is_own_call(text_in(inner, "tool")) for inner in objects_in(about.get("toolCalls"))):
        return None  # a script, whose output may quote memlog
    output = text_in(state, "output").removesuffix(text_in(about, "memlog"))
    outcome: Outcome = "ok"
    if state["status"] == "error":
        error = text_in(state, "error")
        is_declined = state.get("declined") or _DECLINED.match(error)
        outcome, output = ("declined", "") if is_declined else ("failed", error)
    edits: tuple[Edit, ...] = ()
    todos: tuple[Todo, ...] = ()
    match action:
        case "run":
            if outcome == "ok" and about.get("exit", 0) != 0:  # null, if it was cut short
                outcome = "declined" if "User aborted the command" in output[-200:] else "failed"
            elif about.get("status") == "running":
                outcome = "unknown"
            if (workdir := text_in(arguments, "workdir")) not in ("", folder):
                arguments["command"] = run_in(workdir, text_in(arguments, "command"))
        case "read" if content := _CONTENT.search(output):
            output = _LINE_NUMBER.sub("", content[2])
        case "read" if output.startswith("Read file "):
            output = _LINE_NUMBER.sub("", output.partition("\n")[2])
        case "search" if tool == "grep":
            output = _matches(output)
        case "delegate" if result := _TASK_RESULT.search(output):
            output = result[2]
        case "ask":
            arguments["answers"] = _answers(arguments, about.get("answers"))
        case "edit":
            edits = _edits(tool, arguments, about, folder, output)
        case "todos":
            todos = tuple(map(_todo, objects_in(arguments.get("todos"))))
    return finished_call(
        tool, action, arguments, output, outcome, edits=edits, todos=todos, subagent=subagent
    )


def _matches(report: str) -> str:
    """As grep prints them, so that the lines of a file with secrets are known for what they are."""
    lines, file = [], ""
    for line in report.splitlines():
        if line.startswith("  Line "):
            lines.append(f"{file}:{line.removeprefix('  Line ')}")
        elif line.endswith(":"):
            file = line[:-1]
    return "\n".join(lines) or report


def _edits(tool: str, arguments: Json, about: Json, folder: str, output: str) -> tuple[Edit, ...]:
    path = text_in(arguments, "file_path")
    if tool.endswith("patch"):
        return edits_in_patch(text_in(arguments, "patchText"), folder)
    if tool == "write":
        diff = diffs.creation(text_in(arguments, "content"))
        is_new = output.startswith("Created") or about.get("exists") is False
        return (Edit(path, diff, "created" if is_new else "modified"),)
    old, new = text_in(arguments, "oldString"), text_in(arguments, "newString")
    patches = "".join(text_in(file, "patch") for file in objects_in(about.get("files")))
    diff = diffs.from_unified(text_in(about, "diff") or patches)
    return (Edit(path, diff or diffs.replacement(old, new)),)


def _todo(item: Json) -> Todo:
    status = text_in(item, "status")
    return Todo(text_in(item, "content"), "deleted" if status == "cancelled" else status)


def _answers(arguments: Json, answers: object) -> dict[str, str]:
    pairs = zip(
        objects_in(arguments.get("questions")),
        answers if isinstance(answers, list) else (),
        strict=False,
    )
    return {
        text_in(question, "question"): ", ".join(map(str, chosen))
        for question, chosen in pairs
        if chosen and isinstance(chosen, list)
    }
