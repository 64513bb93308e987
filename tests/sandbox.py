"""A scratch user with a memlog of their own, driven as people and agents drive it."""

import json
import os
import sqlite3
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import closing, suppress
from pathlib import Path

import psutil

from memlog import processes
from memlog.agents.commands import hook_command
from memlog.home import Home
from tests import forking

CHECKOUT = Path(__file__).parent.parent
SHARED = CHECKOUT.parent / "shared"
MY_BLOG = CHECKOUT / "fixtures/my-blog"

_NETWORK = (
    "HF_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "SSL_CERT_",
    "REQUESTS_CA",
    "NODE_EXTRA_CA",
)
_INHERITED = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "HF_HOME": str(CHECKOUT / ".tools/models"),  # one model cache for all tests
    **{name: value for name, value in os.environ.items() if name.upper().startswith(_NETWORK)},
}
_NO_MODEL = "/no-model"


class Sandbox:
    """It has no embedding model until `use_model`, since the vector process is slow to start."""

    def __init__(self, root, home_name="memlog"):
        self.root = Path(root).resolve()
        self.user, self.project = self.root / "user", self.root / "blog"
        self.config = self.user / ".claude"
        self.home = Home(self.root / home_name)
        for folder in (self.user, self.project):
            folder.mkdir(parents=True, exist_ok=True)
        self.env = {
            **_INHERITED,
            "LANG": "C.UTF-8",
            "HOME": str(self.user),
            "CLAUDE_CONFIG_DIR": str(self.config),
            "MEMLOG_HOME": str(self.home.path),
            "MEMLOG_WORKER_PORT": "0",
            "MEMLOG_EMBEDDING_MODEL": _NO_MODEL,
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill_processes()

    def kill_processes(self):
        while left := self.processes():
            for process in left:
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(0.02)

    def use_model(self):
        """For the processes started from now on."""
        del self.env["MEMLOG_EMBEDDING_MODEL"]
        os.environ.pop("MEMLOG_EMBEDDING_MODEL", None)

    def configure(self, **settings):
        self.home.create().settings.write_text(json.dumps(settings))

    def run(self, *arguments, check=True, cwd=None, env=None):
        """The `memlog` command."""
        arguments = list(map(str, arguments))
        how = {"cwd": cwd or self.project, "env": self.env | (env or {}), "timeout": 240}
        done = forking.run(arguments, **how) or subprocess.run(
            [sys.executable, "-m", "memlog", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            **how,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def hook(self, payload, event=None, agent="claude-code", env=None):
        """Fire the hook as `install` wires it, and return its answer."""
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        command = hook_command(self.home, agent, event or payload["hook_event_name"])
        done = subprocess.run(
            command,
            shell=True,
            input=data,
            capture_output=True,
            env=self.env | (env or {}),
            timeout=60,
        )
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout or "{}")

    def no_worker(self):
        """Within this, hooks only spool: they take the lock that we hold for a worker's."""
        return self.home.create().lock("worker")

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.home.tables)) as db:
            return db.execute(query, values).fetchall()

    def start_worker(self):
        """Returns its URL."""
        return f"http://127.0.0.1:{self.json('worker', 'start')['port']}"

    def http(self, path, body=None, headers=None):
        """The status and the body of the running worker's answer; a POST if there is a `body`."""
        port = processes.find(self.home, processes.WORKER).port
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"} | (headers or {})
        request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", data, headers)
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request, timeout=120
            )
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            text = response.read().decode()
            return response.status, json.loads(text) if "json" in response.headers.get(
                "content-type", ""
            ) else text

    def processes(self, module="memlog"):
        """The background processes that memlog started for this home, and no others."""
        found = []
        for process in psutil.process_iter(["cmdline"]):
            with suppress(psutil.Error):
                runs_module = module in " ".join(process.info["cmdline"] or ())
                if (
                    runs_module
                    and process.pid != os.getpid()
                    and process.environ().get("MEMLOG_HOME") == str(self.home.path)
                ):
                    found.append(process)
        return found

    def files_holding(self, text):
        """The files under the home in which these bytes stand."""
        files = (path for path in self.home.path.rglob("*") if path.is_file())
        return [
            path.relative_to(self.home.path) for path in files if text.encode() in path.read_bytes()
        ]


def eventually(condition, seconds=60):
    """Returns its first true value. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(sqlite3.OperationalError):
            if value := condition():
                return value
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
