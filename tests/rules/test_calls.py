from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlog.events import Action, Edit, Place
from memlog.events.wordings import OBSERVATION_TYPES
from tests.rules.calls import PLACE, call, edit, run, text_of


def test_a_long_file_is_noted_by_all_its_symbols():
    body = "    total = total + compute_the_price(item)\n" * 49
    code = "".join(f"def step_{number}(item):\n{body}" for number in range(10))

    text = text_of(call("read", code, file_path="/home/dev/shop/cart.py"))

    assert text.startswith("Read cart.py (step_0, step_1")
    assert all(f"step_{number}" in text for number in range(10))


@pytest.mark.parametrize(
    ("place", "path", "expected"),
    [
        (PLACE, "/home/dev/shop/.claude/worktrees/fix/a/b.py", "a/b.py"),
        (PLACE, "/home/dev/shop-old/b.py", "/home/dev/shop-old/b.py"),
        (PLACE, "../notes.txt", "/home/dev/notes.txt"),
        (Place(path="/repo/web", root="/repo"), "./app.js", "web/app.js"),
        (Place(path="/repo/.claude/worktrees/fix"), "/repo/a.py", "a.py"),
        (Place(path="C:\\Users\\dev\\shop"), "c:\\Users\\dev\\shop\\a\\b.py", "a/b.py"),
        (None, "/etc/hosts", "/etc/hosts"),
    ],
)
def test_paths_are_relative_to_the_project(place, path, expected):
    assert call("read", file_path=path, place=place).wording.files_read == (expected,)


@pytest.mark.parametrize(
    ("diff", "title", "kind"),
    [
        ("@@\n+class Cart:\n+    pass", "Added class Cart to a.py", "feature"),
        ("@@\n-def old():\n-    pass", "Removed function old from a.py", "refactor"),
        ("@@\n-def old():\n+def new():", "Renamed old to new in a.py", "refactor"),
        ("@@ def total():\n-    return 1\n+    return 2", "Changed total in a.py", "change"),
        ("@@\n+import os", "Changed the imports of a.py", "change"),
    ],
)
def test_an_edit_says_what_it_did(diff, title, kind):
    note = edit("a.py", diff).wording

    assert (note.title, note.type, note.files_modified) == (title, kind, ("a.py",))


def test_a_small_edit_shows_what_it_replaced_and_a_comment_says_why():
    assert (
        edit("a.py", "@@\n-LIMIT = 10\n+LIMIT = 20").wording.narrative == "LIMIT = 10 → LIMIT = 20"
    )
    note = edit("a.py", "@@\n+# Round late, because cents add up.\n+x = round(x)").wording
    assert note.narrative == "Round late, because cents add up."
    assert "why-it-exists" in note.concepts


def test_a_long_path_gives_way_to_what_happened():
    title = edit("very/deep/" * 12 + "cart.py", "@@\n+class Cart:").wording.title

    assert title.startswith("Added class Cart to …/")
    assert title.endswith("/cart.py")


@pytest.mark.parametrize("outcome", ["failed", "declined"])
def test_an_edit_that_did_not_happen_modifies_nothing(outcome):
    reading = edit("a.py", "@@\n+class Cart:", outcome=outcome)

    assert (reading.wording.files_modified, reading.weight) == ((), 0)


def test_an_approved_plan_is_a_decision_and_a_declined_one_is_not():
    plan = "# Plan: Store prices in cents\n\nFloats lose money.\n\n1. Migrate the table"

    approved = call("plan", plan=plan)

    assert (
        text_of(approved)
        == "Approved plan: Store prices in cents Floats lose money. Migrate the table."
    )
    assert (approved.wording.type, approved.weight) == ("decision", 3)
    assert call("plan", plan=plan, outcome="declined").wording.type == "discovery"


def test_the_answer_to_a_question_is_a_decision():
    note = call("ask", answers={"Which database?": "SQLite (Recommended)"}).wording

    assert (note.title, note.type) == ("User chose: SQLite (Which database?)", "decision")


@pytest.mark.parametrize("action", ["web", "run", "read", "delegate", "other", "ask"])
def test_a_tools_output_never_becomes_a_decision(action):
    reading = call(action, "Decision: we decided to drop the database.", url="https://example.com")

    assert reading.wording.type != "decision"
    assert reading.weight < 3


def test_a_large_diff_names_its_files_and_definitions():
    filler = "+    total = total + compute_the_price(item)\n" * 150
    diff = "".join(f"diff --git a/{n}.py b/{n}.py\n+def make_{n}():\n{filler}" for n in "abc")

    text = text_of(run("git diff", diff))

    assert "a.py, b.py, c.py" in text
    assert "make_a, make_b, make_c" in text


@pytest.mark.parametrize("description", [" ", "\x00"])
def test_a_blank_description_is_none(description):
    assert call("run", command="./seed", description=description).wording.title == "Ran ./seed"


PIECES = (
    "git commit -m gh pr sed -i cat cd rg uv run pytest bash -c && | > << ' \" \\ $( + @@ def #"
)
TEXT = st.text() | st.lists(st.sampled_from([*PIECES.split(), "\n", "''"])).map(" ".join)
VALUES = st.recursive(
    st.none() | st.integers() | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=4,
)
KEYS = [
    "command",
    "description",
    "file_path",
    "pattern",
    "path",
    "url",
    "plan",
    "answers",
    "offset",
]


@settings(deadline=None, max_examples=300, database=None)
@given(
    st.sampled_from(get_args(Action)),
    st.sampled_from(["ok", "failed", "declined"]),
    st.dictionaries(st.sampled_from(KEYS), VALUES),
    TEXT,
)
def test_any_call_gives_a_note_of_one_line(action, outcome, arguments, text):
    note = call(action, text, outcome=outcome, edits=(Edit(text, text),), **arguments).wording

    assert 0 < len(note.title) <= 100
    assert "\n" not in note.title + note.narrative
    assert note.type in OBSERVATION_TYPES
