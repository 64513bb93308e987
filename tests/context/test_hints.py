from tests.context.telling import answered
from tests.scripts import Script

ERROR = """Exit code 1
Traceback (most recent call last):
sqlite3.OperationalError: no such column: slug"""


def hint_for(box, error):
    failing = Script(box.project).prompt("Migrate").bash("python3 migrate.py", error=error)
    return answered(box, failing.payloads[-1])


def test_a_known_error_gets_a_hint_with_what_fixed_it(box):
    past = Script(box.project).prompt("Migrate").bash("python3 migrate.py", error=ERROR)
    past.read("db.py").edit("schema.sql", "title TEXT", "title TEXT, slug TEXT")
    past.edit("schema.sql", "version 1", "version 2").bash("python3 migrate.py", "ok").store(box)

    hint = hint_for(box, ERROR)
    assert all(part in hint for part in ("schema.sql", "slug TEXT", "version 2"))
    assert hint_for(box, ERROR.replace("slug", "title")) == ""


def test_there_is_no_hint_unless_the_error_was_got_past_by_a_few_changes(box):
    Script(box.project).prompt("Migrate").bash("python3 migrate.py", error=ERROR).edit(
        "a.py"
    ).store(box)
    sprawling = Script(box.project).prompt("Migrate").bash("python3 migrate.py", error=ERROR)
    for name in "abcdef":
        sprawling.edit(f"{name}.py")
    sprawling.bash("python3 migrate.py", "ok").store(box)

    assert hint_for(box, ERROR) == ""


def test_another_test_that_passes_is_no_sign_of_a_fix(box):
    past = Script(box.project).prompt("Test").bash("pytest tests/test_a.py", error=ERROR)
    past.edit("README.md").bash("pytest tests/test_b.py", "1 passed in 0.1s").store(box)
    assert hint_for(box, ERROR) == ""

    past = Script(box.project).prompt("Test").bash("pytest tests/test_a.py", error=ERROR)
    past.edit("schema.sql").bash("pytest -q", "2 passed in 0.1s").store(box)
    assert "schema.sql" in hint_for(box, ERROR)


def test_a_destructive_command_is_never_passed_on_as_the_fix(box):
    past = Script(box.project).prompt("Migrate").bash("python3 migrate.py", error=ERROR)
    past.bash("rm -rf data/ uploads/").bash("python3 migrate.py", "ok").store(box)

    assert hint_for(box, ERROR) == ""
