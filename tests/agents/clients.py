"""The real clients, set up in a sandbox as their user would, with nothing sent out."""

import json
import subprocess

import tomlkit

from tests.agents.models import Model
from tests.conftest import missing
from tests.rig.mock_api import MockAPI, call
from tests.sandbox import CHECKOUT

_CODEX_CONFIG = """
model_provider = "mock"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 60000  # the script calls a tool at once, as no model would
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, apps = false, daemon_auto_start = false, daemon_updates = false }

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1"
env_key = "MOCK_KEY"
"""
_GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-pro"},
}


class _Client:
    def __init__(self, box, name, folder="", prefix=""):
        self.box, self.folder = box, box.user / (folder or f".{name}")
        self.program = CHECKOUT / ".tools" / prefix / "node_modules/.bin" / name
        if not self.program.exists():
            missing(f"{name} is not installed in .tools; `make test` does that with npm")
        self.folder.mkdir(parents=True)

    def _run(self, *arguments, **variables):
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.box.project,
            env=self.box.env | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
        assert done.returncode == 0, done.stderr


class Codex(_Client):
    def __init__(self, box):
        super().__init__(box, "codex")
        self._config = self.folder / "config.toml"
        self._config.write_text(_CODEX_CONFIG)
        box.run("install", "--agent", "codex")

    def hooks(self):
        """What Codex lists under /hooks."""
        requests = (
            ("initialize", {"clientInfo": {"name": "test", "version": "1"}}),
            ("hooks/list", {"cwds": [str(self.box.project)]}),
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([self.program, "app-server"], env=self.box.env, **pipes) as server:
            for method, params in requests:
                request = {"id": method, "method": method, "params": params}
                print(json.dumps(request), file=server.stdin, flush=True)
                answer = next(a for a in map(json.loads, server.stdout) if a.get("id") == method)
        (listing,) = answer["result"]["data"]
        assert listing["warnings"] == listing["errors"] == []
        return listing["hooks"]

    def trust_hooks(self):
        """Save what the user's approval under /hooks saves."""
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.hooks()}
        with self._config.open("a") as file:
            file.write("\n" + tomlkit.dumps({"hooks": {"state": state}}))

    def ask(self, prompt, *steps, options=()):
        """Returns the requests that the model got."""
        with Model(steps) as model:
            config = tomlkit.parse(self._config.read_text())
            config["model_providers"]["mock"]["base_url"] = model.url
            self._config.write_text(tomlkit.dumps(config))
            self._run("exec", "--sandbox", "workspace-write", *options, prompt, MOCK_KEY="dummy")
        return model.requests


class Gemini(_Client):
    def __init__(self, box):
        super().__init__(box, "gemini")
        trusted = {str(box.project): "TRUST_FOLDER"}
        (self.folder / "settings.json").write_text(json.dumps(_GEMINI_SETTINGS))
        (self.folder / "trustedFolders.json").write_text(json.dumps(trusted))
        box.run("install", "--agent", "gemini")

    def ask(self, prompt, *steps):
        """Returns the requests that the model got."""
        with Model(steps) as model:
            self._run(
                *("--approval-mode", "yolo", "--prompt", prompt),
                GEMINI_API_KEY="dummy",
                GOOGLE_GEMINI_BASE_URL=model.url,
                GEMINI_CLI_NO_RELAUNCH="true",  # which would start Node twice
            )
        return model.requests


class Copilot(_Client):
    def __init__(self, box):
        super().__init__(box, "copilot")
        box.run("install", "--agent", "copilot")

    def ask(self, prompt, *replies):
        """Returns the requests that the model got."""
        with MockAPI(replies) as api:
            self._run(
                *("--allow-all-tools", "--deny-tool", "shell(rm)", "--prompt", prompt),
                COPILOT_OFFLINE="true",
                COPILOT_AUTO_UPDATE="false",
                COPILOT_MODEL="claude-sonnet-4.5",
                COPILOT_PROVIDER_TYPE="anthropic",
                COPILOT_PROVIDER_BASE_URL=api.url,
                COPILOT_PROVIDER_API_KEY="dummy",
                XDG_CACHE_HOME=str(CHECKOUT / ".tools/cache"),  # it unpacks itself there
            )
        return api.model_requests


class OpenCode(_Client):
    def __init__(self, box, version=1):
        super().__init__(box, "opencode", ".config/opencode", "opencode2" * (version == 2))
        self._options = ["--standalone"] * (version == 2)  # or it leaves a service running
        # Or it would fetch its plugins' library from npm.
        locked = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        (self.folder / "package-lock.json").write_text(json.dumps(locked))
        (self.folder / "node_modules").mkdir()
        box.run("install", "--agent", "opencode")

    def ask(self, prompt, *replies, options=()):
        """Returns the requests that the model got."""
        unwanted = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        left, answered = list(replies), []

        def model(request):
            """Version 2 doesn't wait for MCP servers. A use of memlog's command isn't recorded."""
            tool = left[0].content[-1].get("name", "")
            if tool.startswith("memlog") and tool not in request.tool_names:
                return call("shell", {"command": "sleep 1; memlog search --help"})
            answered.append(request)
            return left.pop(0)

        with MockAPI(model) as api:
            config = {
                "model": "anthropic/claude-sonnet-4-5",
                "enabled_providers": ["anthropic"],
                "provider": {"anthropic": {"options": {"baseURL": f"{api.url}/v1", "apiKey": "-"}}},
                "agent": {"title": {"disable": True}},
                "permission": {"bash": {"*": "allow", "rm *": "deny"}},
                "share": "disabled",
                "snapshot": False,
            }
            self._run(
                *("run", *self._options, *options, *prompt.split()),
                OPENCODE_CONFIG_CONTENT=json.dumps(config),
                npm_config_offline="true",
                **{f"OPENCODE_DISABLE_{name}": "1" for name in unwanted},
            )
        return answered
