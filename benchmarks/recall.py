"""How often search finds the right session or turn: python benchmarks/recall.py FOLDER

FOLDER holds `transcripts/` and `questions.jsonl`; see docs/search.md. The transcripts are imported
into a scratch home, and each question is asked within its project, with no language model.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from statistics import mean, quantiles
from typing import Any, get_args

from memlog.home import Home
from memlog.search.query import Mode, Query
from memlog.search.searching import search

Question = dict[str, Any]

_PASSED_ON = ("PATH", "HF_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_", "REQUESTS_CA")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mode", action="append", choices=get_args(Mode), help="default: all")
    parser.add_argument("--channel", default="stable", choices=("stable", "beta"))
    parser.add_argument("--every", type=int, default=1, help="ask only every Nth question")
    parser.add_argument("--keep", type=Path, help="a scratch folder to reuse, to embed only once")
    options = parser.parse_args()
    if not (listing := options.folder / "questions.jsonl").is_file():
        parser.error(f"{listing} is missing. Give the folder of an unpacked recall set.")
    lines = filter(str.strip, listing.read_text("utf-8-sig").split("\n"))
    questions = [json.loads(line) for line in lines][:: options.every]
    with tempfile.TemporaryDirectory() as scratch:
        home = isolate(Path(scratch), (options.keep or Path(scratch, "memlog")).resolve())
        os.environ["MEMLOG_CHANNEL"] = options.channel
        try:
            memlog("import", options.folder / "transcripts")
            memlog("catch-up")
            for mode in options.mode or ("keyword", "semantic", "hybrid"):
                report(home, mode, questions)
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
    groups: dict[str, list[dict[str, float]]] = {"all": measured, "tuning": [], "held out": []}
    for question, figures in zip(questions, measured, strict=True):
        groups["held out" if zlib.crc32(question["id"].encode()) % 2 else "tuning"].append(figures)
    for name, group in groups.items():
        means = (
            f"{figure} {mean(values):.3f}"
            for figure in ("any@1", "any@5", "frac@10", "turns frac@10")
            if (values := [each[figure] for each in group if figure in each])
        )
        print(f"{mode:9}{name:9}{len(group):5} questions  " + "  ".join(means))
    if len(measured) > 1:
        times = quantiles((each["ms"] for each in measured), n=20)
        degraded = sum(each["degraded"] for each in measured)
        print(f"{mode:9}median {times[9]:.1f} ms, p95 {times[18]:.1f} ms, {degraded} degraded")


def measure(home: Home, mode: Mode, question: Question) -> dict[str, float]:
    asked = {"text": question["question"], "project": question["project"], "mode": mode}
    started = time.perf_counter()
    answer = search(home, Query(**asked, by_session=True))
    figures = {"ms": (time.perf_counter() - started) * 1000, "degraded": answer.degraded}
    found, right = [hit.session_id for hit in answer.results], set(question["sessions"])
    if right:
        figures |= {f"any@{k}": not right.isdisjoint(found[:k]) for k in (1, 5)}
        figures["frac@10"] = len(right.intersection(found)) / len(right)
    if turns := set(question.get("turns") or ()):
        sources = {hit.source_id for hit in search(home, Query(**asked)).results}
        figures["turns frac@10"] = len(turns & sources) / len(turns)
    return figures


if __name__ == "__main__":
    main()
