import json
import select
import socket

from memlog.exchange.importers.other_tools import claude_mem_advice, stores_found


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


def test_stores_are_found_where_their_tools_keep_them(box, monkeypatch):
    assert stores_found() == []
    usual = [box.user / ".claude-mem/claude-mem.db", box.user / ".claude-superpowers/memory.db"]
    moved = [box.root / "set/claude-mem.db", box.root / "claw/memory.db"]
    for path in (*usual, *moved):
        write(path, "")
    assert stores_found() == usual

    write(box.user / ".claude-mem/settings.json", {"CLAUDE_MEM_DATA_DIR": str(box.root / "set")})
    monkeypatch.setenv("SUPERPOWERS_DATA_DIR", str(box.root / "claw"))
    assert stores_found() == moved

    monkeypatch.setenv("CLAUDE_MEM_DATA_DIR", "~/.claude-mem")
    assert stores_found()[0] == usual[0]


def test_claude_mems_plugin_and_hooks_are_noticed_and_left_alone(box):
    hooks = {"Stop": [{"hooks": [{"command": "node ~/claude-mem/stop.js"}]}], "Odd": 1}
    plugins = {"claude-mem@market": True, "claude-mem@old": False, "other@market": True}
    settings = {"hooks": hooks, "enabledPlugins": plugins}
    path = write(box.config / "settings.json", settings)

    about_plugin, about_hooks = claude_mem_advice(box.home)

    assert "claude plugin disable claude-mem@market" in about_plugin
    assert str(path) in about_hooks
    assert json.loads(path.read_text()) == settings


def test_a_taken_port_is_noticed_without_a_word_to_its_owner(box, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        monkeypatch.setenv("MEMLOG_WORKER_PORT", str(stranger.getsockname()[1]))

        (advice,) = claude_mem_advice(box.home)

        assert select.select([stranger], [], [], 0)[0] == []
    assert "WORKER_PORT" in advice
    assert claude_mem_advice(box.home) == []


def test_our_own_worker_and_hooks_call_for_no_advice(box, monkeypatch):
    box.run("install")
    monkeypatch.setenv("MEMLOG_WORKER_PORT", box.start_worker().rpartition(":")[2])

    assert claude_mem_advice(box.home) == []
