"""The command that runs the hook, in the agents' shell: sh, or PowerShell on Windows."""

import re
import shlex
import sys
from pathlib import Path

import memlog
from memlog.home import Home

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
    return harmless([*hook_words(home, agent), event])


def harmless(words: list[str]) -> str:
    """A shell command that exits 0 in silence even if Python is gone."""
    if not WINDOWS:
        return f"{shlex.join(words)} 2>/dev/null || true"
    quoted = " ".join("'" + _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", word) + "'" for word in words)
    return f"try {{ & {quoted} 2>$null }} catch {{}}; exit 0"


def in_shell(command: str) -> list[str]:
    return ["powershell", "-NoProfile", "-Command", command] if WINDOWS else ["sh", "-c", command]
