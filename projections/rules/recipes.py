"""The commands of a script that are worth running again: test, lint, build, run and migrate."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlog.events import Place
from memlog.projections.rules.checks import kind_of
from memlog.projections.rules.commands import acts
from memlog.projections.rules.paths import relative, without_root
from memlog.projections.rules.patterns import regex
from memlog.shell import Command, commands_in, unwrapped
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
_BUILD_TOOLS = vocabulary("cargo go dotnet swift gradle gradlew mvn mvnw mix flutter make just sbt")
_RUNS_TASKS = _BUILD_TOOLS | vocabulary("npm pnpm yarn bun deno mise turbo nx composer")
_GOALS = {"run": "run", "bootRun": "run"}  # of a build tool
_MAVEN_GOALS = {"package": "build", "install": "build"}
_ONE_OFF = vocabulary("install uninstall i add update create init new stamp revision")
_HARMFUL = regex(
    r"(?<![a-z])(?:(?:re|un)?(?:deploy|publish|destroy|drop|reset|flush|wipe|purge|kill)\w*"
    r"|release|ship|push|upload|submit|prod|production|staging|remote|live"
    r"|delete|remove|rmi?|fresh|refresh|nuke|prune|truncate|down|downgrade|rollback|revert|undo"
    r"|redo|zero|force|sudo|ssh|kubectl|helm|terraform)(?![a-z])"
)
_HARMLESS_OPTIONS = regex(r"--rm\b|(?:--|-c |--config\w*[ =])release\b", re.IGNORECASE)
_REACHES_OUT = vocabulary("git gh glab curl wget scp rsync aws gcloud az systemctl service brew")
_SETS_UP = ("export", "source", ".")
_SWITCHES_TOOLS = ("activate", "use")  # as in `conda activate` and `nvm use`
_CHOOSES_A_PACKAGE = ("--filter", "-F", "--workspace", "-w", "--prefix", "-C", "--dir")
_NOT_REPEATABLE = regex(r"\[redacted:|[\n`]|/tmp/|\s--(?:help|version)\b|\$(?!PWD|HOME|PATH)")
_LONGEST = 140


class Recipe(NamedTuple):
    kind: str
    task: str  # shared by its forms: `go test`, whatever it is asked to test
    text: str  # as it was typed, after whatever set up its environment
    folder: str  # from the project's root
    launch: str  # the text before its program: setup, variables and wrappers
    operands: tuple[str, ...]


def recipes_in(script: str, place: Place | None, cwd: str = "") -> Iterator[Recipe]:
    """`cwd` is where the shell was afterwards, if not where the session began."""
    commands = commands_in(script)
    setup: list[str] = []
    for at, command in enumerate(commands):
        if command.program in _SETS_UP or next(iter(command.arguments), "") in _SWITCHES_TOOLS:
            setup.append(command.source)
        elif command.source and (task := _task(command)) and _can_be_judged(commands[at:]):
            text = without_root(" && ".join([*setup, command.source]), place)
            stayed = command.folder == commands[-1].folder and not command.folder.startswith("/")
            folder = relative(".", place, (cwd if stayed else "") or command.folder)
            if all(setup) and _may_be_offered(text, folder):
                launch = text.partition(command.program)[0]
                yield Recipe(*task, text, folder, launch, tuple(command.operands))


def may_harm(script: str) -> bool:
    """Whether a word of it suggests that it deploys or destroys."""
    parted = re.sub("(?<=[a-z])(?=[A-Z])", " ", _HARMLESS_OPTIONS.sub("", script))
    return bool(_HARMFUL.search(parted.lower()))


def _can_be_judged(commands: Sequence[Command]) -> bool:
    """Whether the first gives the script its exit status, or else is judged by its output."""
    first, last = commands[0], commands[-1]
    if first.piped or "&" in (first.after, last.after):
        return False
    joined_by = {command.after for command in commands[:-1]}
    return (first.after != "|" and joined_by <= {"&&", "|"}) or bool(kind_of(first))


def _task(command: Command) -> tuple[str, str] | None:
    """Its kind, and its words up to the name of the task."""
    program, known = command.program, kind_of(command)
    runs_no_file = _is_interpreter(program) and command.arguments[:1] in (("-c",), ("-n",))
    if not acts(command) or program in _REACHES_OUT or runs_no_file:
        return None
    if known and program not in _BUILD_TOOLS and kind_of(Command(program, ())):
        return known, f"{program} {known}"  # a tool, whose operands only say what to check
    package = command.option(*_CHOOSES_A_PACKAGE)
    words = [program, *(word for word in command.operands if word != package)]
    if inner := _handed_on(words):
        task = _task(inner)
        return (task[0], f"{program} {task[1]}") if task else None
    goals = _MAVEN_GOALS if program.startswith("mvn") else _GOALS if program in _BUILD_TOOLS else {}
    if not _ONE_OFF.isdisjoint(set(words[1:2]) - set(goals)):
        return None
    # Any other program's task is its first operand: `docker rmi test` tests nothing.
    reach = 3 if program in _RUNS_TASKS else 2 if _is_interpreter(program) else 1
    for count, word in enumerate(words[: reach + 1], 1):
        is_script = count == 1 or (count == 2 and "." in word and _is_interpreter(program))
        name = word.rpartition("/")[2] if is_script else "" if "/" in word else word
        if kind := _kind_named(name) or goals.get(name):
            is_for_once = _names_a_target(name, words[count:])
            return None if is_for_once else (known or kind, " ".join(words[:count]))
    verbs = (word for word in words[1:2] if word.isalpha())
    return (known, " ".join((program, *verbs))) if known else None


def _handed_on(words: list[str]) -> Command | None:
    """What a package manager, or a service of Compose, is asked to run."""
    match words:
        case (
            ["docker" | "podman", "compose", "exec" | "run", _, program, *rest]
            | ["docker-compose", "exec" | "run", _, program, *rest]
            | [_, "exec", program, *rest]
        ):
            program, *rest = unwrapped([program, *rest])
            return Command(program, tuple(rest))
    return None


def _kind_named(name: str) -> str:
    parts = re.findall(r"[A-Z]?[a-z\d]+", name) if " " not in name else []
    return next(filter(None, (_TASK_WORDS.get(part.lower()) for part in parts)), "")


def _names_a_target(task: str, operands: list[str]) -> bool:
    """`generate model User` is done once, and `migrate shop 0001` may go back."""
    if task == "generate":
        return any(map(str.isalpha, operands))
    return task == "migrate" and any(word[:1].isdigit() for word in operands)


def _is_interpreter(program: str) -> bool:
    return program.rstrip("0123456789.") in ("sh", "bash", "python", "node", "ruby", "php", "pwsh")


def _may_be_offered(text: str, folder: str) -> bool:
    is_in_project = not folder.startswith(("/", "~", "$", "..")) and ":" not in folder
    is_fit = len(text) <= _LONGEST and not _NOT_REPEATABLE.search(text)
    return is_in_project and is_fit and not may_harm(f"{text} {folder}")
