"""Codex's tool calls in memlog's terms."""

import posixpath
import re
import shlex
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

from memlog.agents.calls import finished_call, renamed, run_in
from memlog.agents.codex.results import ToolResult
from memlog.agents.patches import edits_in_changes, edits_in_patch
from memlog.events import Action, Edit, Todo, ToolCalled
from memlog.jsonl import Json, object_in, objects_in, parse_object, text_in, text_of

_SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec", "Bash")
# These only carry other calls, which are recorded one by one. Their output may quote memlog.
_CARRIERS = ("exec", "wait", "write_stdin")
_PATCH_COMMAND = re.compile(r"\s*(?:cd (\S+) && )?apply_?patch\b")
_PLAIN: dict[str, tuple[Action, dict[str, str]]] = {  # with our names for their arguments
    "read_file": ("read", {}),
    "view_image": ("read", {"path": "file_path"}),
    "grep_files": ("search", {"include": "glob"}),
    "list_dir": ("search", {"dir_path": "path"}),
    "web_search": ("web", {}),
    "spawn_agent": ("delegate", {"task_name": "description", "message": "prompt"}),
}


class Call(NamedTuple):
    tool: str
    arguments: Json

    @classmethod
    def requested(cls, item: Json) -> "Call":
        """From the model's request for it."""
        tool, namespace = text_in(item, "name"), text_in(item, "namespace")
        if namespace.startswith("mcp__"):
            tool = f"{namespace.rstrip('_')}__{tool.lstrip('_')}"
        if isinstance(action := item.get("action"), dict):
            return cls(text_in(item, "type").removesuffix("_call"), action)
        with suppress(ValueError):
            return cls(tool, parse_object(text_in(item, "arguments").encode()))
        return cls(tool, {"input": text_in(item, "input") or text_in(item, "arguments")})


def tool_called(call: Call, result: ToolResult, folder: str) -> ToolCalled | None:
    """`folder` is the session's."""
    tool, arguments = call
    output, outcome, _ = result
    if tool in _CARRIERS:
        return None
    if tool in _SHELLS:
        return _ran(call, result, folder)
    if tool == "apply_patch":
        patch = text_in(arguments, "input") or text_in(arguments, "command")
        return _edited(edits_in_patch(patch), result)
    if tool == "update_plan":
        steps = objects_in(arguments.get("plan"))
        todos = tuple(Todo(text_in(step, "step"), text_in(step, "status")) for step in steps)
        return finished_call(tool, "todos", {}, output, outcome, todos=todos)
    if tool == "request_user_input":
        return finished_call(tool, "ask", {"answers": _answers(arguments, output)}, output, outcome)
    action, names = _PLAIN.get(tool, ("other", {}))
    return finished_call(tool, action, renamed(arguments, names), output, outcome)


def completed(item: Json, folder: str) -> ToolCalled | None:
    """From Codex's own account of a call, which is the only one of those made by a script."""
    has_failed = item.get("success") is False or text_in(item, "result", "Err")
    status = text_in(item, "status") or ("failed" if has_failed else "")
    result = ToolResult(
        outcome="declined" if status == "declined" else "failed" if status == "failed" else "ok"
    )
    match text_in(item, "type"):
        case "CommandExecution":
            workdir = unquote(re.sub(r"\Afile://(?:/(?=\w:))?", "", text_in(item, "cwd")))
            call = Call("exec_command", {"command": item.get("command"), "workdir": workdir})
            return _ran(call, result._replace(output=text_in(item, "aggregated_output")), folder)
        case "FileChange" | "patch_apply_end":
            edits = edits_in_changes(item.get("changes"))
            return _edited(edits, result._replace(output=text_in(item, "stderr")))
        case "McpToolCall" | "mcp_tool_call_end":
            asked = object_in(item, "invocation") or item
            tool = f"mcp__{text_in(asked, 'server')}__{text_in(asked, 'tool')}"
            match item.get("result"):
                case {"content": content} | {"Ok": {"content": content}} | {"Err": content}:
                    result = result._replace(output=text_of(content))
                case _:
                    result = result._replace(output=text_in(item, "error", "message"))
            call = Call(tool, renamed(asked.get("arguments") or {}, {}))
            return tool_called(call, result, folder)
    return None


def _ran(call: Call, result: ToolResult, folder: str) -> ToolCalled | None:
    script = _script(call.arguments.get("cmd") or call.arguments.get("command"))
    workdir = text_in(call.arguments, "workdir")
    if workdir.replace("\\", "/").rstrip("/") in (".", folder.replace("\\", "/")):
        workdir = ""
    if patching := _PATCH_COMMAND.match(script):
        where = posixpath.join(workdir, (patching[1] or "").strip("'\""))
        if edits := edits_in_patch(script, where):
            return _edited(edits, result)
    arguments = {"command": run_in(workdir, script)}
    return finished_call(call.tool, "run", arguments, result.output, result.outcome)


def _script(command: Any) -> str:
    match command:
        case [_, *_, "-lc" | "-Command", str(script)]:
            return script
        case [str(program), *_, "-c", str(script)] if program.endswith("sh"):
            return script
        case ["apply_patch", str(patch)]:
            return f"apply_patch\n{patch}"
        case list():
            return shlex.join(map(str, command))
    return command if isinstance(command, str) else ""


def _answers(arguments: Json, output: str) -> dict[str, str]:
    with suppress(ValueError, LookupError, TypeError):
        chosen = parse_object(output.encode())["answers"]
        return {
            text_in(question, "question"): ", ".join(chosen[question["id"]]["answers"])
            for question in objects_in(arguments.get("questions"))
            if question["id"] in chosen
        }
    return {}


def _edited(edits: tuple[Edit, ...], result: ToolResult) -> ToolCalled | None:
    return finished_call("apply_patch", "edit", {}, result.output, result.outcome, edits=edits)
