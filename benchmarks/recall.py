"""How often search finds the right session or turn: python benchmarks/recall.py FOLDER

FOLDER holds `transcripts/` and `questions.jsonl`; see docs/figures.md. The transcripts are imported
into a scratch home, and each question is asked within its project, with no language model.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
import zlib
from itertools import product
from pathlib import Path
from statistics import mean, quantiles
from typing import Any, get_args

from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections.keyword.projection import Keyword
from memlog.projections.store import open_tables
from memlog.projections.tables.projects import all_projects
from memlog.recall.records.projects import require_project
from memlog.recall.search import ranking, terms
from memlog.recall.search.filters import filters_of
from memlog.recall.search.matching import DEPTH, Matcher
from memlog.recall.search.query import Mode, Query
from memlog.recall.search.ranking import Evidence, Weights
from memlog.recall.search.searching import search

Question = dict[str, Any]

_PASSED_ON = ("PATH", "HF_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_", "REQUESTS_CA")
_FOLDS = 5
_TRIED = [
    Weights(*each) for each in product((0.3, 0.6), (0.5, 1, 1.5), (0, 0.1, 0.25), (0, 0.25, 0.4))
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mode", action="append", choices=get_args(Mode), help="default: all")
    parser.add_argument("--channel", default="stable", choices=("stable", "beta"))
    parser.add_argument("--every", type=int, default=1, help="ask only every Nth question")
    parser.add_argument("--keep", type=Path, help="a scratch folder to reuse, to embed only once")
    parser.add_argument(
        "--cross-validate", action="store_true", help="also choose weights, and test them on others"
    )
    parser.add_argument(
        "--strangers", type=Path, help="other projects' transcripts, to ask in vain there too"
    )
    options = parser.parse_args()
    if not (listing := options.folder / "questions.jsonl").is_file():
        parser.error(f"{listing} is missing. Give the folder of an unpacked recall set.")
    lines = filter(str.strip, listing.read_text("utf-8-sig").split("\n"))
    questions = [json.loads(line) for line in lines][:: options.every]
    with tempfile.TemporaryDirectory() as scratch:
        home = isolate(Path(scratch), (options.keep or Path(scratch, "memlog")).resolve())
        os.environ["MEMLOG_CHANNEL"] = options.channel
        try:
            memlog("import", options.folder / "transcripts", *filter(None, [options.strangers]))
            memlog("catch-up")
            for mode in options.mode or ("keyword", "semantic", "hybrid"):
                report(home, mode, questions)
            if options.cross_validate:
                cross_validate(home, questions)
            if options.strangers:
                ask_in_vain(home, questions)
        finally:
            memlog("worker", "stop")


def isolate(user: Path, home: Path) -> Home:
    """Keep nothing of the user's but the model cache and the way to the network."""
    kept = {
        name: value for name, value in os.environ.items() if name.upper().startswith(_PASSED_ON)
    }
    kept.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    os.environ.clear()
    os.environ.update(kept, HOME=str(user), CLAUDE_CONFIG_DIR=str(user / ".claude"))
    os.environ.update(MEMLOG_HOME=str(home), MEMLOG_WORKER_PORT="0")
    return Home(home)


def memlog(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "memlog", *arguments], check=True, stdout=sys.stderr)


def report(home: Home, mode: Mode, questions: list[Question]) -> None:
    measured = [measure(home, mode, question) for question in questions]
    print(f"{mode:16}{means(measured)}")
    if len(measured) > 1:
        times = quantiles((each["ms"] for each in measured), n=20)
        degraded = sum(each["degraded"] for each in measured)
        print(
            f"{mode:16}median {times[9]:.1f} ms, p95 {times[18]:.1f} ms of CPU, {degraded} degraded"
        )


def means(measured: list[dict[str, float]]) -> str:
    figures = (
        f"{figure} {mean(values):.3f}"
        for figure in ("any@1", "any@5", "frac@10", "turns frac@10")
        if (values := [each[figure] for each in measured if figure in each])
    )
    return f"{len(measured):5} questions  " + "  ".join(figures)


def measure(home: Home, mode: Mode, question: Question) -> dict[str, float]:
    asked = {"text": question["question"], "project": question["project"], "mode": mode}
    started = time.process_time()
    answer = search(home, Query(**asked, by_session=True))
    figures = {"ms": (time.process_time() - started) * 1000, "degraded": answer.degraded}
    figures |= judged(question, [hit.session_id for hit in answer.results])
    if turns := set(question.get("turns") or ()):
        sources = {hit.source_id for hit in search(home, Query(**asked)).results}
        figures["turns frac@10"] = len(turns & sources) / len(turns)
    return figures


def judged(question: Question, sessions: list[str]) -> dict[str, float]:
    if not (right := set(question["sessions"])):
        return {}
    first = next((n for n, session in enumerate(sessions, 1) if session in right), math.inf)
    found = len(right.intersection(sessions[:10])) / len(right)
    return {"any@1": first <= 1, "any@5": first <= 5, "frac@10": found, "MRR": 1 / first}


def cross_validate(home: Home, questions: list[Question]) -> None:
    """Each fold is ranked with the weights that do best on the others. Folds share no session."""
    folds: list[list[dict[Weights, dict[str, float]]]] = [[] for _ in range(_FOLDS)]
    for question in (each for each in questions if each["sessions"]):
        evidence = evidence_for(home, question)
        ranked = {w: [turn.session for turn, _ in ranking.rank(evidence, w)] for w in _TRIED}
        fold = folds[zlib.crc32(min(question["sessions"]).encode()) % _FOLDS]
        fold.append({w: judged(question, list(dict.fromkeys(ranked[w]))) for w in _TRIED})
    tested = []
    for fold in folds:
        others = [each for other in folds if other is not fold for each in other]
        chosen = max(_TRIED, key=lambda w, others=others: sum(each[w]["MRR"] for each in others))
        tested += [each[chosen] for each in fold]
    print(f"{'cross-validated':16}{means(tested)}")


def evidence_for(home: Home, question: Question) -> Evidence:
    query = Query(text=question["question"], project=question["project"])
    with open_tables(home.tables) as db, EventLog(home) as log, Keyword(home).opened() as shards:
        filters = filters_of(db, query, require_project(db, query.project))
        matcher = Matcher(home, db, log, shards, query, terms.parse(query.text), filters)
        return matcher.evidence(DEPTH)[0]


def ask_in_vain(home: Home, questions: list[Question]) -> None:
    """A vague question, such as "fix the tests", has a fair answer in any project."""
    specific = [each for each in questions if each.get("category") != "vague"]
    with open_tables(home.tables) as db:
        own = {require_project(db, each["project"]).id for each in questions}
        strangers = [project for project in all_projects(db) if project.id not in own]
    for name, id_ in [("its own", None), *((each.name, each.id) for each in strangers)]:
        queries = (Query(text=q["question"], project=id_ or q["project"]) for q in specific)
        pages = [search(home, query).results for query in queries]
        some = mean(map(bool, pages))
        firm = mean(any(not hit.loose for hit in page) for page in pages)
        print(
            f"asked of {name:20}{len(pages):5} questions  any hit {some:.3f}  a firm one {firm:.3f}"
        )


if __name__ == "__main__":
    main()
