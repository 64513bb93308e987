import threading

import pytest

from tests.context.telling import answered, briefing, given
from tests.scripts import Script

WORK = {
    "payments/webhook.py": (
        "Make the payment webhook idempotent",
        "Stripe retries deliveries, so the handler now records each event id and skips repeats.",
    ),
    "catalog/images.py": ("Resize uploaded product photos", "Uploads are now scaled to 1200 px."),
    "locale/de.po": ("Translate the checkout into German", "All its strings are now translated."),
    "seo/sitemap.py": ("Add a sitemap", "The sitemap now lists products and categories."),
    "accounts/throttle.py": ("Rate limit the login endpoint", "It allows five tries a minute."),
}
RELATED = "The payment webhook times out on refunds"


@pytest.fixture
def shop(box):
    for path, (prompt, reply) in WORK.items():
        (box.project / path).parent.mkdir()
        (box.project / path).touch()
        Script(box.project).prompt(prompt).edit(path).reply(reply).store(box)
    return box


def test_a_prompt_brings_the_work_that_bears_on_it_and_no_other(shop):
    ((id_,),) = shop.sql("SELECT id FROM user_prompts WHERE content LIKE '%webhook%'")

    _, _, title, *rest, _ = briefing(shop, RELATED).splitlines()

    assert title.startswith(f"- #{id_} (")
    assert title.endswith("ago, claude-code) Make the payment webhook idempotent")
    assert rest == [f"  {WORK['payments/webhook.py'][1]}", "  Files: payments/webhook.py"]


@pytest.mark.parametrize(
    "prompt", ["thanks!", "ok, go on", "Write a haiku about the sea", "Set up Helm charts", ""]
)
def test_small_talk_and_new_subjects_bring_nothing(shop, prompt):
    assert briefing(shop, prompt) == ""


def test_a_name_from_the_code_leads_to_the_file_that_defines_it(shop):
    (shop.project / "stats.py").touch()
    looked = Script(shop.project).prompt("Look into the slow admin page")
    looked.read("stats.py", "def build_totals():\n    pass").store(shop)

    assert "Files: stats.py" in briefing(shop, "build_totals returns None")


def test_it_works_in_a_script_without_spaces(shop):
    Script(shop.project).prompt("修复数据库连接池泄漏").edit("seo/sitemap.py").store(shop)
    Script(shop.project).prompt("更新首页的横幅图片").store(shop)

    assert "修复数据库连接池泄漏" in briefing(shop, "连接池又满了")


def test_a_file_that_has_gone_is_not_offered(shop):
    (shop.project / "payments/webhook.py").unlink()

    assert "idempotent" in briefing(shop, RELATED)
    assert "Files:" not in briefing(shop, RELATED)


def test_nothing_is_told_twice_until_a_compaction(shop):
    now = Script(shop.project).prompt(RELATED)
    start, prompt = now.payloads
    answered(shop, start)

    first, again = answered(shop, prompt), answered(shop, prompt)
    answered(shop, start | {"source": "compact"})

    assert "idempotent" in first
    assert again == ""
    assert answered(shop, prompt) == first


def test_what_the_start_has_told_of_a_piece_is_not_repeated(shop):
    told = briefing(shop, "The login rate limit is too strict")

    assert "Files: accounts/throttle.py" in told
    assert "five tries" not in told


def test_a_session_is_not_told_its_own_work_nor_anything_at_a_notification(shop):
    now = Script(shop.project).prompt("Profile the thumbnail queue").edit("q.py").store(shop)
    notification = f"<task-notification><summary>{RELATED}</summary></task-notification>"

    assert answered(shop, now.prompt("The thumbnail queue is still slow").payloads[-1]) == ""
    assert answered(shop, now.prompt(notification).payloads[-1]) == ""


@pytest.mark.parametrize("setting", [{"BRIEFING": False}, {"CONTEXT_TOKENS": 0}])
def test_a_setting_turns_it_off(shop, setting):
    shop.configure(**setting)

    assert briefing(shop, RELATED) == ""


def test_the_hook_the_route_and_the_command_agree_and_only_a_worker_answers_the_hook(shop):
    payload = Script(shop.project).prompt(RELATED).payloads[-1]
    expected = shop.run("context", "--prompt", RELATED).stdout.rstrip("\n")
    shop.start_worker()
    routed = shop.http(f"/api/context?project=blog&prompt={RELATED.replace(' ', '+')}")

    assert routed == (200, expected)
    assert answered(shop, payload) == expected
    shop.run("worker", "stop")
    with shop.no_worker():
        assert given(shop.hook(payload | {"session_id": "another"})) == ""


def test_a_prompt_waits_as_long_as_it_is_asked_to_for_a_worker_that_is_starting(shop):
    shop.start_worker()
    address = shop.home.run / "worker.address"
    (shop.home.run / "worker.starting").touch()
    coming = threading.Timer(1, address.rename(shop.root / "aside").rename, [address])
    coming.start()

    answer = shop.hook(Script(shop.project).prompt(RELATED).payloads[-1])

    coming.join()
    assert "webhook" in given(answer)


def test_what_failed_on_the_way_is_told_with_its_error_once(box):
    error = "sqlite3.IntegrityError: UNIQUE constraint failed"
    script = Script(box.project).prompt("Migrate the invoices").edit("migrate.py")
    script.bash("python migrate.py", error=f"Exit code 1\n{error}").edit("migrate.py")
    script.bash("python migrate.py", "done").reply("The invoices are migrated.").store(box)

    assert briefing(box, "Migrate the invoices again").count(error) == 1


def test_work_is_found_by_its_meaning(shop):
    shop.use_model()
    shop.run("catch-up")

    told = briefing(shop, "customers are billed twice")

    assert "idempotent" in told
    assert told.count("\n- #") == 1
    assert briefing(shop, "Add a dark mode") == ""


def test_a_briefing_that_came_too_late_for_its_hook_is_told_next_time(shop):
    payload = Script(shop.project).prompt(RELATED).payloads[-1]

    assert answered(shop, payload, patience=0) == ""
    assert "idempotent" in answered(shop, payload)


def test_a_failure_that_two_pieces_met_is_told_once(shop):
    for path in ("payments/refunds.py", "payments/disputes.py"):
        (shop.project / path).touch()
        script = Script(shop.project).prompt(f"Retry the payment webhook in {path}")
        script.bash("pytest", error="Exit code 1\nE   KeyError: 'STRIPE_KEY'\n1 failed in 0.1s")
        script.edit(path).bash("pytest", "3 passed in 0.1s").store(shop)

    text = briefing(shop, "Retry the payment webhook less often")

    assert "payments/refunds.py" in text
    assert "payments/disputes.py" in text
    assert text.count("Failed on the way: Ran tests: 1 failed (KeyError: 'STRIPE_KEY')") == 1


def test_a_replaced_decision_is_told_only_as_one_that_no_longer_holds(shop):
    first = Script(shop.project).prompt("Pick a session cache").edit("seo/sitemap.py")
    first.reply("I decided to use Redis for the session cache, because it is installed.").store(
        shop
    )
    then = Script(shop.project).prompt("Cut the hosting bill").edit("catalog/images.py")
    then.reply("I decided to use Memcached instead of Redis for the session cache.").store(shop)

    lines = briefing(shop, "Pick an expiry for the session cache").splitlines()

    (about_redis,) = [line for line in lines if "use Redis" in line]
    assert about_redis.startswith("  No longer holds: ")


def test_naming_a_files_test_does_not_hide_the_file(shop):
    assert "payments/webhook.py" in briefing(shop, "test_webhook.py fails for the payment webhook")


def test_a_file_of_secrets_is_not_offered(shop):
    (shop.project / "payments/.env").touch()
    script = Script(shop.project).prompt("Sign the payment webhook for refunds")
    script.edit("payments/.env").edit("payments/webhook.py").reply("It is signed now.").store(shop)

    told = briefing(shop, RELATED)

    assert "Files: payments/webhook.py" in told
    assert "payments/.env" not in told


@pytest.mark.parametrize(
    ("output", "is_told"),
    [
        ("Error: No tests found.", False),
        ("error: unrecognized subcommand 'tset'", False),
        ("ELIFECYCLE Test failed. See above for more details.", False),
        ("> vitest --fail-fast", False),
        ("error: the mock is offline\nTests  1 failed | 8 passed (9)", False),
        ("Error: the ledger is locked by another writer", True),
    ],
)
def test_a_failure_is_told_only_if_it_teaches_something(shop, output, is_told):
    script = Script(shop.project).prompt("Stop the payment webhook from timing out on refunds")
    script.bash("npm test", error=f"Exit code 1\n{output}").edit("payments/webhook.py")
    script.bash("npm test", "Tests  9 passed (9)").reply("Refunds are now queued.").store(shop)

    assert ("Failed on the way" in briefing(shop, RELATED)) == is_told
