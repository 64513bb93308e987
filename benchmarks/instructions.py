"""How well standing instructions are learned: python benchmarks/instructions.py LABELS FOLDER...

Each FOLDER holds transcripts, and LABELS says which of their messages hold an instruction; see
docs/instructions.md. The transcripts are imported into a scratch home.
"""

import argparse
import json
import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from recall import isolate

from memlog.importers import importing
from memlog.instructions.standing import standing_instructions
from memlog.projections import updating
from memlog.projections.instructions import habits, projection
from memlog.projections.store import open_tables, writing
from memlog.projections.tables import messages, sessions
from memlog.projections.tables.projects import all_projects

_LISTED = 10
_THRESHOLDS = {"ENOUGH": (2, 3, 4), "LEEWAY": (1, 3, 5), "COVERAGE": (0.5, 0.75, 1)}
_RULE_WORD = re.compile(r"\b(?:always|never|from now on)\b", re.IGNORECASE)
_WORK_WORD = re.compile(r"\b(?:test|lint|build|commit|branch|changelog|doc|comment|use\b|run\b)")
_SMALL_WORDS = re.compile(r"\b(?:an?|the|this|that|it|to|of|in|on|for|is|we|you|i|can|some)\b")


class Listed(NamedTuple):
    text: str
    source_ids: list[str]


Lists = dict[str, list[Listed]]  # by the project's name
Lister = Callable[[sqlite3.Connection, str], list[Listed]]


class Labels:
    def __init__(self, path: Path) -> None:
        self._rules = defaultdict(set)  # of each message
        said_in = defaultdict(set)
        for line in filter(str.strip, path.read_text("utf-8-sig").split("\n")):
            label = json.loads(line)
            rule = label["project"], label["rule"]
            self._rules[label["uuid"]].add(rule)
            if label["label"] == "yes":
                said_in[rule].add(label["session"])
        self.recurring = {rule for rule, where in said_in.items() if len(where) > 1}

    def is_right(self, listed: Listed) -> bool:
        return (
            2 * sum(id_ in self._rules for id_ in listed.source_ids) >= len(listed.source_ids) > 0
        )

    def score(self, lists: Lists) -> tuple[int, int, int, int]:
        """Rules found and rules to find; instructions that are right and all that are listed."""
        every = [listed for each in lists.values() for listed in each]
        right = list(filter(self.is_right, every))
        cited = {
            rule for each in right for id_ in each.source_ids for rule in self._rules.get(id_, ())
        }
        wanted = {rule for rule in self.recurring if rule[0] in lists}
        return len(cited & wanted), len(wanted), len(right), len(every)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--leave-one-out", action="store_true", help="choose thresholds afresh")
    options = parser.parse_args()
    if absent := [path for path in (options.labels, *options.folders) if not path.exists()]:
        parser.error(f"{absent[0]} is missing.")
    labels = Labels(options.labels)
    with tempfile.TemporaryDirectory() as scratch:
        home = isolate(Path(scratch), Path(scratch, "memlog"))
        importing.import_paths(home, options.folders)
        updating.update(home, ["tables", "summaries"])
        with open_tables(home.tables) as db:
            for name, listed in (lists := lists_by(db, by_memlog)).items():
                for each in listed:
                    print(f"{name:20}{'right' if labels.is_right(each) else 'wrong':7}{each.text}")
            report("always, never", labels, lists_by(db, by_rule_words))
            report("word pairs", labels, lists_by(db, by_word_pairs))
            report("memlog", labels, lists)
            if options.leave_one_out:
                report("each left out", labels, left_out(db, labels))


def report(name: str, labels: Labels, lists: Lists) -> None:
    found, wanted, right, listed = labels.score(lists)
    print(
        f"{name:20}found {found / max(wanted, 1):.2f} ({found} of {wanted})"
        f"   right {right / max(listed, 1):.2f} ({right} of {listed})"
    )


def lists_by(db: sqlite3.Connection, lister: Lister) -> Lists:
    return {project.name: lister(db, project.id)[:_LISTED] for project in all_projects(db)}


def by_memlog(db: sqlite3.Connection, project_id: str) -> list[Listed]:
    return [Listed(each.text, each.source_ids) for each in standing_instructions(db, project_id)]


def by_rule_words(db: sqlite3.Connection, project_id: str) -> list[Listed]:
    return [
        Listed(clause, [prompt["source_id"]])
        for prompt, clause in short_clauses(db, project_id)
        if _RULE_WORD.search(clause)
    ]


def by_word_pairs(db: sqlite3.Connection, project_id: str) -> list[Listed]:
    """Neighbouring words that recur in three sessions, in a clause about how to work."""
    said = defaultdict(dict)
    for prompt, clause in short_clauses(db, project_id):
        if _WORK_WORD.search(clause):
            for pair in pairwise(re.findall(r"[a-z]+", _SMALL_WORDS.sub("", clause))):
                said[" ".join(pair)][prompt["source_id"]] = prompt["session_id"]
    often = {pair: len(set(where.values())) for pair, where in said.items()}
    ranked = sorted(said, key=lambda pair: (-often[pair], pair))
    return [Listed(pair, list(said[pair])) for pair in ranked if often[pair] >= 3]


def short_clauses(db: sqlite3.Connection, project_id: str) -> Iterable[tuple[sqlite3.Row, str]]:
    """Of the prompts that are short enough to have been typed."""
    return (
        (prompt, clause)
        for session in sessions.ids(db, project_id)
        for prompt in messages.prompts_in(db, session)
        if len(prompt["content"]) <= 1000
        for clause in re.split(r"[.,;!?]\s|\n| and ", prompt["content"].lower())
    )


def left_out(db: sqlite3.Connection, labels: Labels) -> Lists:
    """Each project's list, with the thresholds that do best on all the other projects."""
    tried = []
    for values in product(*_THRESHOLDS.values()):
        with patch.multiple(habits, **dict(zip(_THRESHOLDS, values, strict=True))), writing(db):
            projection.create(db)
            projection.update(db, sessions.ids(db))
        tried.append(lists_by(db, by_memlog))

    def merit(lists: Lists, without: str) -> float:
        found, wanted, right, listed = labels.score(lists | {without: []})
        return found / max(wanted, 1) + right / max(listed, 1)

    return {name: max(tried, key=lambda lists: merit(lists, name))[name] for name in tried[0]}


if __name__ == "__main__":
    main()
