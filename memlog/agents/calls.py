"""What the readers of tool calls share."""

import shlex

from memlog.agents.own_calls import is_own_call
from memlog.events import Action, Edit, Outcome, Todo, ToolCalled
from memlog.jsonl import Json, text_in


def renamed(arguments: object, names: dict[str, str]) -> Json:
    given = arguments if isinstance(arguments, dict) else {"input": arguments or ""}
    return {names.get(name, name): value for name, value in given.items()}


def run_in(workdir: str, command: str) -> str:
    """One command, for a tool that is told apart from it where to run."""
    return command if workdir in ("", ".") else f"cd {shlex.quote(workdir)} && {command}"


def finished_call(
    tool: str,
    action: Action,
    arguments: Json,
    output: str,
    outcome: Outcome,
    *,
    edits: tuple[Edit, ...] = (),
    todos: tuple[Todo, ...] = (),
    subagent: str = "",
    cwd: str = "",
) -> ToolCalled | None:
    """None if it only uses memlog."""
    if is_own_call(tool, text_in(arguments, "command") if action == "run" else ""):
        return None
    if action in ("edit", "todos"):  # what `edits` and `todos` hold need not be stored twice
        arguments = {"file_path": edits[0].path} if edits else {}
        output = "" if outcome == "ok" else output  # only an acknowledgement
    output = output.rstrip()
    return ToolCalled(
        tool=tool,
        action=action,
        input=arguments,
        output=output,
        outcome=outcome,
        edits=edits,
        todos=todos,
        subagent=subagent,
        cwd=cwd if action == "run" else "",
        size=len(output) + sum(len(edit.diff) for edit in edits),
    )
