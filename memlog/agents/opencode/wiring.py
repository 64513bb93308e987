"""OpenCode: one plugin file, which loads memlog's plugin and does nothing if that is gone."""

import json
import re
from contextlib import suppress
from pathlib import Path

from memlog.agents import commands, config_files, entries
from memlog.agents.config_files import Changes
from memlog.agents.opencode import files
from memlog.home import Home

_LOADER = """// Installed by memlog.
const wiring = {};
const load = (name, instead) => (opencode) =>
  import(wiring.plugin).then((plugin) => plugin[name](opencode, wiring)).catch(() => instead);
export default {{ id: "memlog", server: load("hooks", {{}}), setup: load("setup") }};
"""
_WIRING = re.compile(r"^const wiring = (.*);$", re.MULTILINE)


def changes(home: Home | None) -> Changes:
    wiring = home and {
        "plugin": Path(__file__).with_name("plugin.mjs").as_uri(),
        "hook": commands.hook_words(home, files.NAME),
        "server": entries.server_entry(home),
    }
    return config_files.own_file(_file(), _LOADER.format(json.dumps(wiring)) if wiring else None)


def wired_commands() -> dict[str, list[str]]:
    """The plugin runs one command for every event."""
    if (text := config_files.own_text(_file())) is None:
        return {}
    with suppress(ValueError, LookupError, TypeError):
        return {"Stop": [*json.loads(_WIRING.findall(text)[0])["hook"], "Stop"]}
    raise config_files.unusable(_file(), "it is not as memlog wrote it")


def _file() -> Path:
    return files.config_folder() / "plugins/memlog.js"
