"""Eight sessions in eight worktrees."""

import pytest

from tests.context.telling import context, heard, now
from tests.git import commit, git, repository


def change(box, session, name):
    with open(f"{session.folder}/{name}", "a") as file:
        file.write(f"# {session.id}\n")
    return heard(box, session.edit(name))


@pytest.fixture
def sessions(box):
    repository(box.project, shared="")
    started = []
    for n in range(8):
        git(box.project, "worktree", "add", "-b", f"job-{n}", box.root / f"job-{n}")
        started.append(now(box, box.root / f"job-{n}").prompt(f"Build the widget number {n}"))
        heard(box, started[-1])
    return started


def test_each_works_undisturbed_and_decides_for_its_own_branch(box, sessions):
    for n, session in enumerate(sessions):
        assert change(box, session, f"widget{n}.py") == ""
        heard(box, session.reply(f"Lesson (decision): Widgets are painted colour{n}."))
    heard(box, sessions[7].end())

    live = box.json("sessions", "--live")["sessions"]

    assert sorted(each["branch"] for each in live) == [f"job-{n}" for n in range(7)]
    for n in range(8):
        told = context(box, branch=f"job-{n}")
        assert [m for m in range(8) if f"colour{m}" in told] == [n]


def test_only_a_change_that_is_still_outstanding_is_told_and_only_once(box, sessions):
    merged, squashed, reverted, removed, ended, committed, pending, last = sessions
    for session in sessions[:-1]:
        change(box, session, "shared.py")
    for session in (merged, committed):
        commit(session.folder, "Change it")
    git(box.project, "merge", "job-0")
    git(squashed.folder, "reset", "--hard", "main")
    change(box, squashed, "shared.py")
    commit(squashed.folder, "Change it too")
    git(box.project, "merge", "--squash", "job-1")
    commit(box.project, "Squashed")
    git(reverted.folder, "restore", "shared.py")
    git(box.project, "worktree", "remove", "--force", removed.folder)
    heard(box, ended.end())

    assert heard(box, last.read("shared.py")) == ""
    told = change(box, last, "shared.py")

    assert [n for n in range(8) if f"job-{n}" in told] == [5, 6]
    assert "claude-code" in told
    assert "Build the widget number 6" in told
    assert change(box, last, "shared.py") == change(box, pending, "other.py") == ""
