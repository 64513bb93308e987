"""How much smaller a note is than its tool's text, and how many of the facts it keeps.

Usage: python benchmarks/compression.py FOLDER…   (folders of Claude Code transcripts)

The facts are taken from the text before it is trimmed, by code that shares nothing with the rules.
"""

import argparse
import ast
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from statistics import median
from typing import cast

from memlog.agents.claude_code import read_transcript
from memlog.agents.reader import Cursor
from memlog.capture.redaction.redactor import Redactor
from memlog.capture.redaction.screening import screen
from memlog.events import Place, ToolCalled
from memlog.exchange.importers.sources import find_files
from memlog.jsonl import Tally
from memlog.session.calls.tools import read_call

TEST_COMMAND = re.compile(r"\b(?:pytest|unittest|jest|vitest|(?:go|cargo|npm|run|make) test)\b")
Facts = dict[str, set[str]]


@dataclass
class Sample:
    size: int
    note: str
    facts: Facts


def calls_in(folders: list[Path]) -> Iterator[tuple[ToolCalled, Place | None]]:
    seen = set()
    for file in find_files(folders):
        for event in read_transcript(file, Cursor(), Tally()):
            if isinstance(event.body, ToolCalled) and event.key not in seen:
                seen.add(event.key)
                yield event.body, event.place


def kind_of(call: ToolCalled) -> str:
    if call.action == "edit" or call.output.startswith("diff --git"):
        return "diff"
    if call.action == "run":
        return "tests" if TEST_COMMAND.search(str(call.input.get("command"))) else "command"
    return call.action if call.action in ("read", "search", "web", "delegate") else "other"


def main_symbols(path: str, code: str) -> set[str]:
    """The public functions, classes and types at the top level of Python, Go or JavaScript."""
    if path.endswith(".py"):
        try:
            names = {getattr(node, "name", "_") for node in ast.parse(code).body}
        except SyntaxError:  # a part of a file
            names = set(re.findall(r"(?m)^(?:def|class) (\w+)", code))
        return {name for name in names if name[0] != "_"}
    if path.endswith(".go"):
        return set(re.findall(r"(?m)^(?:type|func(?: \(.*?\))?) ([A-Z]\w*)", code))
    if path.endswith((".js", ".jsx", ".ts", ".tsx")):
        return set(re.findall(r"(?m)^(?:\w+ ){0,3}(?:function|class) (\w+)", code))
    return set()


def facts_in(call: ToolCalled, kind: str) -> Facts:
    path = str(call.input.get("file_path", ""))
    file = {PurePosixPath(path).name} - {""}
    if kind == "read":
        return {"file": file, "symbols": main_symbols(path, call.output)}
    if kind == "tests":
        verdicts = [line for line in call.output.splitlines() if re.search(r"FAIL(ED|:)", line)]
        ending = call.output[-300:]
        return {
            "failing tests": set(
                re.findall(r"(?:: |::)((?:Test|test_)\w++)(?!:)", "\n".join(verdicts))
            ),
            "counts": set(re.findall(r"[1-9]\d* (?:passed|failed)", ending)),
        }
    if kind == "diff" and call.edits:
        lines = call.edits[0].diff.splitlines()
        added, removed = ("\n".join(x[1:] for x in lines if x[:1] == sign) for sign in "+-")
        return {"file": file, "symbols": main_symbols(path, added) ^ main_symbols(path, removed)}
    if kind == "diff":
        headers = [line for line in call.output.splitlines() if line.startswith("diff --git")]
        return {"file": {line.rpartition("/")[2] for line in headers}}
    return {}


def share_kept(samples: list[Sample]) -> str:
    kept: dict[str, list[bool]] = defaultdict(list)
    for sample in samples:
        for label, facts in sample.facts.items():
            for fact in facts:
                kept[label].append(bool(re.search(rf"(?<!\w){re.escape(fact)}(?!\w)", sample.note)))
    return ", ".join(
        f"{label} {sum(found) / len(found):.0%} of {len(found):,}"
        for label, found in sorted(kept.items())
    )


def row(name: str, samples: list[Sample]) -> str:
    ratios = [sample.size / len(sample.note) for sample in samples]
    overall = sum(sample.size for sample in samples) / sum(len(sample.note) for sample in samples)
    cells = (name, f"{len(samples):,}", f"{overall:.1f}×", f"{median(ratios):.1f}×")
    return f"| {' | '.join(cells)} | {share_kept(samples)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    redactor = Redactor()
    by_kind: dict[str, list[Sample]] = defaultdict(list)
    calls = list(calls_in(parser.parse_args().folders))
    stored = [(cast(ToolCalled, screen(call, redactor)), place) for call, place in calls]
    started = time.process_time()
    notes = [read_call(call, place).wording for call, place in stored]
    seconds = time.process_time() - started
    for (call, _), note in zip(calls, notes, strict=True):
        if call.size and (call.outcome == "ok" or (call.outcome, call.action) == ("failed", "run")):
            kind = kind_of(call)
            text = " ".join(filter(None, (note.title, note.narrative, *note.facts)))
            by_kind[kind].append(Sample(call.size, text, facts_in(call, kind)))
    if not by_kind:
        parser.error("no tool calls found; give a folder of Claude Code transcripts")

    print("| kind | calls | ratio | median | facts kept |\n|---|--:|--:|--:|---|")
    for kind, samples in sorted(by_kind.items()):
        print(row(kind, samples))
    print(f"\n{seconds / len(notes) * 1e6:.0f} µs of CPU time a call, over {len(notes):,} calls")


if __name__ == "__main__":
    main()
