"""Checks that are worth running again. Only what is known to be a check counts as one."""

import re

from memlog.events import Place, ToolCalled
from memlog.patterns import regex
from memlog.session.calls.checks import TASK_RUNNERS, kind_of, tasks_of
from memlog.session.calls.paths import relative
from memlog.session.calls.tools import script_of
from memlog.shell import Command, commands_in
from memlog.text import vocabulary

_KINDS = ("tests", "lint", "types", "build")
_SETS_UP = ("export", "unset", "source", ".")
# A task with any other word in its name, such as `test:reset-db`, may do anything.
_TASK_WORDS = vocabulary(
    "test tests nextest spec e2e unit integration ci all race cov coverage pytest vitest jest type"
    " types typecheck tsc mypy check lint vet clippy eslint build compile"
)
_RUNS_EVERY_OPERAND = vocabulary("make just task rake gradle gradlew mvn mvnw")
_HAS_OWN_OPTIONS = vocabulary("docker")  # which may push what it builds
_MOVE = regex(r"""\A\s*cd +("[^"]+"|'[^']+'|\S+) *&& *""")
_SHORTENING = regex(r"(?: +2>&1)?(?: *\| *(?:head|tail|grep)\b[^;&\n]*)?\s*\Z")
_ONE_OFF = regex(r"\[redacted:|[\n`<>]|/tmp/|\$(?!PWD|HOME|PATH)")
_LONGEST = 160


def repeatable_check(call: ToolCalled, place: Place | None) -> tuple[str, str]:
    """The script as it ran, and its folder from the project's root. Both are empty if it is none.

    All that is left off is a leading `cd`, which gives the folder, and what shortens the output.
    """
    script = _SHORTENING.sub("", script_of(call)[: 4 * _LONGEST], 1)
    move = _MOVE.match(script)
    script, target = (script[move.end() :], move[1].strip("\"'")) if move else (script, ".")
    commands = commands_in(script.strip())
    acting = [command for command in commands if command.program not in _SETS_UP]
    if not (acting and all(map(_is_check, acting)) and all(each.source for each in commands)):
        return "", ""
    folder = relative(".", place, call.cwd) if call.cwd else relative(target, place)
    is_elsewhere = folder.startswith(("/", "~", "$", "..")) or ":" in folder
    if is_elsewhere or len(script) > _LONGEST or _ONE_OFF.search(script):
        return "", ""
    return script.strip(), folder


def _is_check(command: Command) -> bool:
    if kind_of(command) not in _KINDS or command.program in _HAS_OWN_OPTIONS:
        return False
    if command.program not in TASK_RUNNERS:
        return True
    tasks = [task for task in tasks_of(command) if "=" not in task]
    run = tasks if command.program in _RUNS_EVERY_OPERAND else tasks[:1]
    return all(
        kind_of(Command(task, ())) or _TASK_WORDS.issuperset(re.split("[:_-]", task))
        for task in run
    )
