"""What a shell command leaves behind: files written and packages installed."""

from collections.abc import Sequence
from itertools import pairwise

from memlog.events import Place
from memlog.session.calls import git
from memlog.session.calls.paths import is_scratch, relative
from memlog.session.calls.wording import listed
from memlog.shell import Command
from memlog.text import vocabulary

_WRITERS = vocabulary("git rm mv cp tee sed perl")
_INSTALLERS = vocabulary(
    "pip pip3 uv poetry npm pnpm yarn bun cargo go gem bundle brew apt apt-get composer"
)
_INSTALLS = frozenset({"install", "i", "add", "get", "sync", "ci", "require"})


def files_written_by(commands: Sequence[Command], place: Place | None) -> tuple[str, ...]:
    """Scratch files aside."""
    writers = [each for each in commands if each.writes or each.program in _WRITERS]
    return tuple(dict.fromkeys(path for each in writers for path in _modified(each, place) if path))


def _modified(command: Command, place: Place | None) -> list[str]:
    program, operands = command.program, command.operands
    if program == "git":
        program, operands = git.subcommand(command)
    names = [command.writes] if command.writes else []
    if program in ("rm", "mv", "tee"):
        names += operands
    elif program == "cp":
        names += operands[-1:]
    elif program in ("sed", "perl") and any(map(_is_in_place, command.arguments)):
        scripts = {word for flag, word in pairwise(command.arguments) if flag in ("-e", "-pe")}
        files = [word for word in operands if word and word not in scripts]
        names += files if scripts else files[1:]
    paths = [relative(name, place, command.folder) for name in names if not set(name) & set("*${")]
    return [path for path in paths if not is_scratch(path)]


def _is_in_place(argument: str) -> bool:
    return argument.startswith(("-i", "-pi", "-Ei", "--in-place"))


def installed_by(command: Command) -> str:
    words = [word for word in command.operands if word not in ("pip", "tool")]
    if command.program not in _INSTALLERS or not words or words[0] not in _INSTALLS:
        return ""
    packages = [word for word in words[1:] if word[:1] != "." and word != command.option("-r")]
    return listed(packages, 70) or f"the dependencies with {command.program}"
