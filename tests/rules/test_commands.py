import pytest

from memlog.session.calls.reading import Commit, PullRequest, settles
from tests.rules.calls import call, fail, run, text_of

PYTEST = """\
tests/test_cart.py ..F
E       KeyError: 'price'
FAILED tests/test_cart.py::TestCart::test_total[eur] - KeyError: 'price'
========= 1 failed, 15 passed in 0.31s ========="""
UNITTEST = """\
FAIL: test_total (tests.test_cart.Cart.test_total)
AssertionError: 3 != 4

Ran 16 tests in 0.002s

FAILED (failures=1)"""
JEST = """\
FAIL src/cart.test.js
    ✕ test_total (4 ms)
  ● Cart › test_total
Test Suites: 1 failed, 2 passed, 3 total
Tests:       1 failed, 15 passed, 16 total"""
VITEST = """\
 \x1b[31mFAIL\x1b[0m  src/cart.test.ts > Cart > test_total
 Test Files  1 failed | 2 passed (3)
      Tests  1 failed | 15 passed (16)"""
CARGO = """\
test test_total ... FAILED
test result: FAILED. 10 passed; 1 failed; 0 ignored; 0 measured
test result: ok. 5 passed; 0 failed; 0 ignored; 0 measured"""
GO = "--- PASS: TestOther (0.00s)\n" * 15 + (
    "--- FAIL: test_total (0.00s)\n    --- FAIL: test_total/eur (0.00s)\nFAIL\tshop/cart\t0.1s"
)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("uv run --with pytest-cov pytest -q", PYTEST),
        ("uv run --directory api pytest", PYTEST),
        ("python3.12 -u -m pytest", PYTEST),
        ("cd api && CI=1 timeout 60 .venv/bin/python -m pytest", PYTEST.replace("\n", "\r\n")),
        ("make -C api test", PYTEST),
        ("python3 -m unittest", UNITTEST),
        ("npm test", JEST),
        ("pnpm exec vitest run", VITEST),
        ("cargo test", CARGO),
        ("mise run test:ci", GO),
        (["bash", "-lc", "go test -v ./..."], GO),
    ],
)
def test_a_test_run_gives_its_counts_and_failing_names(command, output):
    reading = fail(command, output)

    assert reading.wording.title == "Ran tests: 15 passed, 1 failed (test_total)"
    assert (reading.check, reading.passed) == ("tests", False)


def test_the_output_decides_when_a_pipe_hides_the_exit_status():
    assert not run("pytest | tail -5", PYTEST).passed
    assert not run("mypy . | head", 'a.py:3: error: Name "x" is not defined').passed
    assert fail("go test ./... | grep FAIL", "Exit code 1").passed


def test_long_test_output_keeps_a_failure_from_its_middle():
    lines = [f"tests/test_cart.py::test_case_number_{n} PASSED   [ 50%]" for n in range(200)]
    lines[100] = "FAILED tests/test_cart.py::test_rounding - assert 1 == 2"
    output = "\n".join([*lines, "=== 1 failed, 199 passed in 2s ==="])

    text = text_of(fail("pytest -v", output))

    assert "199 passed, 1 failed (test_rounding)" in text


@pytest.mark.parametrize(
    "output",
    [
        " 5 pass\n 2 fail\nRan 7 tests across 2 files.",
        "# tests 7\n# pass 5\n# fail 2",
        "FAILED | 5 passed | 2 failed (8ms)",
        "7 examples, 2 failures",
        "7 runs, 9 assertions, 1 failures, 1 errors, 0 skips",
        "1 doctest, 6 tests, 2 failures",
        "Tests run: 7, Failures: 2, Errors: 0, Time elapsed: 1 s - in A\n"
        "[ERROR] Tests run: 7, Failures: 2, Errors: 0, Skipped: 0",
        "Failed!  - Failed:     2, Passed:     5, Skipped:     0, Total:     7",
        "Tests: 7, Assertions: 9, Failures: 2.",
    ],
)
def test_the_counts_of_other_runners_are_read(output):
    assert run("make test | tail", output).wording.title == "Ran tests: 5 passed, 2 failed"


def test_an_error_that_tests_log_is_no_verdict():
    logged = "error: Database connection failed\n    at connect (db.ts:3)"

    assert run("bun test", f"{logged}\n 5 pass\n 0 fail").wording.title == "Ran tests: 5 passed"
    assert run("bun test | head", logged).check == ""
    assert not run("bun run test | tail", f'{logged}\nscript "test" exited with code 1').passed


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("mypy . || true", "bash: mypy: command not found"),
        ("make build 2>&1 | tail", "make: *** No rule to make target 'build'.  Stop."),
        ("npm test | tail", 'npm error Missing script: "test"'),
        ("python -m pytest | tail", "/usr/bin/python: No module named pytest"),
    ],
)
def test_a_check_that_could_not_start_has_not_passed(command, output):
    assert not run(command, output).passed


def test_a_call_without_an_outcome_claims_nothing():
    reading = run("pytest && git commit -qm Tidy", outcome="unknown")

    assert (reading.check, reading.commits) == ("", ())
    assert reading.wording.title.startswith("Began to run pytest")


def test_a_pull_request_opened_through_mcp_is_one():
    tool = "mcp__github__create_pull_request"

    reading = call("other", f'{{"url": "{LINK}"}}', tool=tool, title="Coupons", head="coupons")

    assert reading.pull_requests == (PullRequest("opened", 7, "Coupons", LINK, "", "coupons"),)


def test_a_chain_fails_as_the_check_that_failed_and_passes_as_all_of_them():
    chain = "make lint && make test"
    failure = fail(chain, "cart.go:3:1: total is unused\nmake: *** [lint] Error 1")

    assert failure.wording.title == "Lint found 1 problem: total is unused"
    assert failure.wording.narrative == "At cart.go:3:1"
    assert settles(run(chain, "3 passed in 1s").check, failure.check)
    assert not settles(run("make test", "3 passed in 1s").check, failure.check)


def test_a_plain_command_is_a_check_but_a_look_around_is_not():
    failure = fail("python3 migrate.py", "Traceback (most recent call last):\nOSError: disk full")

    assert failure.wording.title == "python3 migrate.py failed: OSError: disk full"
    assert failure.check == run("cd /home/dev/shop && python migrate.py 2>&1").check != ""
    assert failure.check == run('python3 migrate.py && git commit -qm "Migrate"').check
    assert failure.check != run("python3 seed.py").check
    assert fail("ls nowhere", "ls: nowhere: No such file or directory").check == ""
    assert run("git status | grep x").check == ""


def test_a_program_that_fails_after_its_build_is_not_a_failed_build():
    reading = fail("go build -o app . && ./app serve", "Error: port 80 is in use")

    assert (reading.check, reading.error) == ("app serve", "Error: port 80 is in use")


@pytest.mark.parametrize(
    "template",
    [
        "src/cart.go:{0}:{0}: undefined: Total",
        "OSError: cannot open /tmp/run{0}/db after {0}.5s",
        "TypeError: <Cart at 0x7f{0}> is not callable (line {0})",
    ],
)
def test_an_error_is_known_again_despite_what_varies(template):
    first, second = (fail("./start", template.format(number)).error for number in (12, 345))

    assert first == second != ""


@pytest.mark.parametrize(
    "output", ["", "exit status 1", "FAIL", "Error: command failed", "make: *** [all] Error 2"]
)
def test_a_vague_error_has_no_signature(output):
    assert fail("./start", f"Exit code 1\n{output}").error == ""


def test_a_commit_is_titled_by_its_subject_and_explained_by_its_body():
    script = """git commit -m "$(cat <<'EOF'
Fix the "total" of an empty cart; don't crash

It divided by zero.

Co-Authored-By: Bot <bot@example.com>
EOF
)" && git push"""

    reading = run(script)

    assert reading.wording.title == 'Committed: Fix the "total" of an empty cart; don\'t crash'
    assert reading.wording.narrative == "It divided by zero."
    assert (reading.weight, reading.wording.type) == (3, "bugfix")


@pytest.mark.parametrize(
    "reading",
    [
        fail("git commit -m Tidy", "nothing to commit, working tree clean"),
        run("git commit -m Tidy || true", "nothing to commit, working tree clean"),
        run("echo 'git commit -m Tidy'", "[main 1234567] Tidy"),
        run("git commit -m Tidy", outcome="declined"),
    ],
)
def test_a_commit_that_did_not_happen_is_not_one(reading):
    assert reading.weight < 3
    assert reading.commits == ()


def test_each_commit_of_a_script_has_its_own_message():
    script = "git commit -am Tidy -m 'It was long.' && git commit -F - <<EOF\nRound\n\nUp.\nEOF"

    reading = run(script, "[main (root-commit) 1234567] Tidy\n[detached HEAD 89abcde] Round")

    assert reading.commits == (
        Commit("Tidy", "It was long.", "1234567", "main"),
        Commit("Round", "Up.", "89abcde", ""),
    )


LINK = "https://example.com/a/b/pull/7"


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        (
            "git commit -qm Add && gh pr create -t Coupons -b \"$(cat <<'EOF'\nWhy.\nEOF\n)\"",
            LINK,
            [PullRequest("opened", 7, "Coupons", LINK, "Why.")],
        ),
        ("gh pr merge 7 --squash", "", [PullRequest("merged", 7)]),
        ("gh pr merge 12-coupons", "", [PullRequest("merged", branch="12-coupons")]),
        ("gh pr merge -d", "Merged pull request a/b#7 (x)", [PullRequest("merged", 7)]),
        ("glab mr close 7", "", [PullRequest("closed", 7)]),
        ("gh pr merge 7 --auto", "", []),
        ("gh pr merge 7 | tail", "X Pull request #7 is not mergeable", []),
        ("gh pr create -t Coupons | tail", f"a pull request already exists:\n{LINK}", []),
        ("gh pr view 7", LINK, []),
    ],
)
def test_pull_requests_are_known_by_what_was_done_to_them(command, output, expected):
    assert list(run(command, output).pull_requests) == expected


@pytest.mark.parametrize(
    ("command", "output", "title"),
    [
        ("npm install -D zod vitest", "", "Installed zod, vitest"),
        ("uv sync", "", "Installed the dependencies with uv"),
        ("git push", "   1a..2b  main -> main", "Pushed main"),
        ("git switch -c coupons", "", "Created branch coupons"),
        ("gh pr create -t Coupons", "https://example.com/a/b/pull/7", "Opened PR #7: Coupons"),
        ("pnpm --filter web exec tsc", "", "Ran the type check: clean"),
        ("npx tsc --noEmit", "", "Ran the type check: clean"),
        ("ruff check --fix", "Found 2 errors (2 fixed, 0 remaining).", "Ran lint: clean"),
        ("pytest --version", "pytest 8", "Ran pytest --version"),
    ],
)
def test_common_commands_say_what_they_did(command, output, title):
    assert run(command, output).wording.title == title


def test_a_description_becomes_the_title():
    reading = run("./sync --all", description="Sync prices")
    assert reading.wording.title == "Sync prices"
    assert (
        run("./sync", description="Check and update prices").wording.title
        == "Check and update prices"
    )


@pytest.mark.parametrize(
    "command",
    ["cat shop/db.py", "sed -n '1,80p' shop/db.py", "cd shop && nl -ba db.py | head -n 80"],
)
def test_a_shell_command_that_reads_is_a_read(command):
    reading = run(command, "def connect():\n    pass")

    assert reading.wording.title == "Read shop/db.py (connect)"
    assert reading.wording.files_read == ("shop/db.py",)


def test_a_shell_search_names_what_it_found():
    reading = run("rg -n -g '*.py' connect shop", "shop/db.py:1:def connect():")

    assert reading.wording.title == "Searched for connect: found in shop/db.py"
    assert fail("rg nothing").wording.title == "Searched for nothing: nothing found"


@pytest.mark.parametrize(
    "command",
    [
        "sed -i '' 's/a/b/' db.py",
        "sed -i -e s/a/b/ -e s/c/d/ db.py",
        "cat > db.py <<EOF\nrm -rf x\npytest\nEOF",
        "git rm db.py",
    ],
)
def test_a_shell_command_that_writes_modifies_its_file_only_if_it_succeeds(command):
    assert run(command).wording.files_modified == ("db.py",)
    assert fail(command).wording.files_modified == ()


def test_the_heading_of_a_package_is_not_taken_for_its_error():
    output = (
        "shop/auto.go:1: : # example.com/shop [example.com/shop.test]\n"
        'shop/cart.go:9:2: "os/exec" imported and not used (typecheck)\n1 issues:'
    )
    reading = fail("golangci-lint run", output)

    assert reading.wording.title.startswith('Lint found 1 problem: "os/exec" imported and not used')
    assert reading.error.startswith("shop/cart.go")


@pytest.mark.parametrize(
    "line", ["FAIL\texample.com/shop\t1.204s", "mise ERROR Run with --verbose for more information"]
)
def test_a_line_that_ends_every_failure_has_no_signature(line):
    assert fail("go test ./...", line).error == fail("./start", line).error == ""
