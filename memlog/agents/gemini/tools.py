"""Gemini CLI's tool calls in memlog's terms."""

import re
from contextlib import suppress

from memlog.agents import diffs
from memlog.agents.calls import finished_call, renamed, run_in
from memlog.events import Action, Edit, Outcome, Todo, ToolCalled
from memlog.jsonl import Json, object_in, objects_in, parse_object, text_in

_TOOLS: dict[str, tuple[Action, dict[str, str]]] = {  # with our names for their arguments
    "run_shell_command": ("run", {"directory": "dir_path"}),
    "read_file": ("read", {"absolute_path": "file_path", "start_line": "offset"}),
    "read_many_files": ("search", {}),
    "write_file": ("edit", {}),
    "replace": ("edit", {}),
    "glob": ("search", {"dir_path": "path"}),
    "grep_search": ("search", {"dir_path": "path", "include_pattern": "glob"}),
    "search_file_content": ("search", {"dir_path": "path", "include": "glob"}),
    "list_directory": ("search", {"dir_path": "path"}),
    "google_web_search": ("web", {}),
    "web_fetch": ("web", {}),
    "write_todos": ("todos", {}),
    "ask_user": ("ask", {}),
    "invoke_agent": ("delegate", {}),
}
_OUTCOMES: dict[str, Outcome] = {"success": "ok", "error": "failed", "cancelled": "declined"}
_DENIED = re.compile(r"Tool execution (?:blocked: |(?:for \".*\" )?denied by policy)")
_IN_BACKGROUND = re.compile(r"Command (?:is running in|moved to) (?:the )?background")
_MCP_TOOL = re.compile(r"(\S+) \((.+) MCP Server\)")
_WRAPPING = re.compile(r"^</?untrusted_context[^>\n]*>\n?|<hook_context>[^<]*</hook_context>", re.M)
_COMMAND_OUTPUT = re.compile(r"^Output: (?:\(empty\)$)?", re.MULTILINE)
_COMMAND_NOTES = ("Error: (none)", "Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group")
_SEARCH_NOISE = re.compile(
    r"\A(?:Found \d|Directory (?:listing for|.* is empty)).*\n?|^---\n?", re.M
)
_FILE_HEADING = re.compile(r"^--- (\S*[/\\].*) ---$", re.MULTILINE)
_URL = re.compile(r"https?://\S+")


def tool_called(call: Json, subagent: str = "") -> ToolCalled | None:
    """None until the call has finished."""
    mcp = _MCP_TOOL.fullmatch(text_in(call, "displayName"))
    tool = f"mcp__{mcp[2]}__{mcp[1]}" if mcp else text_in(call, "name")
    action, names = _TOOLS.get(tool, ("other", {}))
    arguments = renamed(object_in(call, "args"), names)
    if not (outcome := _OUTCOMES.get(text_in(call, "status"))):
        return None

    output = _output(call)
    if outcome == "failed" and _DENIED.match(output):
        outcome = "declined"
    elif outcome == "ok" and action == "run" and _IN_BACKGROUND.match(output):
        outcome = "unknown"
    edits: tuple[Edit, ...] = ()
    todos: tuple[Todo, ...] = ()
    match action:
        case "run":
            output, failed = _command_output(output)
            outcome = "failed" if failed and outcome == "ok" else outcome
            if workdir := text_in(arguments, "dir_path"):
                arguments["command"] = run_in(workdir, text_in(arguments, "command"))
        case "read":
            output = output.split("--- FILE CONTENT (truncated) ---\n", 1)[-1]
        case "search" if tool == "read_many_files" and outcome == "ok":
            output = "\n".join(_FILE_HEADING.findall(output))  # any of them may be a .env
        case "search":
            output = _matches(output)
        case "web" if url := _URL.search(text_in(arguments, "prompt")):
            arguments["url"] = url[0]
        case "ask":
            arguments["answers"] = _answers(arguments, output)
        case "edit":
            edits = (_edit(call, arguments, output),)
        case "todos":
            todos = tuple(map(_todo, objects_in(arguments.get("todos"))))
    return finished_call(
        tool, action, arguments, output, outcome, edits=edits, todos=todos, subagent=subagent
    )


def _output(call: Json) -> str:
    texts = (
        text_in(part, "functionResponse", "response", "output")
        or text_in(part, "functionResponse", "response", "error")
        or text_in(part, "text")
        for part in objects_in(call.get("result"))
    )
    text = "\n".join(filter(None, texts)) or text_in(call, "resultDisplay")
    return _WRAPPING.sub("", text).rstrip()


def _command_output(report: str) -> tuple[str, bool]:
    """What the command printed, and whether it failed: to Gemini, having run is a success."""
    lines = _COMMAND_OUTPUT.split(report, maxsplit=1)[-1].split("\n")
    failed = False
    while lines and lines[-1].startswith(_COMMAND_NOTES):
        name, _, value = lines.pop().partition(": ")
        failed |= name in ("Exit Code", "Signal") and value not in ("0", "(none)")
    return "\n".join(map(str.rstrip, lines)).rstrip(), failed  # a terminal pads its lines


def _matches(report: str) -> str:
    """As grep prints them. Gemini lists a file's matching lines under its name."""
    lines, file = [], ""
    for line in _SEARCH_NOISE.sub("", report).splitlines():
        if line.startswith("File: "):
            file = line.removeprefix("File: ")
        else:
            lines.append(f"{file}:{line.removeprefix('L')}" if file else line)
    return "\n".join(lines)


def _edit(call: Json, arguments: Json, output: str) -> Edit:
    path = text_in(arguments, "file_path") or text_in(arguments, "path")
    original = text_in(call, "resultDisplay", "originalContent").splitlines()
    diff = diffs.from_unified(text_in(call, "resultDisplay", "fileDiff"), original)
    if not diff and "content" in arguments:
        diff = diffs.creation(text_in(arguments, "content"))
    elif not diff:
        diff = diffs.replacement(text_in(arguments, "old_string"), text_in(arguments, "new_string"))
    created = output.startswith(("Successfully created", "Created new file"))
    return Edit(path, diff, "created" if created else "modified")


def _todo(item: Json) -> Todo:
    status = text_in(item, "status")
    ours = {"cancelled": "deleted", "blocked": "pending"}.get(status, status)
    return Todo(text_in(item, "description"), ours)


def _answers(arguments: Json, output: str) -> dict[str, str]:
    with suppress(ValueError):
        chosen = parse_object(output.encode())
        return {
            text_in(question, "question"): answer
            for number, question in enumerate(objects_in(arguments.get("questions")))
            if (answer := text_in(chosen, "answers", str(number)))
        }
    return {}
