import shutil

import pytest
from msgspec.structs import replace

from memlog.events import Place
from memlog.places import bare_remote, observe
from memlog.projections.grouping import group
from tests.git import git, repository
from tests.scripts import Script


def work_in(box, folder, prompt="Work"):
    Script(folder).prompt(prompt).edit("a.py").store(box)


def projects(box):
    return sorted((p["name"], p["sessions"]) for p in box.json("project", "list")["projects"])


def test_worktrees_subfolders_and_clones_are_one_project(box):
    shop = repository(box.root / "shop")
    (shop / "api").mkdir()
    git(shop, "worktree", "add", box.root / "hotfix")
    git(box.root, "clone", shop, "elsewhere/shop-2")
    git(box.root, "clone", shop, "unseen")
    for folder in (
        shop / "api",
        box.root / "hotfix",
        box.root / "elsewhere/shop-2",
        shop / "deleted",
    ):
        work_in(box, folder)

    assert projects(box) == [("shop", 4)]
    assert box.sql("SELECT files_modified FROM observations ORDER BY id LIMIT 2") == [
        ('["api/a.py"]',),
        ('["a.py"]',),
    ]
    assert "## Where the work stands" in box.run("context", cwd=box.root / "unseen").stdout


def test_git_is_not_asked_again_and_again_about_a_shallow_clone(box, monkeypatch):
    shop = repository(box.root / "shop")
    git(shop, "commit", "--allow-empty", "-m", "More")
    git(box.root, "clone", "--depth=1", shop.as_uri(), "shallow")
    monkeypatch.setattr("memlog.places._FRESH_SECONDS", float("inf"))
    place = observe(str(box.root / "shallow"))
    monkeypatch.setenv("PATH", "")

    assert place.git_dir and not place.commit
    assert observe(place.path) == place


def test_a_folder_stays_one_project_when_it_becomes_a_repository(box):
    work_in(box, box.project)
    git(box.project, "init")
    work_in(box, box.project)
    work_in(box, repository(box.project))

    assert projects(box) == [("blog", 3)]


def test_two_repositories_of_one_name_stay_apart_until_they_are_merged(box):
    first, second = repository(box.root / "a/api"), repository(box.root / "b/api")
    work_in(box, first, "Add invoices")
    work_in(box, second, "Add weather")

    ambiguous = box.run("context", "--project", "api", check=False)
    assert ambiguous.returncode == 1
    assert str(first) in ambiguous.stderr
    assert str(second) in ambiguous.stderr
    assert "weather" not in box.run("context", cwd=first).stdout

    box.run("project", "rename", first, "billing")
    assert projects(box) == [("api", 1), ("billing", 1)]
    box.run("project", "merge", "api", "billing")
    shutil.rmtree(second)
    box.run("replay", "--check", "tables", "keyword")

    assert projects(box) == [("billing", 2)]
    found = box.json("search", "weather", "--mode", "keyword", "--type", "prompt", cwd=first)
    assert [hit["project"] for hit in found["results"]] == ["billing"]


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:team/shop.git",
        "https://user:hunter2@example.com/team/shop",
        "ssh://git@example.com:22/team/shop.git/",
    ],
)
def test_a_remote_is_recorded_in_one_form_without_credentials(url):
    assert bare_remote(url) == "example.com/team/shop"


def publish(folder, remote):
    git(folder, "config", "remote.origin.url", f"git@example.com:{remote}.git")


def test_copies_of_one_template_stay_apart_and_a_fork_does_not(box, monkeypatch):
    monkeypatch.setattr("memlog.places._FRESH_SECONDS", 1e-6)
    starter = repository(box.root / "starter")
    for folder in ("acme", "globex", "fork", "unpublished"):
        git(box.root, "clone", starter, folder)
    for folder in ("acme", "globex"):
        for remote in ("maker/site", f"{folder}/site"):
            publish(box.root / folder, remote)
            work_in(box, box.root / folder)
    publish(box.root / "fork", "me/site")
    git(box.root / "fork", "remote", "add", "upstream", "https://example.com/acme/site")
    git(box.root, "clone", "globex", "local")
    for folder in ("fork", "local", "unpublished"):
        work_in(box, box.root / folder)

    assert projects(box) == [("acme", 3), ("globex", 3), ("unpublished", 1)]
    *_, first, second = box.run("project", "list").stderr.splitlines()[0].strip("`.").split()
    box.run("project", "merge", first, second)
    assert projects(box) == [("acme", 6), ("unpublished", 1)]


def test_a_home_of_dotfiles_does_not_take_in_the_folders_below_it(box):
    repository(box.user)
    (box.user / "letters").mkdir()
    for folder in (box.user, box.user / "letters", box.user / "gone"):
        work_in(box, folder)
    stored = Place(path="/home/ann/a", root="/home/ann", git_dir="/home/ann/.git", commit="c0")
    earlier = group({stored: 1, replace(stored, path="/home/ann/b"): 2}, [])

    assert projects(box) == [("gone", 1), ("letters", 1), ("user", 1)]
    assert [project.name for project in earlier.values()] == ["a", "b"]


def test_a_file_is_found_by_its_name_whatever_other_projects_have(box):
    Script(box.project).prompt("Mine").edit("src/config.py").store(box)
    Script(box.root / "other").prompt("Theirs").edit("config.py").store(box)

    assert [visit["reasons"] for visit in box.json("file", "config.py")["results"]] == [["Mine"]]
    assert len(box.json("search", "--file", "config.py", "--all-projects")["results"]) == 2
    assert "typo" in box.run("file", "a.py", "--project", "typo", check=False).stderr


def test_a_missing_folder_does_not_stand_for_the_repository_above_it(box):
    work_in(box, repository(box.root / "work"))

    refusal = box.run("forget", "-p", box.root / "work/shop", "--yes", check=False)

    assert "Nothing is recorded for a project" in refusal.stderr
