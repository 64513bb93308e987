"""A shell script as the simple commands that it runs. Nothing is expanded."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from memlog.text import vocabulary

_QUOTED = r"""'[^']*+'?|"(?:[^"\\]++|\\.)*+"?"""
_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*|\\\n)|(?P<redirect>[\d&]?>>?&?|<+)|(?P<operator>&&|\|\||[;|&\n()])"
    rf"""|(?P<word>(?:\$\([^()]*+\)|[^\s\0;&|<>()'"\\]++|{_QUOTED}|\\.)++)""",
    re.DOTALL,
)
_QUOTING = re.compile(r"""'([^']*+)'?|"((?:[^"\\]++|\\.)*+)"?|\\([ '";()])""", re.DOTALL)
_HEREDOC = re.compile(
    r"""(?<!<)<<-? ?['"]?([A-Za-z_]\w*+)['"]?([^\n]{0,300})\n(.*?)(?:^\t*\1\r?$|\Z)""",
    re.DOTALL | re.MULTILINE,
)
_BLANK = "\0"  # in place of a heredoc, so that the rest of the script keeps its positions
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_OPTION_OR_AMOUNT = re.compile(r"-.*|[\d.]+[smhd]?|", re.DOTALL)  # a wrapper's: `timeout -k 5 2m`
_SHELLS = frozenset({"sh", "bash", "zsh", "pwsh", "powershell"})
_KEYWORDS = vocabulary("do then else if elif while until ! {")
_PREFIXES = _KEYWORDS | vocabulary(
    "sudo env time timeout gtimeout nohup nice exec npx bunx uvx xargs"
)
_RUNNERS = frozenset(
    {(name, "run") for name in ("uv", "poetry", "pipenv", "pdm", "hatch", "pipx")}
    | {(name, "exec") for name in ("bundle", "pnpm", "npm", "yarn", "mise")}
    | {("uv", "tool", "run")}
)
_PYTHON = re.compile(r"py|python[\d.]*")
_OPTIONS_WITH_VALUE = vocabulary(
    "--with --extra --group --python --project --directory --package --from --env-file -u -C"
)
_SYNTAX = frozenset({"for", "done", "fi", "}", "case", "esac"})


class Command(NamedTuple):
    program: str  # without its folder, and without wrappers such as `sudo` or `uv run`
    arguments: tuple[str, ...]
    piped: bool = False  # it reads another command's output
    writes: str = ""  # the file that its output goes to
    folder: str = ""  # where an earlier `cd` went
    # As written, with assignments and wrappers but no redirections. It is empty where that can't
    # be told: on either side of a substitution in the middle of a word, such as `A=$(pwd) make`.
    source: str = ""
    after: str = ""  # the operator that follows it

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


class Clause(NamedTuple):
    """The words between two operators, with their places in the script."""

    words: list[str]  # unquoted, and without redirections
    spans: list[tuple[int, int]]
    writes: str
    before: str  # the operators
    after: str
    end: int


def tokens(script: str) -> Iterator[re.Match[str]]:
    """Each one's `lastgroup` is its kind: comment, redirect, operator or word."""
    return _TOKEN.finditer(script)


def clauses(script: str) -> Iterator[Clause]:
    if "<<" in script:
        script = _HEREDOC.sub(_blanked, script)
    words: list[str] = []
    spans: list[tuple[int, int]] = []
    redirect = writes = before = ""
    for token in tokens(script):
        kind, text = token.lastgroup, token[0]
        if kind == "word" and redirect:
            if redirect in (">", ">>") and not text.startswith("/dev/"):
                writes = _unquoted(text)
            redirect = ""
        elif kind == "word":
            words.append(_unquoted(text))
            spans.append(token.span())
        elif kind == "redirect":
            redirect = text
        elif kind == "operator":
            if words:
                yield Clause(words, spans, writes, before, text, token.start())
                words, spans, writes = [], [], ""
            before = text
    if words:
        yield Clause(words, spans, writes, before, "", len(script))


def heredoc(script: str) -> str:
    found = _HEREDOC.search(script)
    return found[3] if found else ""


@lru_cache(maxsize=1024)
def commands_in(script: str, *, nested: bool = False) -> tuple[Command, ...]:
    commands: list[Command] = []
    folder, piped = "", False
    for clause in clauses(script):
        program, *arguments = unwrapped(clause.words)
        if program == "cd" and arguments:
            is_absolute = arguments[0].startswith(("/", "~")) or ":" in arguments[0]
            folder = f"{folder}/{arguments[0]}" if folder and not is_absolute else arguments[0]
            folder = folder[-500:]
        if not nested and runs_a_string(program, arguments):
            commands += commands_in(arguments[-1], nested=True)
        elif program and program not in _SYNTAX:
            source = _source(script, clause)
            commands.append(
                Command(
                    program, tuple(arguments), piped, clause.writes, folder, source, clause.after
                )
            )
        piped = clause.after == "|"
    return tuple(commands)


def _blanked(heredoc: re.Match[str]) -> str:
    """All but the rest of its first line."""
    marker, body = heredoc.start(2) - heredoc.start(), heredoc.end() - heredoc.end(2)
    return _BLANK * marker + heredoc[2] + _BLANK * body


def _source(script: str, clause: Clause) -> str:
    if clause.before == ")" or clause.after == "(":
        return ""
    written = (script[start:end] for start, end in clause.spans)
    return " ".join(dropwhile(_KEYWORDS.__contains__, written))


def runs_a_string(program: str, arguments: list[str]) -> bool:
    """Whether it is a shell whose last argument is a script."""
    option = arguments[-2].lower() if len(arguments) > 1 else ""
    return program in _SHELLS and option in ("-c", "-lc", "-ec", "-command")


def _unquoted(word: str) -> str:
    word = word.replace(_BLANK, "")
    if "'" in word or '"' in word or "\\" in word:
        return _QUOTING.sub(lambda part: part[part.lastindex or 0].replace('\\"', '"'), word)
    return word


def unwrapped(words: list[str]) -> list[str]:
    """The program, which is "" if there is none, and its arguments."""
    at = 0
    while at < len(words):
        word = words[at]
        program = word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
        if word in _OPTIONS_WITH_VALUE:
            at += 2
        elif length := _runner_length(program, words[at + 1 : at + 6]):
            at += length
        elif program in _PREFIXES or _ASSIGNMENT.match(word) or _OPTION_OR_AMOUNT.fullmatch(word):
            at += 1
        else:
            return [program, *words[at + 1 :]]
    return [""]


def _runner_length(program: str, following: list[str]) -> int:
    """The words of a wrapper such as `uv run` or `python -P -m`, or 0 if this is none."""
    if _PYTHON.fullmatch(program):
        options = list(takewhile(lambda word: word.startswith("-"), following))
        return options.index("-m") + 2 if "-m" in options else 0
    return next((count + 1 for count in (1, 2) if (program, *following[:count]) in _RUNNERS), 0)
