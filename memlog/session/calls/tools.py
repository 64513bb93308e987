"""One tool call in words."""

import re
import shlex

from memlog.events import Place, Todo, ToolCalled
from memlog.markdown import gist
from memlog.patterns import regex
from memlog.session.calls import planning, pull_requests
from memlog.session.calls.commands import read_command
from memlog.session.calls.edits import read_edits
from memlog.session.calls.looks import read_files, read_search
from memlog.session.calls.paths import relative, shown, without_root
from memlog.session.calls.reading import HOUSEKEEPING, LOOK, RESULT, Reading, worded
from memlog.text import one_line

_SUBJECTS = ("title", "summary", "skill", "query", "name", "id", "operation", "description", "url")
_WRITES = regex(r"(?:create|update|delete|add|save|post|write|merge|remove)(?![a-z])")
_TITLE_IN_JSON = regex(r'"title": ?"([^"\n]{3,200})"')
_SEARCH_RESULT = regex(r"^(.{3,200}) https?://\S+$", re.MULTILINE)
_SCHEME = regex(r"\Ahttps?://(?:www\.)?")


def read_call(call: ToolCalled, place: Place | None) -> Reading:
    if call.outcome == "unknown":
        return Reading(worded(f"Began to {_attempt(call, place)}", "Its outcome isn't known yet."))
    if call.outcome == "declined" or (call.outcome == "failed" and call.action != "run"):
        return _unsuccessful(call, place)
    match call.action:
        case "run":
            description = one_line(_text(call, "description"), 400)
            return read_command(call, script_of(call), description, place)
        case "read":
            path = relative(_text(call, "file_path"), place)
            offset = call.input.get("offset")
            part = f"From line {offset}" if isinstance(offset, int) and offset > 1 else ""
            return read_files([path] if path else [], call.output, part)
        case "edit" if call.edits:
            return read_edits(call.edits, place)
        case "search":
            where = relative(_text(call, "path"), place)
            pattern = without_root(_text(call, "pattern"), place)
            return read_search(pattern, where, call.output, place)
        case "web":
            return _web(call)
        case "todos":
            return planning.read_todos(call.todos)
        case "task":
            return planning.read_task((*call.todos, Todo())[0], _text(call, "description"))
        case "plan":
            return planning.read_approved_plan(_text(call, "plan"))
        case "ask" if isinstance(answers := call.input.get("answers"), dict) and answers:
            return planning.read_answers(answers)
        case "ask":
            return Reading(worded("Asked the user a question"), HOUSEKEEPING)
        case "delegate":
            title = f"Delegated: {_text(call, 'description', 'prompt') or 'a task'}"
            return Reading(worded(title, gist(call.output) or gist(_text(call, "prompt"))))
    return _other(call)


def _text(call: ToolCalled, *names: str) -> str:
    """The first of these inputs that is text."""
    for name in names:
        if (value := call.input.get(name)) and isinstance(value, str):
            return value
    return ""


def script_of(call: ToolCalled) -> str:
    command = call.input.get("command")
    return shlex.join(map(str, command)) if isinstance(command, list) else _text(call, "command")


def _web(call: ToolCalled) -> Reading:
    if url := _text(call, "url"):
        title = f"Fetched {_SCHEME.sub('', url)}"
        return Reading(worded(title, gist(call.output), [url] if len(title) > 100 else []))
    results = [one_line(title, 70) for title in _SEARCH_RESULT.findall(call.output[:800])[:3]]
    return Reading(worded(f"Searched the web for {_text(call, 'query')}", "", results))


def _other(call: ToolCalled) -> Reading:
    """Tools of MCP servers reach the world outside; an agent's other tools manage the agent."""
    server, tool = _server_and_tool(call)
    if handled := pull_requests.handled_through(tool, call.input, call.output):
        return Reading(pull_requests.wording_of(handled[0], ""), RESULT, pull_requests=handled)
    subject = _text(call, *_SUBJECTS)
    title = _tool_name(call) + (f": {subject}" if subject else "")
    found = _TITLE_IN_JSON.search(call.output, 0, 1000)
    is_prose = server and call.output[:1] not in "[{"
    narrative = found[1] if found else gist(call.output) if is_prose else ""
    if server and _WRITES.match(tool):
        return Reading(worded(title, narrative, type="change", concepts=("what-changed",)), RESULT)
    return Reading(worded(title, narrative), LOOK if server else HOUSEKEEPING)


def _server_and_tool(call: ToolCalled) -> tuple[str, str]:
    server, _, tool = call.tool.removeprefix("mcp__").rpartition("__")
    return server, tool


def _tool_name(call: ToolCalled) -> str:
    server, tool = _server_and_tool(call)
    return f"Used {tool or 'a tool'}" + (f" ({server.rpartition('_')[2]})" if server else "")


def _attempt(call: ToolCalled, place: Place | None) -> str:
    path = call.edits[0].path if call.edits else _text(call, "file_path")
    file = shown(relative(path, place)) or "a file"
    pattern = _text(call, "pattern")
    return {
        "run": f"run {without_root(script_of(call), place)}",
        "read": f"read {file}",
        "edit": f"edit {file}",
        "search": f"search for {pattern}" if pattern else "list files",
        "web": f"look up {_text(call, 'url', 'query')}",
        "ask": "ask the user a question",
        "delegate": f"delegate: {_text(call, 'description')}",
    }.get(call.action, f"use{_tool_name(call).removeprefix('Used')}")


def _unsuccessful(call: ToolCalled, place: Place | None) -> Reading:
    attempt = _attempt(call, place)
    if call.outcome == "failed":
        reason = one_line(without_root(call.output, place).strip().partition("\n")[0], 120)
        return Reading(worded(f"Could not {attempt}", reason), HOUSEKEEPING, passed=False)
    title = f"Stopped from trying to {attempt}"
    if call.action == "plan":  # a client also says no when it carries the plan into a new session
        title = f"Proposed plan: {planning.read_plan(_text(call, 'plan')).title}".rstrip(": ")
    return Reading(worded(title), HOUSEKEEPING, passed=False)
