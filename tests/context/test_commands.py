import pytest

from memlog.events import Place
from memlog.projections.rules.recipes import recipes_in
from tests.context.telling import section
from tests.scripts import Script

SHOP = Place(path="/work/shop")


def offered(script, cwd=""):
    return [(recipe.text, recipe.folder) for recipe in recipes_in(script, SHOP, cwd)]


@pytest.mark.parametrize(
    "command",
    [
        "just test",
        "cargo test --release",
        "cargo run",
        "./gradlew testDebugUnitTest",
        "MIX_ENV=test mix ecto.migrate",
        "bash scripts/run-tests.sh",
        "bin/check",
        "uv run python manage.py migrate",
        "sbt compile",
        "pnpm --filter web exec tsc --noEmit",
        "source .venv/bin/activate && pytest -q",
        "conda activate shop && pytest -c pytest.ini",
        "nvm use 20 && npm test",
        "docker compose run --rm web python manage.py migrate",
        "docker compose exec web pytest",
        "dotnet build -c Release",
        "mvn clean install",
        "lein test",
        "yarn workspace web test",
        "go generate ./...",
    ],
)
def test_a_task_of_any_ecosystem_is_offered_as_it_was_typed(command):
    assert offered(command) == [(command, ".")]


@pytest.mark.parametrize(
    "command",
    [
        "make deploy",
        "npm run build:deploy",
        "npx prisma migrate reset",
        "php artisan migrate:fresh",
        "alembic downgrade base",
        "RAILS_ENV=production rails db:migrate",
        "docker build --push .",
        "rm -rf build",
        "mkdir build",
        "git checkout dev",
        "grep -rn test src",
        "python3 -c 'import test'",
        "ssh box make test",
        "TOKEN=[redacted:token] make test",
        "cd /elsewhere && make test",
        "./migrate.sh | tail -3",
        "./migrate.sh; echo $?",
        "bin/check || echo failed",
        "npm run dev &",
        "rsync -a build host:/var/www",
        "dropdb test",
        "docker rmi test",
        "killall server",
        "heroku run rails db:migrate",
        "flyway clean migrate",
        "./gradlew buildAndDeploy",
        "make build redeploy",
        "make resetdb migrate",
        "cd infra/production && make start",
        "npm uninstall lint-staged",
        "pip install build",
        "tar czf site.tgz build",
        "rails generate model User",
        "alembic stamp head",
        "python manage.py migrate shop 0001",
    ],
)
def test_what_destroys_deploys_or_cannot_be_repeated_is_never_offered(command):
    assert offered(command) == []


def test_a_command_comes_with_its_folder_and_without_its_plumbing():
    assert offered("cd /work/shop/web && npm test 2>&1 | tail -5") == [("npm test", "web")]
    assert offered("npm test", cwd="/work/shop/web") == [("npm test", "web")]


def test_only_what_worked_is_told_and_a_form_that_stopped_working_gives_way(box):
    for _ in range(3):
        Script(box.project).prompt("Check").bash("pytest", "3 passed in 0.1s").store(box)
    later = Script(box.project).prompt("Check again")
    later.bash("pytest", error="Exit code 127\npytest: command not found")
    later.bash("uv run pytest tests/", "3 passed in 0.1s")
    later.bash("make lint", error="Exit code 2\nmake: *** No rule to make target 'lint'.").store(
        box
    )

    assert section(box, "Commands").splitlines()[:2] == ["- `uv run pytest tests/`"]


def test_a_command_whose_tests_failed_until_an_edit_is_still_told(box):
    Script(box.project).prompt("Check").bash("go test ./...", "ok  \tshop").store(box)
    later = Script(box.project).prompt("Add tax").bash("go test ./...", error="--- FAIL: TestTax")
    later.edit("tax.go").bash("go test -v ./...", "ok  \tshop").store(box)

    assert section(box, "Commands").splitlines()[0] == "- `go test ./...`"


def test_a_command_is_not_given_up_for_one_that_leaves_out_its_failing_test(box):
    Script(box.project).prompt("Check").bash("pytest -q", "3 passed in 0.1s").store(box)
    later = Script(box.project).prompt("Check again")
    later.bash("pytest -q", error="FAILED test_a.py::test_x\n1 failed, 2 passed in 0.1s")
    later.bash("pytest -q --deselect=test_a.py::test_x", "2 passed in 0.1s")
    later.bash("pytest -q -k test_y", "1 passed in 0.1s").store(box)

    assert section(box, "Commands").splitlines() == ["- `pytest -q`"]


@pytest.mark.parametrize(("top", "said"), [(".", ""), ("js", " (in js/)")])
def test_a_command_that_names_its_package_is_given_for_the_top_of_its_workspace(box, top, said):
    script = Script(box.project).prompt("Check the kiosk")
    script.bash(f"cd {top} && pnpm --filter kiosk lint")
    script.bash(f"cd {top}/native && pnpm --filter kiosk build").store(box)

    assert sorted(section(box, "Commands").splitlines()[:2]) == [
        f"- `pnpm --filter kiosk {task}`{said}" for task in ("build", "lint")
    ]


def test_a_script_that_was_only_parsed_is_not_offered():
    assert offered("bash -n scripts/start.sh") == []
