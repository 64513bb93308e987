"""The commands that a session is offered."""

import pytest

from tests.context.telling import learned, section
from tests.scripts import Script


def offered(box, *commands):
    for command in commands:
        Script(box.project).prompt("Check").bash(command, "12 passed in 1s").store(box)
    return section(box, "Checks").splitlines()


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("unset DATABASE_URL && pytest -q", "- `unset DATABASE_URL && pytest -q`"),
        ("cd api && npm test 2>&1 | tail -5", "- `npm test` (in api/)"),
        ("TZ=UTC uv run pytest", "- `TZ=UTC uv run pytest`"),
        ("bin/rails db:migrate VERSION=0", None),
        ("npm run test:reset-db", None),
        ("make test deploy", None),
        ("rm -rf data && pytest", None),
        ("DB_PASSWORD=zanzibar9x pytest", None),
        ("cd /elsewhere && pytest", None),
    ],
)
def test_only_a_check_is_offered_and_as_it_ran(box, command, line):
    assert offered(box, command) == [line] * bool(line)


def test_one_whose_errors_a_pipe_may_have_hidden_is_not_known_to_work(box):
    Script(box.project).prompt("Check").bash("cargo clippy 2>&1 | grep feed.rs | head").store(box)

    assert box.sql("SELECT title FROM observations") == [("Ran lint: the result isn't shown",)]
    assert offered(box) == []


def test_the_form_in_recent_use_wins(box):
    assert offered(box, *["pytest"] * 4, "uv run pytest") == ["- `uv run pytest`"]


def test_one_that_keeps_failing_or_has_fallen_out_of_use_is_left_out(box):
    assert len(offered(box, "mypy", "make test")) == 2

    for _ in range(2):
        Script(box.project).prompt("Check").bash("make test", error="Exit code 2").store(box)

    assert offered(box) == ["- `mypy`"]
    assert offered(box, *["ruff check ."] * 8) == ["- `ruff check .`"]


def test_one_that_was_refused_or_warned_of_is_left_out(box):
    assert len(offered(box, "make test", "npm run build", "ruff check .")) == 3

    Script(box.project).prompt("Check").refused("make test").store(box)
    learned(box, "gotcha: `npm run build` overwrites the live site.")

    assert offered(box) == ["- `ruff check .`"]
