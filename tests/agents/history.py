"""What a real client is to be told of earlier work, and what is to be recorded of it."""

import subprocess

from tests.sandbox import Sandbox
from tests.scripts import Script

FAILING = "make test"
FAILURE = "Tests failed: error: no such table: posts"
_ERROR = "error: no such table: posts"


def earlier_work(box):
    """In Claude Code: a preference, a sitemap, and an error that an edit got past."""
    subprocess.run(["git", "init", "--quiet"], check=True)
    (box.project / "Makefile").write_text(f"test:\n\t@echo '{_ERROR}'; exit 3\n")
    for name in ("sitemap.py", "schema.sql"):
        (box.project / name).touch()
    script = Script(box.project).prompt("Spell it colour")
    script.reply("Lesson (preference): Write British English.").prompt("Add a sitemap").edit(
        "sitemap.py"
    )
    script.bash(FAILING, error=f"Exit code 2\n{_ERROR}\nmake: *** [Makefile:2: test] Error 3")
    script.edit("schema.sql").bash(FAILING, "1 passed")
    script.reply("The sitemap is there, but no feed links to it yet.")
    script.prompt("Now raise the version number by one").edit("VERSION").reply("Done.").store(box)
    box.start_worker()


def check_told(requests):
    """Of a session whose steps are a failing command, a subagent of two steps, and a search."""
    start, after_failure, in_subagent, _, _, after_search, *_ = (each.text for each in requests)
    assert "British English" in start
    assert "quotations of earlier work" in start
    assert "The same error came" in after_failure
    assert "British English" in in_subagent
    assert "quotations of earlier work" not in in_subagent
    assert after_search.count("Add a sitemap") > start.count("Add a sitemap")


def check_recorded(box, agent, *titles):
    """By the hooks, to which an import adds nothing, and the same by an import alone."""
    box.run("catch-up", check=False)  # there is no embedding model
    assert _titles(box, agent) == titles
    assert box.sql(
        "SELECT 1 FROM turns JOIN replies r ON r.id = whole ->> 'reply_id' AND title = ?",
        titles[2][-1],
    )
    assert "memlog-context" not in box.run("export").stdout
    box.run("import")
    assert _titles(box, agent) == titles
    with Sandbox(box.root, "another") as another:
        tally = another.json("import")
        assert _titles(another, agent) == titles
    assert (tally["unknown_records"], tally["unknown_files"]) == ({}, [])


def _titles(box, agent):
    return tuple(
        [title for (title,) in box.sql(f"SELECT title FROM {t} WHERE agent = ? ORDER BY at", agent)]
        for t in ("user_prompts", "observations", "replies")
    )
