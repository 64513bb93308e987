import json

from tests.scripts import Script


def findings(box, *options):
    done = box.run("doctor", "--json", *options, check=False)
    return done.returncode, {
        f["check"]: f for f in json.loads(done.stdout)["findings"] if f["level"] != "ok"
    }


def test_a_sound_installation_passes_and_the_trial_leaves_nothing(box):
    box.use_model()
    assert "memlog install" in findings(box)[1]["hooks"]["message"]
    box.run("install")
    Script(box.project).prompt("Hello").store(box)
    box.run("catch-up")
    events = box.json("status")["events"]

    assert findings(box) == (0, {})
    assert box.json("status")["events"] == events


def test_it_finds_dead_hooks_lag_and_unread_payloads_and_fixes_what_is_safe(box):
    box.run("install")
    settings = box.config / "settings.json"
    settings.write_text(settings.read_text().replace("memlog/capture", "moved/capture"))
    Script(box.project).prompt("Hello").store(box)
    box.home.tables.write_bytes(b"noise" * 1000)
    box.configure(WORKER_PROT=1)
    with box.no_worker():
        box.hook(b"not JSON", event="Stop")

    code, before = findings(box)
    _, after = findings(box, "--fix")

    assert code == 1
    assert "stores nothing when it is fired" in before["claude-code"]["message"]
    assert {"tables", "capture", "settings", "model"} <= before.keys()
    assert after.keys() == {"settings", "model", "vectors", "set aside"}
    assert "only keyword search works" in box.run("status").stdout


def test_it_warns_of_sessions_that_never_reached_the_log(box):
    box.run("install")
    script = Script(box.project).prompt("Hello").reply("Hello.")
    script.records[0]["version"] = "2.1.7"
    script.write(box.config / "projects/blog")

    message = findings(box)[1]["claude-code"]["message"]
    box.run("import")

    assert "newer sessions" in message and "Version 2.1.7, not heard from yet" in message
    assert "claude-code" not in findings(box)[1]
