"""The command that runs the hook, in the agents' shell: sh, or PowerShell on Windows."""

import re
import shlex
import sys
from pathlib import Path

import memlog
from memlog.home import Home

HookCommand = str | list[str]  # a line for the shell, or a program and its arguments

WINDOWS = sys.platform == "win32"
MARK = "# memlog hook"  # by which an entry is known to be ours

_HOOK_FOLDER = Path(memlog.__file__).with_name("capture")
# Imported, not run, so that Python caches its bytecode.
_LOADER = f"import sys; sys.path.append(sys.argv[1]); import hook; hook.main() {MARK}"
_POWERSHELL_QUOTE = re.compile("['‘’‚‛]")


def hook_words(home: Home, agent: str) -> list[str]:
    """The program and its arguments, up to the name of the event."""
    python, folder = Path(sys.executable).as_posix(), _HOOK_FOLDER.as_posix()
    return [python, "-I", "-S", "-c", _LOADER, folder, home.path.as_posix(), agent]


def hook_command(home: Home, agent: str, event: str) -> str:
    """A line for the shell, which exits 0 in silence even if Python is gone."""
    words = [*hook_words(home, agent), event]
    if not WINDOWS:
        return f"{shlex.join(words)} 2>/dev/null || true"
    quoted = " ".join("'" + _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", word) + "'" for word in words)
    return f"try {{ & {quoted} 2>$null }} catch {{}}; exit 0"


def as_run(command: HookCommand) -> list[str]:
    if isinstance(command, list):
        return command
    return ["powershell", "-NoProfile", "-Command", command] if WINDOWS else ["sh", "-c", command]
