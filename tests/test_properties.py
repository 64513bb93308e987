"""The rows depend on which events there are, and on nothing else."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from memlog import events as e
from memlog.admin import replaying
from memlog.capture.gate import open_gate
from memlog.events.clocks import ClockSetBack
from memlog.events.lessons import LessonJudged
from memlog.exchange import exporting
from memlog.exchange.importers import importing
from memlog.home import Home
from memlog.log.rows import to_row
from memlog.log.store import EventLog
from memlog.projections import updating

quick = settings(
    max_examples=20,
    derandomize=True,
    phases=[Phase.generate],  # shrinking a history takes many minutes
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
IDS = ("id", "summary_id", "turn_id", "seqs", "record", "mentions", "replaced_by")
SQL = ("tables",)
TABLES = (
    *("projects", "sdk_sessions", "user_prompts", "replies", "observations", "observed_files"),
    *("memories", "session_summaries", "lessons", "endings"),
)
COST = {"model": "m", "prompt_version": 1, "input_tokens": 1, "output_tokens": 1}

keys = st.integers(0, 24).map("test:{}".format)
some_keys = st.lists(keys, min_size=1, max_size=3).map(tuple)
one_key = st.tuples(keys)
places = st.sampled_from(
    [
        e.Place(path="/w/shop"),
        e.Place(path="/w/shop/api", root="/w/shop", git_dir="/w/shop/.git", commit="c1"),
        e.Place(path="/x/copy", root="/x/copy", git_dir="/x/copy/.git", commit="c1"),
        e.Place(path="/w/blog"),
        e.Place(name="shop"),
    ]
)
texts = st.sampled_from(
    [
        *("yes", "Fix the cart", "Next steps:\n1. Add tax", "We decided on Redis. Added tax."),
        "Lesson (preference): Never push to main",
        "Lesson (decision): Carts live in Redis.\nLesson (open): Add tax",
    ]
)
vias = st.sampled_from(["hook", "transcript"])
notes = st.builds(e.Wording, title=texts, type=st.sampled_from(e.OBSERVATION_TYPES))
summaries = st.builds(e.Summary, request=texts, next_steps=st.just(("Ship it",)))
calls = st.sampled_from(
    [
        e.ToolCalled(
            tool="Bash",
            action="run",
            input={"command": "pytest"},
            output="1 failed",
            outcome="failed",
        ),
        e.ToolCalled(tool="Bash", action="run", input={"command": "pytest"}, output="1 passed"),
        e.ToolCalled(tool="Edit", action="edit", edits=(e.Edit("/w/shop/a.py", "@@\n-a\n+b"),)),
        e.ToolCalled(tool="TodoWrite", action="todos", todos=(e.Todo("Add tax", "pending"),)),
        e.ToolCalled(
            tool="TaskUpdate", action="task", todos=(e.Todo("Add tax", "completed", "1"),)
        ),
    ]
)
activity = st.one_of(
    calls,
    st.builds(e.PromptSubmitted, text=texts, via=vias),
    st.builds(e.ReplyGiven, text=texts, via=vias),
)
in_a_session = st.one_of(
    st.sampled_from([e.SessionStarted("resume"), e.SessionEnded()]),
    st.sampled_from([e.BranchSeen("main"), e.BranchSeen("tax"), e.SessionContinued("a")]),
    st.just(ClockSetBack(spans=((5, 8),))),
    st.builds(e.CallUpdated, inputs=one_key, outcome=st.just("failed")),
    st.builds(e.CallRefused, inputs=one_key, text=texts),
    st.builds(e.ContextCompacted, inputs=some_keys, text=texts, via=vias),
    st.builds(
        LessonJudged,
        inputs=some_keys,
        said=st.just("Never push to main"),
        verdict=st.sampled_from(["kept", "dismissed"]),
    ),
    st.builds(e.NoteImported, note=notes, source=st.just("other")),
    st.builds(e.SummaryImported, summary=summaries, source=st.just("other")),
    st.builds(
        lambda key, part, text: e.RecordCorrected(
            inputs=(key,), changes=(e.Change(key, part, text),)
        ),
        keys,
        st.sampled_from(["text", "title", "piece outcome", "lesson 1"]),
        texts,
    ),
    st.builds(e.TakenBack, keys=some_keys),
    st.builds(e.Misread, keys=one_key),
    st.builds(e.Relocated, keys=some_keys),
    st.builds(e.CommitSeen, inputs=some_keys, hash=st.just("c2"), subject=texts),
    st.builds(e.LessonsTold, lessons=st.tuples(st.tuples(keys, st.just(1)))),
    st.just(e.BranchEnded(branch="tax", merged=True)),
    st.builds(e.StepClosed, inputs=some_keys, text=st.just("Add tax")),
    st.builds(
        lambda **fields: e.TurnDistilled(**fields, **COST),
        inputs=some_keys,
        covers=some_keys,
        through=st.integers(1, 20),
        reversed=some_keys,
        notes=st.dictionaries(keys, notes, max_size=2),
        summary=summaries,
    ),
)
of_no_session = st.one_of(
    st.builds(
        e.MemoryRemembered,
        name=st.just("port"),
        value=texts,
        category=st.just("fact"),
        author=st.just("user"),
    ),
    st.builds(e.MemoryRecalled, keys=some_keys),
    st.builds(e.MemoryRemoved, keys=some_keys, reason=st.just("decayed")),
    st.builds(e.MemoryRestored, keys=some_keys),
    st.builds(e.ProjectRenamed, name=st.sampled_from(["store", "blog"])),
    st.builds(e.ProjectsMerged, into=places),
    st.builds(e.Forgotten, keys=some_keys),
    st.sampled_from([e.Forgotten(sessions=("b",)), e.Forgotten(between=(5, 8))]),
    st.builds(e.Restored, tombstones=some_keys),
)


@st.composite
def histories(draw):
    history = [
        e.Event(key=f"test:start-{s}", at=1, agent="test", session=s, body=e.SessionStarted())
        for s in "ab"
    ]
    for number in range(draw(st.integers(10, 25))):
        bodies = draw(st.sampled_from([activity, activity, activity, in_a_session, of_no_session]))
        session = "" if bodies is of_no_session else draw(st.sampled_from("aab"))
        at, place = draw(st.integers(1, 20)), draw(places)
        history.append(
            e.Event(
                key=f"test:{number}",
                at=at,
                agent="test",
                session=session,
                place=place,
                body=draw(bodies),
            )
        )
    return history


def follow(home, history, every):
    """Append the events, and let the projections follow after `every` of them."""
    for start in range(0, len(history), every):
        with EventLog(home.create()) as log:
            log.append([to_row(event) for event in history[start : start + every]])
        updating.update(home, SQL)


def rows(home, without=()):
    with closing(sqlite3.connect(home.tables)) as db:
        db.row_factory = sqlite3.Row
        return {
            table: sorted(
                repr({k: v for k, v in dict(row).items() if k not in without})
                for row in db.execute(f"SELECT * FROM {table}")
            )
            for table in TABLES
        }


@quick
@given(histories(), st.randoms(use_true_random=True), st.integers(1, 5))
def test_any_order_and_repetition_of_events_gives_the_same_rows(history, random, every):
    shuffled = history + random.sample(history, 5)
    random.shuffle(shuffled)
    with tempfile.TemporaryDirectory() as scratch:
        first, second = Home(Path(scratch, "first")), Home(Path(scratch, "second"))
        follow(first, history, len(history))
        follow(second, shuffled, every)

        assert rows(second, IDS) == rows(first, IDS)


@quick
@given(histories())
def test_following_live_equals_replaying(history):
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(scratch)
        follow(home, history, 1)

        assert replaying.check(home, ["tables"]) == {"tables": []}


@settings(quick, max_examples=40)
@given(histories(), st.lists(activity, min_size=20, max_size=30))
def test_folding_only_the_last_turns_equals_folding_all(history, more):
    """Events mostly come in the order of time, and then earlier turns are not folded again."""
    later = [
        replace(history[0], key=f"more:{n}", at=n + 2, body=body) for n, body in enumerate(more)
    ]
    in_time = sorted(history + later, key=lambda event: event.at)
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(scratch)
        follow(home, in_time, 1)

        assert replaying.check(home, ["tables"]) == {"tables": []}


@quick
@given(histories(), st.text())
def test_export_and_import_lose_nothing(history, text):
    with tempfile.TemporaryDirectory() as scratch:
        first, second = Home(Path(scratch, "first")), Home(Path(scratch, "second"))
        with open_gate(first) as gate:
            gate.record(
                *history, e.new_event(e.PromptSubmitted(text=text, via="hook"), session="a")
            )
        exported = b"".join(exporting.export(first))
        Path(scratch, "export.jsonl").write_bytes(exported)

        importing.import_paths(second, [Path(scratch, "export.jsonl")])

        assert b"".join(exporting.export(second)) == exported
