"""What a test runner's output says."""

import re
from collections import Counter
from typing import NamedTuple

from memlog.patterns import regex
from memlog.session.calls.reading import was_cut
from memlog.text import counted

_SUMMARY = regex(
    r"\n[= ]*+(?:Tests:? +|test result: \w+\. |Summary [^\n]{0,40} run: )?"
    r"(\d+ (?:passed|failed|passing|failing|skipped|errors? in)[^\n]*)"
)
# Bun, Node, Deno, RSpec, Minitest, ExUnit, Maven, .NET and PHPUnit, each in a line of its own.
_OTHER_SUMMARY = regex(
    r"^(?: *\d+ (?:pass|fail|skip)$|[#ℹ] (?:pass|fail|skipped) \d+$|(?:ok|FAILED) \| \d+ passed.*"
    r"|(?:\d+ doctests?, )?\d+ (?:examples?|runs?|tests?), .*failures?\b.*|OK \(\d+ tests?.*"
    r"|(?:\[\w+\] )?Tests run: [^\n-]*\d$|(?:Passed|Failed)! .*|Tests: \d+, Assertions.*)",
    re.MULTILINE,
)
_LABELLED = regex(r"(?P<count>\d+) (?P<label>[a-z]+)")
_LABEL_FIRST = regex(r"(?P<label>[a-z]+)(?: run)?:? +(?P<count>\d+)")
_COUNT = regex(r"(\d+) (pass|fail|error|skip|ignored)")
_WORDS = {"pass": "passed", "fail": "failed", "error": "failed"}
_UNITTEST = regex(r"\nRan (\d+) tests? in [^\n]*\s+(?:OK|FAILED)([^\n]*)")
_UNITTEST_COUNT = regex(r"(?<!expected )(fail|error|skip)[a-z]*=(\d+)")
_FAILING = regex(
    r"\n[ \t]*+(?:--- FAIL: (\S+)"  # go
    r"|(?:FAILED|ERROR) [^\s:]++::(?:\w+::)*([^\s\[]+)"  # pytest
    r"|ERROR (\S+\.py)\b"
    r"|_{3,} (?:\w+\.)?(test\w+)\S* _{3}"
    r"|(?:FAIL|ERROR): (\w+) \("  # unittest
    r"|● (?!Console)(?:[^\n›]++› )*+([^\n]+)"  # jest
    r"|FAIL +\S+ > (?:[^\n>]++> )*+([^\n]+)"  # vitest
    r"|(?:[✕×]|\(fail\)) (?:[^\n>]++> )*+([^\n]++)(?<!\.)"  # and bun
    r"|test (\S+) \.\.\. FAILED|---- (\S+) stdout)"  # cargo
)
_PYTEST_VERBOSE = regex(r"::(\w+)(?:\[[^\]\n]{0,200}\])? FAILED")
_DURATION = regex(r" [(\[]?[\d.]+ ?ms[)\]]?$")
_GO_BROKEN = regex(r"\nFAIL\t(\S+)")
_GO_MESSAGE = regex(r"\n +\w+_test\.go:\d+: +(\S[^\n]*)")


class TestRun(NamedTuple):
    counts: str  # such as "15 passed, 1 failed"; "" if the output doesn't say
    failing: list[str]
    failed: bool


def read_test_run(output: str) -> TestRun:
    text = "\n" + output
    failing = _failing(text)
    counts = _counts(text)
    if not counts and "\n--- PASS" in text and not was_cut(text):
        counts["passed"] = text.count("\n--- PASS")
    counts["failed"] = counts["failed"] or len(failing)
    parts = [f"{counts[word]} {word}" for word in ("passed", "failed", "skipped") if counts[word]]
    broken = _GO_BROKEN.findall(text)
    if not counts["passed"] and not failing:
        if packages := text.count("\nok  \t"):
            parts.append(f"{counted(packages, 'package')} passed")
        if broken:
            parts.append(f"{counted(len(broken), 'package')} failed")
    failed = bool(counts["failed"] or broken or "\nFAIL\n" in text + "\n")
    return TestRun(", ".join(parts), failing, failed)


def go_complaint(output: str) -> str:
    """What the first failing Go test said last. With -v that comes before its verdict."""
    verdict = output.find("--- FAIL: ")
    if verdict < 0:
        return ""
    if (start := output.rfind("=== RUN", 0, verdict)) >= 0:
        said = _GO_MESSAGE.findall(output, start, verdict)
    else:
        end = output.find("\n--- FAIL: ", verdict)
        said = _GO_MESSAGE.findall(output, verdict, end if end > 0 else len(output))
    return said[-1] if said else ""


def _counts(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for summary in _OTHER_SUMMARY.findall(text):
        counts += _counted(summary[:200].lower())
    for summary in () if counts else _SUMMARY.findall(text):
        for number, word in _COUNT.findall(summary[:200]):
            counts[_WORDS.get(word, "skipped")] += int(number[:9])
    for ran, verdict in _UNITTEST.findall(text):
        counts["passed"] += int(ran[:9])
        for word, number in _UNITTEST_COUNT.findall(verdict):
            counts[_WORDS.get(word, "skipped")] += int(number[:9])
            counts["passed"] = max(counts["passed"] - int(number[:9]), 0)
    return counts


def _counted(summary: str) -> Counter[str]:
    pattern = _LABEL_FIRST if ":" in summary or summary[0] in "#ℹ" else _LABELLED
    said = Counter[str]()
    for found in pattern.finditer(summary):
        said[found["label"][:3]] += int(found["count"][:9])
    failed, skipped = said["fai"] + said["err"], said["ski"] + said["pen"]
    ran = said["exa"] + said["run"] + said["tes"] + said["doc"]
    passed = said["pas"] or max(ran - failed - skipped, 0)
    return Counter(passed=passed, failed=failed, skipped=skipped)


def _failing(text: str) -> list[str]:
    if not any(mark in text for mark in ("FAIL", "ERROR", "___", "●", "✕", "×", "(fail)")):
        return []
    names = []
    for found in _FAILING.finditer(text):
        name = _DURATION.sub("", found[found.lastindex or 0][:200].strip())
        names.append(name.partition("/")[0] if found[1] else name)  # a Go subtest is its parent
    return list(dict.fromkeys(names + _PYTEST_VERBOSE.findall(text)))
