"""The error in a command's output, and the signature by which it is known again."""

import re

from memlog.patterns import regex
from memlog.text import one_line

# A compiler's or linter's finding: file:line:column, or TypeScript's file(line,column).
DIAGNOSTIC = regex(
    r"\n((?!\d+:)(?:[A-Z]:)?[\w./\\@-]{1,200}+(?::\d+(?::\d+)?(?:: | - )|\(\d+,\d+\): )"
    r"(?!note|warning|: # |in \S+$|\w+Warning|\w+$)[^\n]+)",
    re.MULTILINE,
)
_EXCEPTION = regex(
    r"\n(?:E +|[ \t]*+(?:Uncaught )?)"
    r"((?=[\w.]{1,80}+(?:: | \[))[\w.]*(?:[a-zA-Z]Error|Exception|DoesNotExist)\b[^\n]+)"
)
_IN_ORDER_OF_TRUST = (
    regex(r"\n(?:E +(?=assert )|(?=panic: )|thread '[^\n]* panicked at [^\n]*\n)([^\n]+)"),
    DIAGNOSTIC,
    regex(r"\n[ \t]*+((?i:error|fatal)(?:\[[\w-]+\]| TS\d+)?: [^\n]+|CONFLICT [^\n]+)"),
    regex(r"\n[ \t]*+(?:\d+:\d+ +error +|npm (?:ERR!|error) (?!code))([^\n]+)"),
)
_COMPLAINT = regex(
    r"\b(?:error|fail|failed|cannot|can't|could not|couldn't|unable to|not found|no such|denied"
    r"|refused|invalid|unknown|timed out|not permitted|not allowed"
    r"|no matches found|already exists|would reformat)\b"
)
_VAGUE = regex(
    r"(?:\[[^\]]*\]|make(?:\[\d+\])?: \*+ |FAIL\s\S+\s(?:\[\w+ failed\]|[\d.]+s)"
    r"|script \S+|.{0,30}run with --verbose.*|[\W\d]|(?:errors?|fatal|fail"
    r"|failed|failure|task|tests?|exit|exited|exitcode|status|code|with|command|process|completed"
    r"|job|found|build|elifecycle|assertionerror|assert|false|true|none|non|zero|unknown|an"
    r"|occurred|message|not|see|above|below|for|more|details)\b)*+",
    re.IGNORECASE,
)
_VARYING = (
    (
        regex(r"(?:/private)?(?:/tmp|/var/folders|[A-Z]:\\\S{0,80}\\Temp)[/\\][^\s'\":]*"),
        "TMP",
    ),
    (regex(r"\d{4}[-/]\d\d[-/]\d\d[T ][\d:.]+(?:Z|[+-][\d:]+)?"), "TIME"),
    (regex(r"\b0x[\da-fA-F]+|\b(?=[a-f]{0,12}\d)[\da-f]{7,}(?:-[\da-f]{4,})*\b"), "ID"),
    (
        regex(r"(?<=[A-Za-z)])(?::\d+)+|\(\d+,\d+\)|,? \(?(?:(?:at|on) )?(?:line|column) \d+\)?"),
        "",
    ),
    (regex(r"\b\d+(?:\.\d+)? ?(?:[mµn]?s|seconds?)\b"), "DURATION"),
    (regex(r"\b(pid|PID|goroutine) \d+"), r"\1"),
)


def error_in(output: str) -> str:
    """The line that best says what went wrong, or ""."""
    return stated_error(output) or _complaint(output)


def stated_error(output: str) -> str:
    """An error in a form that programs use for nothing else."""
    text = "\n" + output
    if ("Error" in text or "Exception" in text) and (raised := _EXCEPTION.findall(text)):
        # Python prints a chain of exceptions with the one that escaped last.
        return one_line(raised[-1 if "Traceback (most" in text else 0], 200)
    for pattern in _IN_ORDER_OF_TRUST:
        for found in pattern.finditer(text):
            if not _VAGUE.fullmatch(line := one_line(found[1], 200)):
                return line
    return ""


def signature(error: str) -> str:
    """The same for two occurrences of one error; "" if many errors would share it."""
    for pattern, replacement in _VARYING:
        error = pattern.sub(replacement, error)
    return "" if len(error.split()) < 2 or _VAGUE.fullmatch(error) else error.strip()


def last_line(output: str) -> str:
    return one_line(output.rstrip().rpartition("\n")[2].strip("= "), 120)


def _complaint(output: str) -> str:
    for line in reversed(output[-2000:].splitlines()):
        is_quoted_code = "│" in line or line.startswith(("$ ", "> "))  # or a script's own command
        if (
            _COMPLAINT.search(line.lower())
            and not is_quoted_code
            and not _VAGUE.fullmatch(line[:200])
        ):
            return one_line(line, 200)
    return ""
