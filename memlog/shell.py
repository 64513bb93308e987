"""A shell script as the simple commands that it runs. Nothing is expanded."""

import re
from functools import lru_cache
from typing import NamedTuple

from memlog.text import vocabulary

_QUOTED = r"""'[^']*+'?|"(?:[^"\\]++|\\.)*+"?"""
_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*|\\\n)|(?P<redirect>[\d&]?>>?&?|<+)|(?P<operator>&&|\|\||[;|&\n()])"
    rf"""|(?P<word>(?:\$\([^()]*+\)|[^\s;&|<>()'"\\]++|{_QUOTED}|\\.)++)""",
    re.DOTALL,
)
_QUOTING = re.compile(r"""'([^']*+)'?|"((?:[^"\\]++|\\.)*+)"?|\\([ '";()])""", re.DOTALL)
_HEREDOC = re.compile(
    r"""(?<!<)<<-? ?['"]?([A-Za-z_]\w*+)['"]?([^\n]{0,300})\n(.*?)(?:^\t*\1\r?$|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELLS = frozenset({"sh", "bash", "zsh", "pwsh", "powershell"})
_PREFIXES = vocabulary(
    "sudo env time timeout gtimeout nohup nice exec npx bunx uvx xargs do then else if elif while"
    " until ! {"
)
_RUNNERS = frozenset(
    {(name, "run") for name in ("uv", "poetry", "pipenv", "pdm", "hatch", "pipx")}
    | {(name, "exec") for name in ("bundle", "pnpm", "npm", "yarn", "mise")}
    | {(name, "-m") for name in ("python", "python3", "py")}
)
_OPTIONS_WITH_VALUE = frozenset({"--with", "--extra", "--group", "--python", "--project", "-u"})
_SYNTAX = frozenset({"for", "done", "fi", "}", "case", "esac"})


class Command(NamedTuple):
    program: str  # without its folder, and without wrappers such as `sudo` or `uv run`
    arguments: tuple[str, ...]
    piped: bool = False  # it reads another command's output
    writes: str = ""  # the file that its output goes to
    folder: str = ""  # where an earlier `cd` went

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    @property
    def text(self) -> str:
        return " ".join((self.program, *self.arguments))

    def option(self, *names: str) -> str:
        """The value of the first of these options."""
        for word, following in zip(self.arguments, (*self.arguments[1:], ""), strict=False):
            name, equals, value = word.partition("=")
            if name in names:
                return value if equals else following
        return ""


def heredoc(script: str) -> str:
    found = _HEREDOC.search(script)
    return found[3] if found else ""


@lru_cache(maxsize=1024)
def commands_in(script: str, *, nested: bool = False) -> tuple[Command, ...]:
    if "<<" in script:
        script = _HEREDOC.sub(r"\2", script)
    commands: list[Command] = []
    words: list[str] = []
    redirect = writes = folder = ""
    piped = False
    for _, arrow, operator, word in [*_TOKEN.findall(script), ("", "", ";", "")]:
        if word and redirect:
            if redirect in (">", ">>") and not word.startswith("/dev/"):
                writes = _unquoted(word)
            redirect = ""
        elif word:
            words.append(_unquoted(word))
        elif arrow:
            redirect = arrow
        elif operator and words:
            program, *arguments = _unwrapped(words) or [""]
            if program == "cd" and arguments:
                is_absolute = arguments[0].startswith(("/", "~")) or ":" in arguments[0]
                folder = f"{folder}/{arguments[0]}" if folder and not is_absolute else arguments[0]
                folder = folder[-500:]
            if program in _SHELLS and not nested and _runs_a_string(arguments):
                commands += commands_in(arguments[-1], nested=True)
            elif program and program not in _SYNTAX:
                commands.append(Command(program, tuple(arguments), piped, writes, folder))
            words, writes, piped = [], "", operator == "|"
    return tuple(commands)


def _runs_a_string(arguments: list[str]) -> bool:
    return len(arguments) > 1 and arguments[-2].lower() in ("-c", "-lc", "-ec", "-command")


def _unquoted(word: str) -> str:
    if "'" in word or '"' in word or "\\" in word:
        return _QUOTING.sub(lambda part: part[part.lastindex or 0].replace('\\"', '"'), word)
    return word


def _unwrapped(words: list[str]) -> list[str]:
    at = 0
    while at < len(words):
        word = words[at]
        program = word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
        if word in _OPTIONS_WITH_VALUE or (program, *words[at + 1 : at + 2]) in _RUNNERS:
            at += 2
        elif program in _PREFIXES or _ASSIGNMENT.match(word) or word[:1] in "-0123456789":
            at += 1
        else:
            return [program, *words[at + 1 :]]
    return []
