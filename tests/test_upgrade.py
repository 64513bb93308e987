"""A release is installed and used, and then its files are replaced by this checkout's."""

import io
import json
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from memlog import processes
from tests.sandbox import CHECKOUT, MY_BLOG, eventually
from tests.scripts import Script

RELEASE = "5ea6e08"
AGENTS = ("claude-code", "codex", "gemini")  # that it knew


class Installation:
    """A Python of its own, which has the release and borrows our other packages."""

    def __init__(self, box):
        self.box, folder = box, box.root / "venv"
        venv.create(folder, symlinks=True)
        self.python = folder / "bin/python"
        site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
        (site / "borrowed.pth").write_text(
            "\n".join(path for path in sys.path if "-packages" in path)
        )
        self.package = site / "memlog"
        self.put_in_place(release(box.root / "release"))

    def put_in_place(self, source):
        """As pip does: the old files go, and the new ones have the time of their writing."""
        shutil.rmtree(self.package, ignore_errors=True)
        caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(source / "memlog", self.package, ignore=caches, copy_function=shutil.copy)

    def run(self, *arguments):
        command = [self.python, "-m", "memlog", *arguments, "--json"]
        done = subprocess.run(command, env=self.box.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def fire(self, payload):
        """The hook as it stands in the user's settings."""
        hooks = json.loads((self.box.config / "settings.json").read_text())["hooks"]
        command = hooks[payload["hook_event_name"]][0]["hooks"][0]["command"]
        data = json.dumps(payload).encode()
        return subprocess.check_output(command, shell=True, input=data, env=self.box.env).decode()

    def search_over_mcp(self, query):
        entry = json.loads((self.box.config / ".claude.json").read_text())["mcpServers"]["memlog"]
        server = StdioServerParameters(
            command=entry["command"], args=entry["args"], env=self.box.env | entry["env"]
        )

        async def search():
            async with Client(server) as client:
                result = await client.call_tool("search", {"query": query, "project": "*"})
                return result.content[0].text

        return anyio.run(search)


def release(folder):
    command = ["git", "-C", CHECKOUT, "archive", RELEASE, "memlog", "cli", "projections"]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy of memlog lacks the git history that holds {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    return folder


def test_an_upgrade_in_place_needs_no_second_install(box):
    memlog = Installation(box)
    for agent in AGENTS:
        memlog.run("install", "--agent", agent)
    memlog.run("import", MY_BLOG / "transcripts")
    old_worker = memlog.run("worker", "start")["pid"]
    for payload in Script(box.project).prompt("Add a sitemap").reply("It is there").payloads:
        memlog.fire(payload)
    eventually(lambda: box.sql("SELECT 1 FROM session_summaries WHERE request = 'Add a sitemap'"))
    prompts = "SELECT id, content FROM user_prompts"
    before = box.sql(prompts)

    memlog.put_in_place(CHECKOUT)

    start, *rest = Script(box.project).prompt("Add a newsletter").reply("It is sent").payloads
    assert "Add a sitemap" in memlog.fire(start)
    eventually(lambda: not (w := processes.find(box.home, "worker")) or w.pid != old_worker)
    for payload in rest:
        memlog.fire(payload)
    eventually(lambda: "Add a newsletter" in dict(box.sql(prompts)).values())
    assert set(before) < set(box.sql(prompts)), "the records keep their ids"
    assert "Add a newsletter" in memlog.fire(start | {"session_id": "next"})
    assert "migration" in memlog.search_over_mcp("migration")
    levels = {finding["check"]: finding["level"] for finding in memlog.run("doctor")["findings"]}
    assert [levels[agent] for agent in AGENTS] == ["warning"] * 3, "they lack the newer hooks"
    assert "error" not in levels.values()
    fixed = {f["check"]: f["level"] for f in memlog.run("doctor", "--fix")["findings"]}
    assert [fixed[agent] for agent in AGENTS] == ["ok"] * 3
