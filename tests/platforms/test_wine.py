"""memlog in Windows Python, under Wine."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import PureWindowsPath

import pytest

from memlog.projections.vectors.models import WEIGHTS, model_file
from memlog.settings import Settings
from tests.platforms import TOOLS
from tests.sandbox import CHECKOUT, eventually
from tests.scripts import Script

USER = "C:\\Users\\José's files"


def windows_path(path):
    return str(PureWindowsPath("Z:", path))


class Windows:
    def __init__(self, root):
        self.drive = root / "wine/drive_c"
        self.env = {
            "PATH": os.defpath,
            "HOME": str(root),
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(root / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",
        }
        (root / "wine").mkdir()
        nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        for command in ("wineserver", "--persistent"), ("wine", "winecfg", "-v", "win10"):
            subprocess.run(command, env=self.env, check=True, **nowhere)
        # Wine's own C library lacks what numpy calls.
        self.env["WINEDLLOVERRIDES"] += ";ucrtbase=n,b"
        (TOOLS / "windows/Lib/site-packages/memlog.pth").write_text(windows_path(CHECKOUT))

    def begin(self, name):
        self.folder = f"{USER}\\{name}"
        self.local(f"{self.folder}\\blog").mkdir(parents=True)
        self.env |= {
            "MEMLOG_HOME": f"{self.folder}\\memlog",
            "CLAUDE_CONFIG_DIR": f"{self.folder}\\claude",
            "MEMLOG_WORKER_PORT": "0",
            "MEMLOG_EMBEDDING_MODEL": "C:\\no-model",
        }
        self.home = self.local(f"{self.folder}\\memlog")
        return self

    def local(self, path):
        return self.drive.joinpath(*PureWindowsPath(path).parts[1:])

    def run(self, *command, stdin=b""):
        """Wine hands its own pipes on to a worker that the command starts, so they stay open."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        cwd = self.local(f"{self.folder}\\blog")
        with subprocess.Popen(["wine", *command], env=self.env, cwd=cwd, **pipes) as process:
            process.stdin.write(stdin)
            process.stdin.close()
            process.wait(600)
            for pipe in process.stdout, process.stderr:
                os.set_blocking(pipe.fileno(), False)
            printed, errors = process.stdout.read() or b"", process.stderr.read() or b""
        assert process.returncode == 0, (printed + errors).decode(errors="replace")
        return printed.decode()

    def python(self, *arguments, **options):
        return self.run(TOOLS / "windows/python.exe", *arguments, **options)

    def memlog(self, *arguments, **options):
        return self.python("-m", "memlog", *arguments, **options)

    def fire(self, script):
        """As Claude Code does. Returns the answers."""
        hooks = json.loads(self.local(f"{self.folder}\\claude\\settings.json").read_bytes())[
            "hooks"
        ]
        return [
            self.run(hook["command"], *hook["args"], stdin=json.dumps(payload).encode())
            for payload in script.payloads
            for hook in hooks[payload["hook_event_name"]][0]["hooks"]
        ]


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    machine = Windows(tmp_path_factory.mktemp("windows"))
    yield machine
    subprocess.run(["wineserver", "--kill"], env=machine.env)  # of this prefix alone


@pytest.fixture
def windows(machine, request):
    yield machine.begin(request.node.name[5:25])
    machine.memlog("worker", "stop")


def test_a_session_is_recorded_told_and_found(windows):
    windows.memlog("install")
    project = f"{windows.folder}\\blog"

    windows.fire(
        Script(project).prompt("Add a 日本語 sitemap").edit("sitemap.py").reply("Done → ✓")
    )
    eventually(lambda: "Done → ✓" in windows.memlog("search", "sitemap"))

    def context():  # a hook gives up on a machine that is too slow
        (answer,) = windows.fire(Script(project))
        return json.loads(answer).get("hookSpecificOutput")

    assert "日本語 sitemap" in eventually(context, 300)["additionalContext"]
    findings = json.loads(windows.memlog("doctor", "--json"))["findings"]
    assert {f["check"] for f in findings if f["level"] != "ok"} <= {"vectors", "model"}
    windows.memlog("replay", "tables", "keyword")


def test_an_excluded_project_is_left_out_however_its_path_is_spelt(windows):
    windows.memlog("install")
    settings = {"EXCLUDED_PROJECTS": ["c:/users/*/*/PRIVATE*"]}
    (windows.home / "settings.json").write_text(json.dumps(settings))

    windows.fire(Script(f"{windows.folder}\\private").prompt("A secret plan"))
    windows.fire(Script(f"{windows.folder}\\blog").prompt("An open plan"))

    exported = eventually(lambda: "An open plan" in (text := windows.memlog("export")) and text)
    assert "A secret plan" not in exported


def test_the_vectors_survive_a_stop_and_a_purge_leaves_nothing(windows):
    model = windows.local(f"{windows.folder}\\model")
    model.mkdir()
    for name, names in ("model.onnx", WEIGHTS), ("tokenizer.json", ["tokenizer.json"]):
        shutil.copy(model_file(Settings().embedding_model, *names), model / name)
    windows.env["MEMLOG_EMBEDDING_MODEL"] = f"{windows.folder}\\model"
    windows.memlog("import", windows_path(CHECKOUT / "fixtures/my-blog/transcripts"))
    windows.memlog("catch-up")
    generations = sorted(path.name for path in (windows.home / "chroma").iterdir())

    windows.memlog("worker", "stop")
    windows.memlog("replay", "--check")

    assert sorted(path.name for path in (windows.home / "chroma").iterdir()) == generations
    found = json.loads(windows.memlog("search", "migration", "--project", "my-blog", "--json"))
    assert not found["degraded"]
    with suppress(AssertionError):  # on a busy machine it comes up later than this waits
        windows.memlog("worker", "start")
    windows.memlog("forget", "--project", "my-blog", "--yes")
    windows.memlog("purge", "--yes")
    windows.memlog("worker", "stop")
    files = [path for path in windows.home.rglob("*") if path.is_file()]
    assert [path for path in files if b"FOREIGN KEY constraint" in path.read_bytes()] == []


def test_the_distiller_runs_claude_cmd_with_its_arguments_whole(windows):
    folder = windows.local(windows.folder)
    (folder / "client.py").write_text(
        "import json, sys\n"
        "schema = json.loads(sys.argv[sys.argv.index('--json-schema') + 1])\n"
        "print(json.dumps({'is_error': False, 'structured_output': schema}))\n"
    )
    python = windows_path(TOOLS / "windows/python.exe")
    (folder / "claude.cmd").write_text(f'@"{python}" "%~dp0client.py" %*\r\n')
    windows.env["WINEPATH"] = windows.folder
    script = """
import json
from memlog.distill.answer import Answer
from memlog.distill.backends import claude, protocol
question = protocol.Question(
    model="m", instructions="a\\nb", document="", timeout=60, api_key="", claude_path="claude"
)
result = claude.ask(question)
assert isinstance(result, protocol.Completed), ascii(result)
assert json.loads(result.text) == Answer.model_json_schema()
"""

    windows.python("-", stdin=script.encode())
