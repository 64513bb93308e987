import json
import subprocess
import sys

import pytest

from memlog.agents.claude_code.wiring import EVENTS
from tests.sandbox import CHECKOUT, Sandbox, eventually
from tests.scripts import Script

THEIRS = {
    "model": "opus",
    "env": {"GREETING": "héllo"},
    "hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}]},
}


@pytest.fixture
def settings(box):
    box.config.mkdir()
    path = box.config / "settings.json"
    path.write_text(json.dumps(THEIRS))
    return path


def commands(settings, event):
    return [
        hook["command"]
        for group in json.loads(settings.read_text())["hooks"][event]
        for hook in group["hooks"]
    ]


def test_install_twice_adds_our_hooks_once_and_uninstall_leaves_the_rest(box, settings):
    box.run("install")
    assert box.json("install") == {"changed": []}

    assert [len(commands(settings, event)) for event in EVENTS] == [
        1 + (e == "Stop") for e in EVENTS
    ]
    assert [json.loads(path.read_text()) for path in box.config.glob("settings.json.*")] == [THEIRS]
    assert list(box.project.iterdir()) == []

    Script(box.project).prompt("Keep me").store(box)
    box.run("uninstall")

    assert json.loads(settings.read_text()) == THEIRS
    assert json.loads((box.config / ".claude.json").read_text()) == {}
    assert list((box.config / "commands").iterdir()) == []
    assert box.sql("SELECT content FROM user_prompts") == [("Keep me",)]


@pytest.mark.parametrize("text", ['{"model": "opus",}', "[]", '{"hooks": {"Stop": "say done"}}'])
def test_settings_that_make_no_sense_are_left_untouched(box, settings, text):
    settings.write_text(text)

    done = box.run("install", check=False)

    assert done.returncode == 1
    assert str(settings) in done.stderr
    assert settings.read_text() == text
    assert list(box.config.iterdir()) == [settings]


def test_a_linked_file_with_a_bom_stays_linked_and_the_users_own_command_stays(box, settings):
    real = settings.rename(box.root / "dotfiles.json")
    real.write_bytes(b"\xef\xbb\xbf" + json.dumps(THEIRS, indent=2).replace("\n", "\r\n").encode())
    settings.symlink_to(real)
    (box.config / "commands").mkdir()
    (box.config / "commands/recall.md").write_text("mine")

    box.run("install")

    assert settings.is_symlink()
    assert json.loads(real.read_text())["env"] == THEIRS["env"]
    assert (box.config / "commands/recall.md").read_text() == "mine"


def test_the_wired_hook_finds_a_home_with_spaces_and_accents_unaided(tmp_path):
    with Sandbox(tmp_path / "José's files", home_name="mémoire $HOME") as box:
        box.run("install")
        (command,) = commands(box.config / "settings.json", "UserPromptSubmit")
        payload = json.dumps(Script(box.project).prompt("¿Qué tal?").payloads[-1])
        bare = {name: value for name, value in box.env.items() if name != "MEMLOG_HOME"}

        subprocess.run(command, shell=True, input=payload.encode(), env=bare, check=True)

        eventually(
            lambda: (
                box.home.tables.exists()
                and box.sql("SELECT content FROM user_prompts") == [("¿Qué tal?",)]
            )
        )


@pytest.mark.parametrize(
    "gone", [sys.executable, str(CHECKOUT / "memlog")], ids=["python", "package"]
)
def test_hooks_stay_harmless_once_memlog_is_gone(box, settings, gone):
    box.run("install")
    (command,) = commands(settings, "UserPromptSubmit")
    assert gone in command

    done = subprocess.run(
        command.replace(gone, "/gone"), shell=True, input=b"{}", capture_output=True
    )

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_nothing_is_written_if_one_of_the_files_cannot_be(box):
    box.config.mkdir()
    (box.config / "commands").write_text("in the way")

    done = box.run("install", check=False)

    assert "Nothing was changed" in done.stderr
    assert [path.name for path in box.config.iterdir()] == ["commands"]


def test_nothing_is_written_if_the_compressor_is_unknown(box):
    done = box.run("install", "--compressor", "magic", check=False)

    assert "There is no compressor" in done.stderr
    assert not (box.config / "settings.json").exists()


def test_uninstall_says_which_agent_it_has_left(box):
    box.run("install")

    assert "not installed in Codex" in box.run("uninstall", "--agent", "codex").stdout
    assert "is uninstalled." in box.run("uninstall", "--agent", "all").stdout
