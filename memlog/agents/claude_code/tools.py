"""Claude Code's tool calls in memlog's terms. Hooks and transcripts give the same result here."""

import json
import re
from typing import Any

from memlog.agents import diffs
from memlog.agents.calls import finished_call
from memlog.agents.claude_code.prompts import without_additions
from memlog.events import Action, Edit, Outcome, Todo, ToolCalled
from memlog.jsonl import Json, objects_in, text_in, text_of

_ACTIONS: dict[str, Action] = {
    "Bash": "run",
    "PowerShell": "run",
    "Read": "read",
    "NotebookRead": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "Write": "edit",
    "NotebookEdit": "edit",
    "Grep": "search",
    "Glob": "search",
    "LS": "search",
    "WebFetch": "web",
    "WebSearch": "web",
    "TodoWrite": "todos",
    "TaskCreate": "task",
    "TaskUpdate": "task",
    "ExitPlanMode": "plan",
    "exit_plan_mode": "plan",
    "AskUserQuestion": "ask",
    "Agent": "delegate",
    "Task": "delegate",
}
_DECLINED = re.compile(
    r"The user doesn't want to|User rejected|\[Request interrupted|Claude requested permissions"
    r"|Permission (?:to|for) .{0,200} denied"
    r"|This (?:Bash )?command (?:requires approval|contains multiple)"
    r"|Sibling tool call errored|Cancelled: parallel tool call|\[Tool call skipped"
    r"|PreToolUse:\S+ hook (?:blocking )?error|Hook PreToolUse:\S+ denied"
    r"|\S+ operation blocked by hook"
)
_IN_BACKGROUND = re.compile(
    r"Command [^\n]{0,100}?background(?:ed by user)? (?:with |\()ID: (\w+)"
    r"|Async agent launched[^\n]*\nagentId: (\w+)"
)
_LINE_NUMBER = re.compile(r"^ *\d+[\t→]", re.MULTILINE)
_NO_OUTPUT = re.compile(r"\(\w+ completed with no output\)")


def tool_called(
    tool: str,
    arguments: Any,
    response: Any,
    *,
    error: str | None,
    declined: bool = False,
    subagent: str = "",
    cwd: str = "",
) -> ToolCalled | None:
    """`response` is the tool's structured result, or else the text that the model was shown."""
    arguments = dict(arguments) if isinstance(arguments, dict) else {"input": arguments}
    action = _ACTIONS.get(tool, "other")
    if "notebook_path" in arguments:
        arguments["file_path"] = arguments.pop("notebook_path")

    outcome: Outcome
    if error is None and background_task(tool, response):
        output, outcome = "", "unknown"
    elif error is None:
        # The client notices when a pipe or a later command hides the failure of a test run.
        is_hidden = isinstance(response, dict) and response.get("hiddenRunFailure")
        output, outcome = _output(action, response), "failed" if is_hidden else "ok"
    else:
        output = re.sub("</?tool_use_error>", "", without_additions(error)).strip()
        outcome = "declined" if declined or _DECLINED.match(output) else "failed"

    edits = (_edit(arguments, response),) if action == "edit" else ()
    todos = _todos(action, arguments, response)
    if action in ("plan", "ask") and isinstance(response, dict):
        arguments |= {name: response[name] for name in ("plan", "answers") if response.get(name)}
    return finished_call(
        tool,
        action,
        arguments,
        output,
        outcome,
        edits=edits,
        todos=todos,
        subagent=subagent,
        cwd=cwd,
    )


def background_task(tool: str, response: Any) -> str:
    """The id of the task as which a command or a subagent goes on, if it does."""
    if _ACTIONS.get(tool) not in ("run", "delegate"):
        return ""
    if isinstance(response, dict):
        is_async = response.get("status") == "async_launched"
        return text_in(response, "agentId" if is_async else "backgroundTaskId")
    announced = _IN_BACKGROUND.match(text_of(response))
    return announced[1] or announced[2] if announced else ""


def _output(action: Action, response: Any) -> str:
    if action in ("edit", "todos", "task", "plan") or response is None:
        return ""  # only an acknowledgement
    if isinstance(response, str) or objects_in(response):
        text = without_additions(text_of(response)).rstrip()
        if action == "read":
            return _LINE_NUMBER.sub("", text).rstrip()
        return "" if _NO_OUTPUT.fullmatch(text) else text
    if not isinstance(response, dict):
        return json.dumps(response, ensure_ascii=False)
    if "stdout" in response:
        streams = (text_in(response, name).rstrip() for name in ("stdout", "stderr"))
        return "" if response.get("isImage") else "\n".join(filter(None, streams))
    match action:
        case "read":
            return text_in(response, "file", "content").rstrip()  # an image has none
        case "search":
            names = "\n".join(map(str, _listed(response, "filenames")))
            return text_in(response, "content").rstrip() or names
        case "web":
            return text_in(response, "result") or "\n".join(
                map(_search_result, _listed(response, "results"))
            )
        case "delegate":
            return text_of(response.get("content"))
        case "ask":
            return ""
    return text_of(response.get("content")) or json.dumps(response, ensure_ascii=False)


def _listed(record: Json, name: str) -> list[Any]:
    return items if isinstance(items := record.get(name), list) else []


def _search_result(result: Any) -> str:
    if not isinstance(result, dict):
        return str(result)
    links = objects_in(result.get("content"))
    return "\n".join(f"{text_in(link, 'title')} {text_in(link, 'url')}" for link in links)


def _edit(arguments: Json, response: Any) -> Edit:
    path = text_in(arguments, "file_path")
    result = response if isinstance(response, dict) else {}
    if patch := objects_in(result.get("structuredPatch")):
        original = text_in(result, "originalFile") or text_in(result, "originalFileContents")
        original_lines = original.splitlines()
        return Edit(path, "\n".join(_hunk(part, original_lines) for part in patch))
    if "content" in arguments:
        created = result.get("type") == "create" or text_of(response).startswith("File created")
        diff = diffs.creation(text_in(arguments, "content"))
        return Edit(path, diff, "created" if created else "modified")
    hunks = (
        diffs.replacement(
            text_in(part, "old_string"), text_in(part, "new_string") or text_in(part, "new_source")
        )
        for part in objects_in(arguments.get("edits")) or [arguments]
    )
    return Edit(path, "\n".join(hunks))


def _hunk(part: Json, original: list[str]) -> str:
    lines, start = [str(line) for line in _listed(part, "lines")], part.get("oldStart")
    return diffs.hunk(lines, original, start) if isinstance(start, int) else diffs.hunk(lines)


def _todos(action: Action, arguments: Json, response: Any) -> tuple[Todo, ...]:
    if action == "todos":
        items = objects_in(arguments.get("todos"))
        return tuple(Todo(text_in(item, "content"), text_in(item, "status")) for item in items)
    if action != "task":
        return ()
    subject = text_in(arguments, "subject")
    if "taskId" in arguments:
        return (Todo(subject, text_in(arguments, "status"), str(arguments["taskId"])),)
    announced = re.match(r"Task #(\w+)", text_of(response))
    return (
        Todo(subject, "pending", announced[1] if announced else text_in(response, "task", "id")),
    )
