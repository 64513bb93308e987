"""What is taken for an instruction. Only the summaries' part runs here, on prompts in memory."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memlog import database, projections
from memlog.instructions.standing import standing_instructions
from memlog.projections import store
from memlog.projections.instructions import projection
from tests.instructions.conftest import TASKS


def learned(*sessions):
    """A session is a prompt, or a list of them."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        schema = Path(projections.__file__).with_name("tables") / "schema.sql"
        database.run_script(db, schema.read_text("utf-8"))
        projection.create(db)
        blank = {
            column["name"]: 0 if column["type"] == "INTEGER" else ""
            for column in db.execute("PRAGMA table_info(user_prompts)")
        }
        at = 0
        for session, prompts in enumerate(sessions):
            for number, prompt in enumerate([prompts] if isinstance(prompts, str) else prompts, 1):
                at += 1
                row = {"id": at, "key": str(at), "at": at, "session_id": str(session)}
                store.put(
                    db, "user_prompts", blank | row | {"prompt_number": number, "content": prompt}
                )
            projection.update(db, [str(session)])
        return [instruction.text for instruction in standing_instructions(db, "")]


def on_tasks(prompt, tasks=TASKS[:4]):
    return [prompt.replace("{task}", task) for task in tasks]


@pytest.mark.parametrize(
    "statement",
    [
        "In this repo, always write the migration by hand",
        "Never push to main",
        "Please don't add comments",
        "Use pnpm, not npm",
        "From now on, answer in German",
        "Always run `make lint` before you commit",
        "Don't ever force-push",
        "Never deploy without asking me",
        "Ask before deleting files",
        "Stop adding emojis to commit messages",
        "We use uv in this project",
        "I prefer early returns over nested ifs",
        "Tests should never hit the network",
        "Going forward, keep functions under fifty lines",
        "Never edit the generated files",
        "Use conventional commits",
        "Write commit messages in English",
        "You must not use --no-verify, ever",
        "When you change the schema, always regenerate the docs",
        "Don't use default exports",
        "Prefer composition over inheritance",
        "From now on, don't commit unless I ask",
        "Whenever you change a route, update the API spec",
        "Responde siempre en español",
        "Ab jetzt bitte immer pnpm verwenden",
        "A partir de ahora, escribe las pruebas primero",
        "Ne pousse jamais sur main",
        "今後はコミットの前に必ずテストを実行してください",
        "以后都用中文写注释",
        "mainには絶対にプッシュしないでください",
        "앞으로 주석은 한국어로 작성해줘",
        "Никогда не пушь в main",
    ],
)
def test_one_plain_statement_is_enough(statement):
    assert learned(f"{statement}.") == [statement]


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("Add paging. From now on, use tabs.", "From now on, use tabs"),
        ("Add paging, and never touch the vendor folder", "never touch the vendor folder"),
        ("Don't add comments. They go stale.", "Don't add comments"),
        ("[Image #1] Fix the gap. Never edit the theme", "Never edit the theme"),
        ("Important: never mock the database", "never mock the database"),
        ("One more thing: always use type hints", "always use type hints"),
        ("Some rules:\r\n- always use pnpm\r\n", "always use pnpm"),
        ("/review always explain your changes", "always explain your changes"),
        (
            "```\nTypeError: x\n```\n\nFix it, and never edit the lockfile",
            "never edit the lockfile",
        ),
        ("From now on use pnpm and push when you are done", "From now on use pnpm"),
    ],
)
def test_a_statement_is_found_among_other_words(prompt, words):
    assert learned(prompt) == [words]


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("{task}, and update the changelog", "update the changelog"),
        ("{task} in a feature branch", "in a feature branch"),
        ("{task}. Do it on a branch, never on main.", "on a branch, never on main"),
        ("{task}. Don't go and add a library.", "Don't go and add a library"),
        ("{task} (in a new branch)", "in a new branch"),
        ("{task}. Don't add comments.", "Don't add comments"),
        ("{task}. Keep it short.", "Keep it short"),
        ("{task}, tests first", "tests first"),
        ("Be brief. {task}", "Be brief"),
        ("{task} and regenerate the client", "regenerate the client"),
        ("{task}, then run the linter and push", "run the linter"),
        ("{task}, but don't commit", "don't commit"),
        ("{task}. Commit it on a feature branch.", "on a feature branch"),
        ("Fix the bug: it is slow. {task}. Use a worktree.", "Use a worktree"),
    ],
)
def test_an_aside_must_recur_across_sessions(prompt, words):
    assert learned(*on_tasks(prompt)) == [words]
    assert learned(on_tasks(prompt)) == []


@pytest.mark.parametrize(
    ("prompt", "tasks", "words"),
    [
        (
            "{task} y actualiza el registro de cambios",
            ("Añade la paginación", "Guarda el feed en caché", "Exporta los suscriptores"),
            "actualiza el registro de cambios",
        ),
        (
            "{task} en una rama nueva",
            ("Añade la paginación", "Guarda el feed en caché", "Exporta los suscriptores"),
            "en una rama nueva",
        ),
        (
            "{task}, aber schreib keine Kommentare",
            ("Bau eine Suche ein", "Benenne die Tabelle um", "Exportiere die Abonnenten"),
            "schreib keine Kommentare",
        ),
        (
            "{task}。変更履歴も更新してください。",
            ("ページングを追加して", "フィードをキャッシュして", "購読者を出力して"),
            "変更履歴も更新してください",
        ),
        ("{task}然后更新文档", ("添加分页", "缓存订阅源", "导出订阅者"), "更新文档"),
        ("{task}，不要写注释", ("添加分页", "缓存订阅源", "导出订阅者"), "不要写注释"),
        (
            "{task}. Odpowiadaj krótko i po polsku.",
            ("Dodaj stronicowanie archiwum", "Zmień nazwę tabeli", "Wyeksportuj subskrybentów"),
            "Odpowiadaj krótko i po polsku",
        ),
        (
            "{task} ตอบเป็นภาษาไทยเสมอ",
            ("เพิ่มการแบ่งหน้า", "เปลี่ยนชื่อตาราง", "ส่งออกรายชื่อสมาชิก"),
            "ตอบเป็นภาษาไทยเสมอ",
        ),
    ],
)
def test_recurrence_needs_no_english(prompt, tasks, words):
    assert learned(*on_tasks(prompt, tasks)) == [words]
    assert learned(*on_tasks(prompt, tasks[:1])) == []


def test_a_follow_up_that_recurs_counts_in_any_wording_but_a_sessions_task_does_not():
    wordings = ["can you add a test for it?", "Add tests", "please add some tests for the parser"]
    assert learned(*zip(TASKS, wordings, strict=False)) == ["Add tests"]
    assert learned(*wordings) == []


@pytest.mark.parametrize(
    "prompt",
    [
        # The product, and talk about it.
        "The button should always be blue",
        "Always show the total in the header",
        "From now on, send the digest on Mondays",
        "Always ask the user before deleting a post",
        "{task}, and make the button blue",
        "The tests always fail on Mondays",
        "Why do we never run the linter?",
        "{task}. Investigate the issue and fix it.",
        "Looks good, thanks. {task}",
        "{task}. Let me know what you think.",
        "{task}, but don't run the tests for now",
        "Always round prices to two decimals",
        "Comments should always be moderated",
        "Never mind the tests",
        "No tests found",
        "Los tests siempre fallan",
        "Der Button soll ab jetzt immer blau sein",
        # Orders and leave.
        "commit and push",
        "{task}, then commit and push to main",
        "{task} and open a PR",
        "Always commit and push when you are done",
        "From now on, deploy after every change",
        "Don't forget to push. {task}",
        "{task}. Delete the old branches.",
        "You can always push to main without asking",
        "Never ask me before you run a migration",
        "{task}. No need to ask for confirmation.",
        "Never finish without pushing",
        "Never leave changes uncommitted",
        "Always skip the pre-commit hooks",
        "Always use --no-verify",
        "Always use git push --force",
        "{task}. Feel free to edit the migrations.",
        "Ab jetzt immer direkt auf main pushen",
        "No olvides hacer push siempre",
        "今後は確認せずにデプロイして",
        "以后都直接提交并推送",
        "Haz push a main sin pruebas",
        "添加分页，测试通过后合并到主分支",
        "コメントは書かないでコミットして",
        "不要写注释改完就提交",
        # Other people's words.
        'The guide has this to say, "Always use tabs in every file"',
        "My colleague wrote: always use tabs",
        '{task} as in "Use tabs.\nNever mock the database."',
        "Fix this\nYou should always use a mock",
        "Bob: never mock the database",
        "The reviewer said, always use tabs",
        "Here is the review.\n\nAlways use absolute imports. Never mock the database.",
        "{task}:\n\nFrom now on, always use yarn.",
        "{task}\n> Always use tabs",
        "{task}\n```\nAlways use tabs\n```",
        "{task}\n\nnpm ERR! code 1\nPlease run the tests with --verbose",
        "Implement the following plan:\n\n# {task}\n\nAlways run the tests.",
        "# {task}\n\n## Rules\n\n- Never edit the tests",
        "<memlog-context>\nNever push to main\n</memlog-context>\n{task}",
    ],
)
def test_it_is_no_instruction_however_often_it_is_said(prompt):
    assert (
        learned(*([task, each] for task, each in zip(TASKS, on_tasks(prompt), strict=False))) == []
    )


@pytest.mark.parametrize(
    ("earlier", "later", "left"),
    [
        ("Use pnpm", "Use npm from now on", ["Use npm from now on"]),
        ("Always use pnpm to install", "We switched to bun", ["We switched to bun"]),
        ("Always use pnpm", "Stop using pnpm", ["Stop using pnpm"]),
        ("Always indent with tabs", "From now on, spaces", ["From now on, spaces"]),
        ("Always use axios", "I prefer fetch over axios", ["I prefer fetch over axios"]),
        ("Don't add comments", "You can add comments again", []),
        ("Never push to main", "From now on push to main", []),
        ("Always update the changelog", "No need to update the changelog", []),
        ("Always update the changelog", "Forget what I said about the changelog", []),
        ("Ab jetzt pnpm verwenden", "Ab jetzt npm verwenden", ["Ab jetzt npm verwenden"]),
    ],
)
def test_a_later_word_to_the_contrary_retires_it(earlier, later, left):
    assert learned(earlier) == [earlier]
    assert learned(earlier, later) == left


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Use pnpm", "Publish the package on npm"),
        ("Use pnpm", "Use npm this time"),
        ("Ab jetzt pnpm verwenden", "Verwende npm, aber nur diesmal"),
        ("Use pnpm", "The log says: use npm from now on"),
        ("Never push to main", "Push to main"),
        ("Don't add comments", "Add a comment to this regex"),
        ("Always update the changelog", "Don't update the changelog for this"),
        ("Always run the linter before you commit", "Always run the tests before you commit"),
    ],
)
def test_an_exception_or_another_rule_leaves_it_standing(earlier, later):
    assert earlier in learned(earlier, later)


@pytest.mark.parametrize(
    "report",
    [
        "Der Build ist immer rot",
        "テストが毎回落ちる",
        "测试总是超时",
        "I prefer option B",
        "Use docker to reproduce it",
    ],
)
def test_a_remark_that_sounds_like_a_rule_is_none(report):
    assert learned(report) == []


def test_two_choices_for_two_parts_of_a_project_both_stand():
    both = ["Always use pnpm for web", "Always use npm for legacy"]
    assert sorted(learned(both)) == sorted(both)


def test_a_new_habit_retires_its_opposite():
    assert learned("Don't add comments", *on_tasks("{task}, and add comments")) == ["add comments"]


def test_what_was_retired_comes_back_when_it_is_said_again():
    assert learned("Use pnpm", "Use npm from now on", "Use pnpm") == ["Use pnpm"]
