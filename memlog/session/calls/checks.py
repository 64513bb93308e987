"""Commands that verify something: tests, linters, type checkers, builds and formatters."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from memlog.patterns import regex
from memlog.session.calls.failures import (
    DIAGNOSTIC,
    error_in,
    last_line,
    signature,
    stated_error,
)
from memlog.session.calls.paths import file_name
from memlog.session.calls.reading import LOOK, RESULT, TITLE_LENGTH, Reading, worded
from memlog.session.calls.runners import TestRun, go_complaint, read_test_run
from memlog.session.calls.wording import fitting, listed
from memlog.shell import Command
from memlog.text import counted, first_few, one_line, vocabulary

_TOOLS = {
    tool: kind
    for kind, tools in {
        "tests": "pytest py.test unittest jest vitest mocha rspec phpunit tox nox ctest gotestsum"
        " bats",
        "lint": "ruff flake8 pylint eslint golangci-lint shellcheck rubocop biome staticcheck"
        " stylelint actionlint pre-commit prek",
        "types": "mypy pyright basedpyright ty tsc vue-tsc",
        "build": "gcc g++ clang rustc javac cmake ninja webpack xcodebuild",
        "format": "black isort prettier gofmt gofumpt goimports rustfmt",
    }.items()
    for tool in vocabulary(tools)
}
TASK_RUNNERS = vocabulary(
    "make mise just task npm pnpm yarn bun deno go cargo dotnet mvn mvnw gradle gradlew rake mix"
    " swift next vite playwright docker zig flutter rails manage.py"
)
_TASKS = (
    ("tests", regex(r"(?:^|[:_-])(?:tests?|nextest|e2e|spec|pytest|vitest|jest)(?:$|[:_.-])")),
    ("types", regex(r"^(?:type-?check|check[:-]types|types|tsc|mypy)\b")),
    ("lint", regex(r"^(?:lint|vet|clippy|eslint|check)\b")),
    ("build", regex(r"^(?:build|compile)\b")),
    ("format", regex(r"^(?:fmt|format)\b")),
)
_INTERPRETERS = ("python", "python3", "bash", "sh")
_SCRIPT = regex(r"(?:run[-_])?(?:tests?|lint|check|build)\.sh")
_LABELS = {
    "tests": "tests",
    "lint": "lint",
    "types": "the type check",
    "build": "the build",
    "format": "the formatter",
}
_PROBLEMS = regex(r"\n(?:Found |✖ )?([1-9]\d{0,8}) (?:errors?|issues?|problems?|diagnostics?)\b")
_TASK_FAILED = regex(r"\[([\w:-]{1,40})\] ERROR task failed|\*\*\* \[(?:\S{1,80} )?(\S{1,40})\]")
_GAVE_UP = regex(
    r"ERROR task|\*\*\* \[|exited with code [1-9]|\nExit status [1-9]|ELIFECYCLE|ERR_PNPM_|npm ERR!"
    r"|BUILD FAIL|could not compile"
)
_NEVER_RAN = regex(
    r"command not found|: \d+: \S+: not found|is not recognized as|No module named \w|make: \*\*\* "
    r"|[Mm]issing script|(?:[Ss]cript|[Cc]ommand|[Tt]ask) (?:\S+ )?not found|no such command"
)
_COMPILER = regex(r"error TS\d|\nFound [1-9]\d* errors?|\n✖ [1-9]|\n\S+:\d+:\d+: ")
_SPEAKS_FOR_ITSELF = regex(r"[\w.]+(?<!Assertion)Error\b|panic")
_SIEVES = vocabulary("grep egrep rg awk sed wc")  # which lose the exit status, and maybe the errors
_NO_TESTS = TestRun("", [], failed=False)


class Verdict(NamedTuple):
    kinds: list[str]  # all that passed, or the one that failed
    passed: bool | None  # None where the output leaves it open
    tests: TestRun = _NO_TESTS
    problems: int = 0  # that a compiler or linter reported


@lru_cache(maxsize=1024)
def kind_of(command: Command) -> str:
    """One of tests, lint, types, build and format, or "" for a command that verifies nothing."""
    if "--version" in command.arguments or "--help" in command.arguments:
        return ""
    is_script = command.program in _INTERPRETERS and "-c" not in command.arguments
    if is_script and command.operands:
        script, *rest = command.operands
        command = Command(script.rpartition("/")[2], tuple(rest))
    program, operands = command.program, command.operands
    if program in _TOOLS:
        return "format" if operands[:1] in (["format"], ["fmt"]) else _TOOLS[program]
    if program not in TASK_RUNNERS:
        if program == "node" and "--test" in command.arguments:
            return "tests"
        return _kind_of_task(program) if _SCRIPT.fullmatch(program) else ""
    if program == "make" and not operands:
        return "build"
    tasks = tasks_of(command)
    if tasks[:1] == ["check"] and program == "cargo":
        return "build"
    return (_TOOLS.get(tasks[0]) or _kind_of_task(tasks[0])) if tasks else ""


def tasks_of(runner: Command) -> list[str]:
    """Its operands from the name of the first task on."""
    where = runner.option("-C", "--filter", "--prefix", "-w", "--workspace", "-f")
    leading = where, "exec", "run" if runner.program != "go" else ""
    return [word for word in runner.operands if word not in leading]


def read_checks(
    commands: Sequence[Command], ran: str, output: str, *, exited_well: bool
) -> Reading:
    """`commands` are all that ran, of which some are checks."""
    kinds, passed, tests, problems = _verdict(commands, output, exited_well=exited_well)
    is_sifted = any(each.piped and each.program in _SIEVES for each in commands)
    if passed is None or (passed and is_sifted and not tests.counts):
        return Reading(worded(f"Ran {_labels(kinds)}: the result isn't shown", ran), LOOK)
    if passed:
        return _passed(kinds, tests, ran)
    if tests.failing or (tests.failed and not problems):
        return _failed_tests(tests, output, ran)
    if tests.failed:
        return _failed("tests", "did not compile", output, ran)
    finds = problems and kinds[0] in ("lint", "types")
    wording = f"found {counted(problems, 'problem')}" if finds else "failed"
    return _failed(kinds[0], wording, output, ran)


def _verdict(commands: Sequence[Command], output: str, *, exited_well: bool) -> Verdict:
    """The output decides, since a failure that is piped through `tail` still exits with 0."""
    present = [kind_of(command) for command in commands]
    kinds = [kind for kind in _LABELS if kind in present]
    if len(kinds) > 1 and "format" in kinds:
        kinds.remove("format")
    run = read_test_run(output) if "tests" in kinds else _NO_TESTS
    if run.failed:
        return Verdict(["tests"], passed=False, tests=run, problems=len(DIAGNOSTIC.findall(output)))
    suspect = kinds != ["tests"] or not run.counts
    problems = _problems(output) if suspect else 0
    never_ran = not run.counts and _NEVER_RAN.search(output)
    if exited_well and not (never_ran or _GAVE_UP.search(output)):
        if not (problems or (not run.counts and stated_error(output))):
            return Verdict(kinds, passed=True, tests=run)
        if "tests" in kinds and not run.counts and not _COMPILER.search(output):
            return Verdict(kinds, passed=None)  # tests that pass also log errors
    return Verdict([_culprit(kinds, output, run)], passed=False, problems=problems)


def _kind_of_task(task: str) -> str:
    return next((kind for kind, pattern in _TASKS if pattern.search(task)), "")


def _problems(output: str) -> int:
    text = "\n" + output
    if " fixed, 0 remaining" in text:
        return 0
    stated = _PROBLEMS.search(text)
    if stated and "(0 errors" not in text:
        return int(stated[1])
    return len(DIAGNOSTIC.findall(text))


def _culprit(kinds: list[str], output: str, run: TestRun) -> str:
    named = _TASK_FAILED.search(output)
    if named and (kind := _kind_of_task(named[1] or named[2])) in kinds:
        return kind
    return kinds[0] if len(kinds) == 1 or (kinds[0] != "tests" and not run.counts) else kinds[1]


def _labels(kinds: list[str]) -> str:
    return " and ".join(_LABELS[kind] for kind in kinds)


def _passed(kinds: list[str], run: TestRun, ran: str) -> Reading:
    if kinds == ["format"]:
        return Reading(worded("Ran the formatter", ran), LOOK, "format")
    if "tests" in kinds:
        result = run.counts or "no failures shown"
    else:
        result = "succeeded" if kinds == ["build"] else "clean"
    weight = RESULT if "tests" in kinds else LOOK
    return Reading(worded(f"Ran {_labels(kinds)}: {result}", ran), weight, " && ".join(kinds))


def _failed_tests(run: TestRun, output: str, ran: str) -> Reading:
    title = f"Ran tests: {run.counts or 'failed'}"
    named = fitting(run.failing, 88 - len(title))
    error = one_line(go_complaint(output), 200) or (
        stated_error(output) if run.counts else error_in(output)
    )
    if run.failing:
        title += f" ({first_few(run.failing, named)})"
    elif error and not run.counts:
        title = f"Tests failed: {error}"
    others = run.failing[named if len(title) <= 100 else 0 :]
    facts = [f"Also failing: {listed(others, 300)}" if others else "", ran]
    known_by = signature(error)
    if run.failing and (known_by or "assert" in error) and not _SPEAKS_FOR_ITSELF.match(error):
        known_by = signature(f"{run.failing[0]}: {error}")  # "got 1, want 2" could be any test's
    wording = worded(title, one_line(error, 140), facts, concepts=("gotcha",))
    return Reading(wording, RESULT, "tests", passed=False, error=known_by)


def _located(finding: str) -> tuple[str, str]:
    where, _, message = finding.partition(" ")
    return where.rstrip(":"), message.removeprefix("- ").removeprefix("error: ").strip()


def _failed(kind: str, verdict: str, output: str, ran: str) -> Reading:
    error = error_in(output)
    findings = DIAGNOSTIC.findall("\n" + output)
    where, message = _located(error) if DIAGNOSTIC.match("\n" + error) else ("", error)
    title = f"{_LABELS[kind].capitalize()} {verdict}" + (f": {message}" if message else "")
    narrative = (
        f"At {where}" if where and len(title) <= TITLE_LENGTH else error or last_line(output)
    )
    others = {said: at for at, said in map(_located, findings[:20]) if said != message}
    facts = [one_line(f"{file_name(at)}: {said}", 110) for said, at in others.items()][:2]
    wording = worded(title, narrative, [*facts, ran], concepts=("gotcha",))
    return Reading(wording, RESULT, kind, passed=False, error=signature(error))
