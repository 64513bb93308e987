"""Was a session told what it then had to find out? python -m benchmarks.foresight FOLDER

FOLDER holds a folder of Claude Code transcripts for each project; see docs/context.md. Each project
is replayed in order of time, and each session is asked about with only its past in the memory.
"""

import argparse
import math
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.probes import Probe, checks_in, probes_of, sessions_in
from benchmarks.recall import isolate
from memlog import workers
from memlog.admin import replaying
from memlog.context import needs, preview
from memlog.home import Home
from memlog.importers import importing
from memlog.search import semantic
from memlog.text import estimate_tokens


class Told(NamedTuple):
    probe: Probe
    text: str
    signs: dict[str, needs.Signs]  # of the files that were weighed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--meaning", action="store_true", help="embed too, which takes long")
    parser.add_argument("--refit", action="store_true", help="leave one project out at a time")
    parser.add_argument("--show", type=Path, help="write all that is told to this file")
    options = parser.parse_args()
    projects = [path for path in sorted(options.folder.resolve().iterdir()) if path.is_dir()]
    told = {project: list(replay(project, options.meaning)) for project in projects}
    everything = [each for of_project in told.values() for each in of_project]
    for name, baseline in {"the latest": _latest, "like prompts": _by_like_prompts}.items():
        report(name, [Told(each.probe, baseline(each.probe), {}) for each in everything])
    for project in projects:
        report(project.name, told[project])
    report("memlog", everything)
    if options.show:
        shown = (
            f"{'=' * 100}\n{each.probe.turn.prompt[:600]}\n\n{each.text}\n" for each in everything
        )
        options.show.write_text("".join(shown), "utf-8")
    if options.refit:
        print(fitted(everything))
        left_out = []
        for project in projects:
            others = [each for other in projects if other != project for each in told[other]]
            with patch.object(needs, "WEIGHTS", fitted(others)):
                left_out += replay(project, options.meaning)
        report("left out", left_out)


def replay(project: Path, meaning: bool) -> Iterator[Told]:
    nearest = semantic.nearest if meaning else lambda *_: None
    with tempfile.TemporaryDirectory() as scratch, patch.object(semantic, "nearest", nearest):
        home, weighed, signs = isolate(Path(scratch), Path(scratch, "memlog")), {}, needs.signs

        def noting(*arguments: object) -> dict[str, needs.Signs]:
            weighed.update(signs(*arguments))
            return weighed

        for probe in _growing(project, home, Path(scratch)):
            if meaning:
                replaying.catch_up(home)
            weighed, branch = {}, probe.turn.branch
            with patch.object(needs, "signs", noting):
                brought = preview.briefing(home, probe.turn.prompt, project.name, branch=branch)
            yield Told(
                probe, f"{brought}\n{preview.context(home, project.name, branch=branch)}", weighed
            )
        workers.stop_all(home)


def _growing(project: Path, home: Home, scratch: Path) -> Iterator[Probe]:
    """Each probe, once the home holds just what was stamped before it."""
    sessions, imported = sessions_in(project), Counter()
    for probe in probes_of(sessions):
        start, grown = probe.session.start, []
        for session in sessions:
            lines = [line for at, line in session.lines if at < start]
            if len(lines) > imported[session.path]:
                imported[session.path] = len(lines)
                grown.append(scratch / session.path.name)
                grown[-1].write_text("".join(f"{line}\n" for line in lines), "utf-8")
        importing.import_paths(home, grown)
        yield probe


def report(name: str, told: list[Told]) -> None:
    offers = [(each.probe, set(each.probe.offered(each.text))) for each in told]
    found = [len(files & p.needed) / min(len(p.needed), 10) for p, files in offers if p.needed]
    used = sum(len(files & p.touched) for p, files in offers)
    checks = [check in checks_in(each.text) for each in told for check in each.probe.checks]
    print(
        f"{name:18}{len(told):4} probes  files {mean(found):.3f}  any {mean(map(bool, found)):.3f}"
        f"  used {used / max(sum(len(files) for _, files in offers), 1):.3f}"
        f"  checks {mean(checks or [math.nan]):.3f}"
        f"  tokens {mean(estimate_tokens(each.text) for each in told):.0f}"
    )
    sys.stdout.flush()


def fitted(told: list[Told]) -> needs.Signs:
    """By Newton's method. A needed file counts for more where the turn needed few."""
    cases = [(t.probe, path, signs) for t in told for path, signs in t.signs.items()]
    cases = [case for case in cases if case[1] in case[0].files]
    x = np.array([signs for *_, signs in cases], float)
    y = np.array([path in probe.needed for probe, path, _ in cases])
    counts = np.where(y, [3 / math.sqrt(min(len(p.needed), 10) or 1) for p, *_ in cases], 1)
    weights, damping = np.zeros(x.shape[1]), 2
    for _ in range(10):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x.T * counts * p * (1 - p)) @ x + damping * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, x.T @ (counts * (p - y)) + damping * weights)
    return needs.Signs(*weights.round(2).tolist())


def _latest(probe: Probe) -> str:
    times = {path: at for turn in probe.known for path, at in turn.files.items()}
    return _with_checks(probe, sorted(times, key=times.get, reverse=True))


def _by_like_prompts(probe: Probe) -> str:
    """Each earlier turn votes for its files with the cube of its tf-idf cosine to the prompt."""
    turns = [turn for turn in probe.known if turn.files]
    texts = [probe.turn.prompt, *(" ".join((turn.prompt, *turn.files)) for turn in turns)]
    bags = [
        Counter(re.findall(r"[a-z]{2,}", re.sub("(?<=[a-z])(?=[A-Z])", " ", t).lower()))
        for t in texts
    ]
    spread = Counter(word for bag in bags[1:] for word in bag)
    asked, *vectors = (
        {w: (1 + math.log(n)) * math.log(len(bags) / (spread[w] + 0.5)) for w, n in bag.items()}
        for bag in bags
    )
    votes = Counter()
    for turn, vector in zip(turns, vectors, strict=True):
        cosine = sum(asked.get(w, 0) * n for w, n in vector.items()) / math.hypot(*vector.values())
        votes.update(dict.fromkeys(turn.files, cosine**3))
    return _with_checks(probe, [path for path, _ in votes.most_common()])


def _with_checks(probe: Probe, files: list[str]) -> str:
    commonest = Counter(check for turn in probe.known for check in turn.checks).most_common(8)
    named = [path for path in files if path in probe.files][:10]
    return " ".join((*named, *(f"`{check}`" for check, _ in commonest)))


if __name__ == "__main__":
    main()
