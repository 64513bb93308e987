"""The commands of a script that are worth running again: test, lint, build, run and migrate."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlog.events import Place
from memlog.projections.rules.checks import kind_of
from memlog.projections.rules.commands import acts
from memlog.projections.rules.paths import relative, without_root
from memlog.shell import Command, commands_in
from memlog.text import vocabulary

# Whatever the ecosystem, a task or a script is named for what it does.
_TASK_WORDS = {
    word: kind
    for kind, words in {
        "tests": "test tests spec e2e verify",
        "lint": "lint check analyze",
        "types": "typecheck",
        "build": "build compile assemble generate codegen",
        "format": "fmt format",
        "migrate": "migrate migrations alembic",
        "run": "dev serve server runserver start",
    }.items()
    for word in vocabulary(words)
}
_RUNS_THE_PROJECT = vocabulary("cargo go dotnet swift gradle gradlew mix flutter make just sbt")
_HARMFUL = re.compile(
    r"(?<![a-z])(?:deploy\w*|publish\w*|(?<!--)release|ship|push|upload|prod|production|staging"
    r"|destroy|drop|delete|remove|rm|reset|fresh|refresh|flush|wipe|nuke|purge|prune|truncate"
    r"|down|downgrade|rollback|revert|undo|redo|zero|force|sudo|ssh|kubectl|helm|terraform)(?![a-z])",
    re.IGNORECASE,
)
_REACHES_OUT = vocabulary("git gh glab curl wget aws gcloud az systemctl service brew")
_SETS_UP = ("export", "source", ".")
_CHOOSES_A_PACKAGE = ("--filter", "-F", "--workspace", "-w", "--prefix", "-C", "--dir")
_NOT_REPEATABLE = re.compile(r"\[redacted:|[\n`]|/tmp/|\s--(?:help|version)\b|\$(?!PWD|HOME|PATH)")
_LONGEST = 140


class Recipe(NamedTuple):
    kind: str
    task: str  # shared by its forms: `go test`, whatever it is asked to test
    text: str  # as it was typed, after whatever set up its environment
    folder: str  # from the project's root
    operands: tuple[str, ...]


def recipes_in(script: str, place: Place | None, cwd: str = "") -> Iterator[Recipe]:
    """`cwd` is where the shell was afterwards, if not where the session began."""
    commands = commands_in(script)
    setup: list[str] = []
    for command, following in zip(commands, (*commands[1:], None), strict=False):
        if command.program in _SETS_UP:
            setup.append(command.source)
        elif command.source and not command.piped and (task := _task(command)):
            text = without_root(" && ".join([*setup, command.source]), place)
            stayed = command.folder == commands[-1].folder and not command.folder.startswith("/")
            folder = relative(".", place, (cwd if stayed else "") or command.folder)
            # A pipe hides the exit status, and only a known check's output can be judged.
            is_hidden = following and following.piped and not kind_of(command)
            if not is_hidden and all(setup) and _may_be_offered(text, folder):
                yield Recipe(*task, text, folder, tuple(command.operands))


def _task(command: Command) -> tuple[str, str] | None:
    """Its kind, and its words up to the name of the task."""
    if not acts(command) or command.program in _REACHES_OUT or "-c" in command.arguments[:1]:
        return None
    package = command.option(*_CHOOSES_A_PACKAGE)
    words = [command.program, *(word for word in command.operands if word != package)][:4]
    known = kind_of(command)
    if "exec" in words[1:2] and len(words) > 2:  # a tool that a package manager runs
        tool = kind_of(Command(words[2], tuple(words[3:])))
        return (tool, " ".join(words[:3])) if tool else None
    for count, word in enumerate(words, 1):
        is_script = count == 1 or (count == 2 and "." in word and _is_interpreter(words[0]))
        name = word.rpartition("/")[2] if is_script else "" if "/" in word else word
        parts = re.findall(r"[A-Z]?[a-z\d]+", name) if " " not in name else []
        if kind := next(filter(None, (_TASK_WORDS.get(part.lower()) for part in parts)), ""):
            return known or kind, " ".join(words[:count])
    if words[0] in _RUNS_THE_PROJECT and words[1:2] in (["run"], ["bootRun"]):
        return "run", " ".join(words[:2])
    verbs = (word for word in words[1:2] if word.isalpha())
    return (known, " ".join((words[0], *verbs))) if known else None


def _is_interpreter(program: str) -> bool:
    return program.rstrip("0123456789.") in ("sh", "bash", "python", "node", "ruby", "php", "pwsh")


def _may_be_offered(text: str, folder: str) -> bool:
    is_in_project = not folder.startswith(("/", "~", "$", "..")) and ":" not in folder
    is_fit = len(text) <= _LONGEST and not _NOT_REPEATABLE.search(text)
    return is_in_project and is_fit and not _HARMFUL.search(text)
