"""Which lines of a reply are lessons, and what each says."""

import pytest

from memlog.session.lesson_lines import Written, lessons_in

TEXT, WHEN = "Set `TZ=UTC` first.", "running tests."


@pytest.mark.parametrize(
    "written",
    [
        f"Lesson (gotcha): {TEXT} When: {WHEN}",
        f"**Lesson (gotcha):** {TEXT} **When:** {WHEN}",
        f"- **Lesson (Gotcha)**: {TEXT} *When:* {WHEN}",
        f"1. Lesson (gotcha) — {TEXT}\n   When: {WHEN}",
        f"`Lesson (gotcha): {TEXT} When: {WHEN}`",
        f"All done.\r\nLesson (gotcha): {TEXT}\r\n\r\nWhen: {WHEN}\r\n",
        f"Lección (trampa): {TEXT} Cuándo: {WHEN}",
        f"教訓（gotcha）：{TEXT} When：{WHEN}",
    ],
)
def test_it_is_taken_as_models_write_it(written):
    assert lessons_in(written) == [Written("gotcha", TEXT, WHEN)]


def test_when_and_replaces_may_each_be_absent():
    reply = "Lesson (open): Add tax.\nLesson (decision): Use Postgres. Replaces: #212, #7.2"

    assert lessons_in(reply) == [
        Written("open", "Add tax."),
        Written("decision", "Use Postgres.", "", (("212", 0), ("7", 2))),
    ]


@pytest.mark.parametrize(
    "written",
    [
        "```\nLesson (gotcha): Fenced.\n```",
        "Look:\n\n    Lesson (gotcha): Indented.",
        "> Lesson (gotcha): Quoted.",
        "The file says Lesson (gotcha): in passing.",
        '"Lesson (gotcha): In quotation marks."',
        "Lesson (KIND): one or two self-contained sentences.",
        "Lesson (gotcha):",
    ],
)
def test_what_is_only_shown_is_none(written):
    assert lessons_in(written) == []
