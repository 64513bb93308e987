"""Copilot CLI's tool calls in memlog's terms."""

import re

from memlog.agents import diffs
from memlog.agents.calls import finished_call, renamed
from memlog.agents.patches import edits_in_patch
from memlog.events import Action, Edit, Outcome, ToolCalled
from memlog.jsonl import Json, text_in

_TOOLS: dict[str, tuple[Action, dict[str, str]]] = {  # with our names for their arguments
    "bash": ("run", {}),
    "powershell": ("run", {}),
    "view": ("read", {"path": "file_path"}),
    "create": ("edit", {}),
    "edit": ("edit", {}),
    "apply_patch": ("edit", {}),
    "grep": ("search", {"paths": "path"}),
    "rg": ("search", {"paths": "path"}),
    "glob": ("search", {"paths": "path"}),
    "web_fetch": ("web", {}),
    "web_search": ("web", {}),
    "ask_user": ("ask", {}),
    "exit_plan_mode": ("plan", {"summary": "plan"}),
    "task": ("delegate", {}),
}
_CHORES = re.compile(r"(?:read|write|stop|list)_(?:bash|powershell)|report_intent")
_HOOKS_SAID = re.compile(r'\n*Tool "[^"\n]+" \w+\. Additional guidance from \w+ hooks:\n')
_ENDED = re.compile(r"\n?<[^<>\n]*with exit code (-?\d+)>\s*\Z")
_RUNNING = re.compile(r"\n?<command [^<>\n]*?(?:shell|session)Id: ([\w-]+)[^\n]*>\s*\Z")
_ANSWER = re.compile(r"User (?:selected|responded):\s*")


def tool_called(
    call: Json, result: Json, folder: str = "", subagent: str = ""
) -> ToolCalled | None:
    """From the data of the records of its start and of its end."""
    tool = text_in(call, "toolName")
    if server := text_in(call, "mcpServerName"):
        tool = f"mcp__{server}__{text_in(call, 'mcpToolName')}"
    if _CHORES.fullmatch(tool):
        return None
    action, names = _TOOLS.get(tool, ("other", {}))
    arguments, output = renamed(call.get("arguments"), names), _output(result)
    outcome: Outcome = "ok" if result.get("success") else "failed"
    if text_in(result, "error", "code") in ("denied", "rejected"):
        outcome, output = "declined", ""  # which may hold the user's words
    edits: tuple[Edit, ...] = ()
    match action, arguments:
        case "run", _ if outcome == "ok":
            outcome, output = ending(result) or ("ok", output)
            if running_shell(result):
                outcome, output = "unknown", _RUNNING.sub("", output)
        case "read", {"view_range": [int(first), *_]}:
            arguments["offset"] = first
        case "ask", _ if outcome == "ok" and (chosen := _ANSWER.match(output)):
            question = text_in(arguments, "question") or text_in(arguments, "message")
            arguments["answers"] = {question: output[chosen.end() :]}
        case "edit", _:
            edits = _edits(tool, arguments, result, folder)
    return finished_call(tool, action, arguments, output, outcome, edits=edits, subagent=subagent)


def running_shell(result: Json) -> str:
    """The id by which a command that goes on in the background is asked after."""
    return running[1] if (running := _RUNNING.search(_output(result))) else ""


def ending(result: Json) -> tuple[Outcome, str] | None:
    """How a command ended and what it printed, if the result says so."""
    if ended := _ENDED.search(output := _output(result)):
        return "ok" if ended[1] == "0" else "failed", output[: ended.start()]
    return None


def _output(result: Json) -> str:
    text = text_in(result, "result", "content") or text_in(result, "error", "message")
    return _HOOKS_SAID.split(text, maxsplit=1)[0]


def _edits(tool: str, arguments: Json, result: Json, folder: str) -> tuple[Edit, ...]:
    path = text_in(arguments, "path")
    if patch := text_in(arguments, "input") or text_in(arguments, "patch"):
        return edits_in_patch(patch, folder)
    if tool == "create":
        return (Edit(path, diffs.creation(text_in(arguments, "file_text")), "created"),)
    diff = diffs.from_unified(text_in(result, "result", "detailedContent"))
    old, new = text_in(arguments, "old_str"), text_in(arguments, "new_str")
    return (Edit(path, diff or diffs.replacement(old, new)),)
