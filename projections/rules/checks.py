"""Commands that verify something: tests, linters, type checkers, builds and formatters."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from memlog.projections.rules.failures import (
    DIAGNOSTIC,
    error_in,
    last_line,
    signature,
    stated_error,
)
from memlog.projections.rules.paths import file_name
from memlog.projections.rules.patterns import regex
from memlog.projections.rules.reading import LOOK, RESULT, TITLE_LENGTH, Details, Reading, note
from memlog.projections.rules.runners import TestRun, go_complaint, read_test_run
from memlog.projections.rules.wording import clipped, fitting, listed
from memlog.shell import Command
from memlog.text import counted, vocabulary

_TOOLS = {
    tool: kind
    for kind, tools in {
        "tests": "pytest py.test unittest jest vitest mocha rspec phpunit tox nox ctest gotestsum"
        " bats",
        "lint": "ruff flake8 pylint eslint golangci-lint shellcheck rubocop biome staticcheck"
        " stylelint actionlint pre-commit",
        "types": "mypy pyright basedpyright ty tsc vue-tsc",
        "build": "gcc g++ clang rustc javac cmake ninja webpack xcodebuild",
        "format": "black isort prettier gofmt gofumpt goimports rustfmt",
    }.items()
    for tool in vocabulary(tools)
}
_TASK_RUNNERS = vocabulary(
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
_SELECTS_TESTS = regex(r"-k|-t|-run|--grep|[^-].*(?:::.+|(?:test|spec)[^/]*\.\w+)")
_COMPILER = regex(r"error TS\d|\nFound [1-9]\d* errors?|\n✖ [1-9]|\n\S+:\d+:\d+: ")
_SPEAKS_FOR_ITSELF = regex(r"[\w.]+(?<!Assertion)Error\b|panic")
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
    program, operands = command.program, command.operands
    if (
        program in ("python", "python3", "bash", "sh")
        and operands
        and "-c" not in command.arguments
    ):
        program, operands = operands[0].rpartition("/")[2], operands[1:]
    if program in _TOOLS:
        return "format" if operands[:1] in (["format"], ["fmt"]) else _TOOLS[program]
    if program not in _TASK_RUNNERS:
        if program == "node" and "--test" in command.arguments:
            return "tests"
        return _kind_of_task(program) if _SCRIPT.fullmatch(program) else ""
    if program == "make" and not operands:
        return "build"
    where = command.option("-C", "--filter", "--prefix", "-w", "--workspace", "-f")
    tasks = [word for word in operands if word not in (where, "exec", "run" * (program != "go"))]
    if tasks[:1] == ["check"] and program == "cargo":
        return "build"
    return (_TOOLS.get(tasks[0]) or _kind_of_task(tasks[0])) if tasks else ""


def read_checks(
    commands: Sequence[Command], ran: str, output: str, *, exited_well: bool
) -> Reading:
    reading = _worded(_verdict(commands, output, exited_well=exited_well), ran, output)
    arguments = (word for each in commands if kind_of(each) == "tests" for word in each.arguments)
    if any(map(_SELECTS_TESTS.fullmatch, arguments)):
        return reading._replace(details=(reading.details or Details())._replace(is_partial=True))
    return reading


def _worded(verdict: Verdict, ran: str, output: str) -> Reading:
    kinds, passed, tests, problems = verdict
    if passed is None:
        return Reading(note("Ran tests: the result isn't shown", ran), LOOK)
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


def _passed(kinds: list[str], run: TestRun, ran: str) -> Reading:
    labels = " and ".join(_LABELS[kind] for kind in kinds)
    if kinds == ["format"]:
        return Reading(note("Ran the formatter", ran), LOOK, "format")
    if "tests" in kinds:
        result = run.counts or "no failures shown"
    else:
        result = "succeeded" if kinds == ["build"] else "clean"
    weight = RESULT if "tests" in kinds else LOOK
    return Reading(note(f"Ran {labels}: {result}", ran), weight, " && ".join(kinds))


def _failed_tests(run: TestRun, output: str, ran: str) -> Reading:
    title = f"Ran tests: {run.counts or 'failed'}"
    named = fitting(run.failing, 88 - len(title))
    error = clipped(go_complaint(output), 200) or (
        stated_error(output) if run.counts else error_in(output)
    )
    if run.failing:
        title += f" ({', '.join(run.failing[:named])}{', …' * (named < len(run.failing))})"
    elif error and not run.counts:
        title = f"Tests failed: {error}"
    others = run.failing[named if len(title) <= 100 else 0 :]
    facts = [f"Also failing: {listed(others, 300)}" if others else "", ran]
    known_by = signature(error)
    if run.failing and (known_by or "assert" in error) and not _SPEAKS_FOR_ITSELF.match(error):
        known_by = signature(f"{run.failing[0]}: {error}")  # "got 1, want 2" could be any test's
    summary = note(title, clipped(error, 140), facts, concepts=("gotcha",))
    details = Details(
        failing=tuple(run.failing[:20]), is_bare=not (run.failing or (error and not run.counts))
    )
    return Reading(summary, RESULT, "tests", passed=False, error=known_by, details=details)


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
    facts = [clipped(f"{file_name(at)}: {said}", 110) for said, at in others.items()][:2]
    summary = note(title, narrative, [*facts, ran], concepts=("gotcha",))
    return Reading(summary, RESULT, kind, passed=False, error=signature(error))
