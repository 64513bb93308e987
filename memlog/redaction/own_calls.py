"""memlog doesn't record its own use: memory would fill with echoes, and forgotten text return."""

import re

_TOOL = re.compile(r"(?:mcp_+)?(?:plugin_\w+_)?memlog[_.]")
_COMMAND = re.compile(
    r"(?:^|(?<=[;&|(\n]))[ \t]*(?:\w+=\S*[ \t]+)*(?:uv run |uvx |\S*python3? -m |[\w./~-]*/)?"
    r"memlog[ \t]+"
    r"(?:search|show|timeline|context|file|memory|forget|correct|done|events|export|scan)"
    r"\b(?P<arguments>(?:>&|[^;&|)\n])*)"
)
_TEXT = re.compile(r"""<<-? ?['"]?(\w+)['"]?\n.*?\n\1\b|'[^']*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_SEPARATOR = re.compile(r"""[;|$()"\n]|(?<!>)&""")
_TRIMMINGS = {"cd", "echo", "true", "sleep", "head", "tail", "grep", "jq", "sort", "wc", "cut"}


def is_own_call(tool: str, command: str = "") -> bool:
    """Whether it does nothing but use memlog."""
    if _TOOL.match(tool):
        return True
    rest, uses = _COMMAND.subn("", _masked(command)) if "memlog " in command else ("", 0)
    programs = {words[0] for part in _SEPARATOR.split(rest) if (words := part.split())}
    return bool(uses) and programs <= _TRIMMINGS


def without_own_arguments(command: str) -> str | None:
    """A command that uses memlog among other things, less what it gave memlog. Else None."""
    uses = list(_COMMAND.finditer(_masked(command))) if "memlog " in command else []
    for use in reversed(uses):
        start = use.start("arguments")
        command = command[:start] + command[start + len(use["arguments"].rstrip()) :]
    return command if uses else None


def _masked(command: str) -> str:
    """Of the same length, with no command to be seen in a quoted text such as a commit message."""
    return _TEXT.sub(lambda text: text[0] if "$(memlog" in text[0] else "x" * len(text[0]), command)
