"""What memlog costs in a large home: python -m benchmarks.speed FOLDER [--observations N]

FOLDER is the unpacked coding-recall set. Whole processes are timed in turn with
`python -I -S -c pass`, and given as ratios of the medians. Linux only.
"""

import argparse
import contextlib
import http.client
import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from benchmarks import history
from benchmarks.timing import EMPTY, milliseconds, p95, ratio, say, say_spread, timed, weighed
from memlog import processes
from memlog.agents.commands import hook_command
from memlog.projections.vectors import ledger
from memlog.recall.context import told
from tests.sandbox import Sandbox
from tests.scripts import Script
from tests.viewer.conftest import QUIET

MEMLOG = str(Path(sys.executable).with_name("memlog"))
TRANSCRIPTS_AT_ONCE = 100_000  # calls, so that the largest homes need little scratch space


def hooks(box, payloads, shell=True):
    for payload in payloads:
        command = hook_command(box.home, "claude-code", payload["hook_event_name"])
        yield (
            ["sh", "-c", command] if shell else shlex.split(command)[:-3],
            json.dumps(payload).encode(),
        )


def get(box, path, token=True, **parameters):
    worker = processes.find(box.home, "worker")
    headers = {"Authorization": f"Bearer {worker.token}"} if token else {}
    connection = http.client.HTTPConnection("127.0.0.1", worker.port)
    connection.request("GET", f"{path}?{urlencode(parameters)}", headers=headers)
    response = connection.getresponse()
    assert response.status == 200
    return response.read()


def megabytes(path):
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def say_build(what, events, runs):
    seconds, peaks, own_peaks = zip(*runs, strict=True)
    memory = f"{max(peaks):.0f} MB, {max(own_peaks):.0f} without mapped files"
    say(what, f"{events / sum(seconds):,.0f} events/s, {memory}")


def build(box, sessions, observations):
    inbox, imports, calls, size = box.root / "inbox", [], 0, 0
    while calls < observations:
        inbox.mkdir()
        wanted = min(observations - calls, TRANSCRIPTS_AT_ONCE) * 1.07  # some lack their results
        for number, (text, count) in enumerate(sessions):
            size += (inbox / f"{number}.jsonl").write_text(text, "utf-8")
            if (wanted := wanted - count) <= 0:
                break
        imports.append(weighed(box, MEMLOG, "import", inbox))
        shutil.rmtree(inbox)
        calls = box.sql("SELECT count(*) FROM observations")[0][0]
        if wanted > 0:  # there are no more
            break
    events = box.json("status")["events"]
    counts = box.sql("SELECT count(*), count(DISTINCT project) FROM observations")[0]
    say("home", "{:,} observations in {} projects; ".format(*counts) + f"{events:,} events")
    say_build("import, until keyword search finds it", events, imports)
    before = os.times()
    replay = weighed(box, MEMLOG, "replay", "tables", "keyword")
    say_build("replay of tables and keyword", events, [replay])
    say("its CPU time", f"{sum(os.times()[2:4]) - sum(before[2:4]):.1f} s")
    parts = {
        name: megabytes(box.home.path / name) for name in ("events.db", "memlog.db", "tantivy")
    }
    say(
        "disk, MB",
        ", ".join(f"{k} {v:.0f}" for k, v in ({"transcripts": size / 1e6} | parts).items()),
    )


def sessions_start(box):
    starts = [Script(box.project).payloads[0] for _ in range(30)]
    with box.no_worker():
        ratio(box, "SessionStart, no worker", hooks(box, starts[:10]))
    box.start_worker()
    ratio(box, "SessionStart, worker running", hooks(box, starts[10:]))


def context(box):
    for what, token in (("context over HTTP", True), ("the same, without the token", False)):
        p95(what, [lambda t=token: get(box, "/api/context", t, project=history.MAIN)] * 100)


def prompts(box, questions, how):
    """Each in a session of its own, so that nothing has been told before."""
    for what, texts in (("on the project", questions[:80]), ("small talk", ["thanks!"] * 40)):
        pairs, scripts = [], [Script(box.project).prompt(text) for text in texts]
        for command, stdin in hooks(box, (script.payloads[-1] for script in scripts)):
            time.sleep(0.3)
            pairs.append((timed(box, EMPTY)[0], timed(box, command, stdin)[0]))
        empty, ours = zip(*pairs, strict=True)
        slow = statistics.quantiles(ours, n=20)[-1]
        briefed = sum(bool(told.remembered(box.home, script.id)) for script in scripts)
        say(
            f"a prompt's hook, {what}, {how}",
            f"p95 {slow / statistics.median(empty):.1f}× ({slow * 1000:.0f} ms), median "
            f"{statistics.median(ours) / statistics.median(empty):.1f}×; {briefed} briefed",
        )


def lessons(box, questions, count=5000):
    """Made of the questions' own words, so that many of them compete for each prompt and call."""
    chance = random.Random(0)
    words = [word for question in questions for word in question.split() if word.isalpha()]

    def lesson():
        text, when = (" ".join(chance.choices(words, k=length)) for length in (25, 6))
        return f"Lesson (gotcha): {text} in pkg/f{chance.randrange(count)}.go. When: {when}."

    for _ in range(count // 50):
        script = Script(box.project)
        for _ in range(25):
            script.prompt("Go on").reply(f"Done.\n\n{lesson()}\n{lesson()}")
        script.write(box.root / "lessons")
    box.run("import", box.root / "lessons")
    box.run("catch-up", check=False)  # so that the hooks don't compete with their embedding
    say("lessons", f"{box.sql('SELECT count(*) FROM lessons')[0][0]:,}")
    starts = [Script(box.project).payloads[0] for _ in range(20)]
    ratio(box, "SessionStart, with the lessons", hooks(box, starts))
    prompts(box, questions, "with the lessons")
    script = Script(box.project).prompt("Look around")
    for what, call in {
        "a read": lambda number: script.read(f"pkg/f{number}.go", "some code\n" * 200),
        "a command": lambda number: script.bash(f"go test ./pkg{number}", "ok"),
        "a failure": lambda number: script.bash(
            "go vet", error=f"Exit code 1\n{questions[number]}"
        ),
    }.items():
        calls = [call(number).payloads[-1] for number in range(40)]
        ratio(box, f"the hook of {what}, with the lessons", hooks(box, calls))


def cold_prompts(box, questions):
    """Of the prompts that are briefed while all is running, how many are after a break."""

    def is_briefed(text, stop=(), typing=None):
        script = Script(box.project).prompt(text)
        for name in stop:
            processes.stop(box.home, name)
        if typing is not None:
            box.hook(script.payloads[0])
            time.sleep(typing)
        answer = box.hook(script.payloads[-1])
        # Or it would be earlier work to the next trial.
        box.start_worker()
        box.run("forget", "--session", script.id, "--yes")
        return bool(answer)

    briefed = [text for text in questions if is_briefed(text)]
    for what, how in {
        "at once after a cold start": {"stop": ("worker", "vectors"), "typing": 0},
        "3 s after a cold start": {"stop": ("worker", "vectors"), "typing": 3},
        "after the vector process has ended": {"stop": ("vectors",)},
    }.items():
        missed = sum(not is_briefed(text, **how) for text in briefed)
        say(f"briefings missed {what}", f"{missed} of {len(briefed)}")


def purge(box):
    box.run("worker", "stop")
    (session,) = box.sql("SELECT session_id FROM observations ORDER BY key LIMIT 1")[0]
    box.run("forget", "--session", session, "--yes")
    say("purge of one session", f"{weighed(box, MEMLOG, 'purge', '--yes')[0]:.1f} s")


def capture(box):
    def calls(script, count):
        return [script.read(f"file_{n}.go", "some code\n" * 200).payloads[-1] for n in range(count)]

    def until_found(script):
        word = f"needle{os.urandom(4).hex()}"
        box.hook(script.bash(f"echo {word}", word).payloads[-1])
        while word.encode() not in get(box, "/api/search", q=word, mode="keyword", limit=1):
            time.sleep(0.01)

    short, long = (
        Script(box.project).prompt("A short one"),
        Script(box.project).prompt("A long one"),
    )
    ratio(box, "a capture hook with its shell, CPU", hooks(box, calls(short, 60)), cpu=True)
    ratio(
        box, "a capture hook without it, CPU", hooks(box, calls(short, 60), shell=False), cpu=True
    )
    calls(long, 5000)
    box.run("import", long.write(box.root))
    for name, script in (("", short), (", after 5,000 calls in one turn", long)):
        p95(f"hook to keyword search{name}", [lambda s=script: until_found(s)] * 40)


def recall(box, questions, mode):
    def search(question):
        return lambda: get(box, "/api/search", q=question, project=history.MAIN, mode=mode)

    search(questions[0])()
    p95(f"{mode} search over HTTP", map(search, questions))
    p95("the same, of the last two words", (search(" ".join(q.split()[-2:])) for q in questions))
    commands = [
        ([MEMLOG, "search", "--mode", mode, "--", question], b"") for question in questions[:20]
    ]
    ratio(box, f"memlog search, {mode}, worker running", commands)


def idle(box):
    def usage():
        time.sleep(8)  # for its last look at transcripts, and then for the index to close
        (worker,) = box.processes("memlog.server.worker")
        memory = worker.memory_info().rss / 1e6
        return worker, f"{memory:.0f} MB, {worker.num_fds()} files, {worker.num_threads()} threads"

    for done, count in ((10, 10), (200, 190)):
        for _ in range(count):
            Script(box.project).prompt("Tidy up").edit("a.go").reply("Done.").end().fire(box)
        worker, figures = usage()
        say(f"idle worker after {done} sessions", figures)
    before = sum(worker.cpu_times()[:2])
    time.sleep(10)
    spent = (sum(worker.cpu_times()[:2]) - before) * 1000
    say("idle for 10 s", f"{spent:.0f} ms of CPU, {len(box.processes())} process")


def dashboard(box, chromium):
    """From asking for the page to its first content, with an empty cache."""
    url = box.json("open", "--no-browser")["url"]

    def show(page):
        page.goto(url, wait_until="commit")
        page.wait_for_function("() => document.querySelector('.knowledge > *')")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET, env=box.env)
        times = []
        for _ in range(20):
            with browser.new_page() as page:
                times.append(milliseconds(lambda: show(page)))
        say_spread("the dashboard's first screen", times)


def vectors(box, questions, seconds):
    """Embeds the newest records for so long, or until all are done."""
    box.run("worker", "stop")
    box.use_model()
    began = time.monotonic()
    with contextlib.suppress(subprocess.TimeoutExpired):
        subprocess.run([MEMLOG, "catch-up"], env=box.env, timeout=seconds, capture_output=True)
    say("embedding", f"{time.monotonic() - began:.0f} s")
    held, owed = ledger.progress(box.home)
    size = megabytes(box.home.chroma) + megabytes(box.home.embeddings)
    say("vectors", f"{held:,} records, {owed:,} to go; {size:.0f} MB on disk")
    processes.stop(box.home, "vectors")
    box.start_worker()
    cold = milliseconds(lambda: get(box, "/api/search", q=questions[0], mode="semantic"))
    say("a search that starts the vector process", f"{cold:.0f} ms")
    recall(box, questions, "hybrid")
    prompts(box, questions[80:], "with vectors")
    (process,) = box.processes("memlog.server.vector_process")
    say("the vector process", f"{process.memory_info().rss / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--observations", type=int, default=10_000)
    parser.add_argument("--distinct", type=Path, help="add these transcripts, and repeat nothing")
    parser.add_argument("--embed-seconds", type=int, default=0, help="0 leaves the vectors out")
    parser.add_argument("--scratch", type=Path, help="keep the home here, or use the one that is")
    options = parser.parse_args()
    lines = (options.folder / "questions.jsonl").read_text("utf-8").splitlines()
    questions = [json.loads(line)["question"] for line in lines]
    with tempfile.TemporaryDirectory() as scratch, Sandbox(options.scratch or scratch) as box:
        box.project = box.root / history.MAIN
        box.project.mkdir(exist_ok=True)
        if not box.home.events.exists():
            sessions = history.sessions(options.folder, box.root)
            if options.distinct:
                sessions = history.once([options.folder, options.distinct], box.project)
            build(box, sessions, options.observations)
        sessions_start(box)
        context(box)
        prompts(box, questions, "no vectors")
        recall(box, questions, "keyword")
        capture(box)
        idle(box)
        if chromium := shutil.which("chromium"):
            dashboard(box, chromium)
        if options.embed_seconds:
            vectors(box, questions, options.embed_seconds)
            cold_prompts(box, questions[40:60])
        purge(box)
        box.start_worker()
        lessons(box, questions)


if __name__ == "__main__":
    main()
