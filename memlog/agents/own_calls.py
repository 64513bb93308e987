"""memlog doesn't record its own use: memory would fill with echoes, and forgotten text return."""

import re
import shlex
from collections.abc import Iterator

from memlog import shell
from memlog.text import vocabulary

_TOOL = re.compile(r"(?:mcp_+)?(?:plugin_\w+_)?memlog[_.]")
_SUBCOMMANDS = vocabulary(
    """search show timeline context file memory forget correct done events export scan
    sessions recap handover lessons instructions remember recall"""
)
_TRIMMINGS = vocabulary("cd echo true sleep head tail grep jq sort wc cut")
_SUBSTITUTION = re.compile(r"(?<=[$<>]\()")


def is_own_call(tool: str, command: str = "") -> bool:
    """Whether it does nothing but use memlog."""
    if _TOOL.match(tool):
        return True
    rest = without_own_arguments(command)
    return rest is not None and all(
        given or program in _TRIMMINGS for program, given in _programs(rest) if program
    )


def without_own_arguments(command: str) -> str | None:
    """A command that uses memlog among other things, less what it gave memlog. Else None."""
    uses = sorted(given for _, given in _programs(command) if given) if "memlog" in command else []
    kept, at = [], 0
    for start, end, left in uses:
        if start >= at:  # or it is part of another use's arguments
            kept.append(command[at:start] + left)
            at = start + len(command[start:end].rstrip())
    return "".join(kept) + command[at:] if uses else None


def _programs(command: str) -> Iterator[tuple[str, tuple[int, int, str] | None]]:
    """Each program, and for a use of memlog, the span with its arguments and what to leave."""
    for offset, clause in _clauses(command):
        program, *arguments = shell.unwrapped(clause.words)
        if program == "memlog" and arguments and arguments[0] in _SUBCOMMANDS:
            _, start = clause.spans[-len(arguments)]
            yield program, (offset + start, offset + clause.end, "")
        elif shell.runs_a_string(program, arguments) and (
            rest := without_own_arguments(arguments[-1])
        ):
            start, end = clause.spans[-1]
            yield program, (offset + start, offset + end, shlex.quote(rest))
            yield from ((inner, None) for inner, given in _programs(rest) if not given)
        else:
            yield program, None


def _clauses(command: str) -> Iterator[tuple[int, shell.Clause]]:
    """Also those of substitutions, which run even inside quotes. Each comes with its offset."""
    yield from ((0, clause) for clause in shell.clauses(command))
    start, *substitutions = _SUBSTITUTION.split(command)
    offset = len(start)
    for script in substitutions:
        for clause in shell.clauses(script):
            yield offset, clause
            if clause.after == ")":
                break
        offset += len(script)
