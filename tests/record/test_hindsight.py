"""What a transcript shows about a session as a whole, and about events that are stored already."""

import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

from memlog import clock
from memlog.capture.gate import open_gate
from memlog.curation import purging
from memlog.events import (
    BranchSeen,
    Event,
    Misread,
    Place,
    PromptSubmitted,
    PullRequestLinked,
    Relocated,
    ReplyGiven,
    SessionDelegated,
    SessionNamed,
    TakenBack,
    ToolCalled,
)
from memlog.log.store import EventLog
from tests.agents import test_codex as codex
from tests.agents import test_gemini as gemini
from tests.agents.reading import FOLDER, time, write
from tests.record.doing import by_hooks, forget, imported, spool, take_in
from tests.scripts import Script

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

REMOTE = "git.example/acme/shop"


def stored(box, kind):
    with EventLog(box.home) as log:
        return list(log.of_type(kind))


def texts(box, kind=PromptSubmitted):
    return [event.body.text for event in stored(box, kind)]


def named_by(box, kind):
    """The texts and tools of the events that hindsight names."""
    with EventLog(box.home) as log:
        keys = [key for event in log.of_type(kind) for key in event.body.keys]
        bodies = [event.body for event in log.events(keys=keys)]
    assert len(keys) == len(set(keys))
    return {getattr(body, "text", "") or getattr(body, "tool", "") for body in bodies} - {""}


def import_twice(box, *paths):
    imported(box, *paths)
    assert imported(box, *paths).new == 0


def hold(box, key, text, session, kind=PromptSubmitted):
    """As an earlier release stored it."""
    body, agent = kind(text=text, via="transcript"), key.partition(":")[0]
    event = Event(key=key, at=clock.from_iso(time(1)), agent=agent, session=session, body=body)
    with open_gate(box.home) as gate:
        gate.capture([replace(event, place=Place(path=FOLDER))])


def repository(folder, *commands, when="2020-01-01T00:00:00Z"):
    folder.mkdir(exist_ok=True)
    git = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for command in commands or ("init -qb main", f"commit -q --allow-empty -m {folder.name}"):
        subprocess.run([*git, *command.split()], check=True, env={"GIT_COMMITTER_DATE": when})
    return folder


def live(box, agent, path, **fields):
    payload = {"session_id": "s", "cwd": FOLDER, "transcript_path": str(path)}
    spool(box, [payload | {"hook_event_name": "SessionEnd"} | fields], agent)
    take_in(box)


def said(message_id, kind, text, second, **more):
    return gemini.message(message_id, kind, text) | {"timestamp": time(second), **more}


@pytest.mark.parametrize("as_it_grows", [False, True])
def test_claude_codes_rewind_takes_back_the_turns_that_left_the_chain(box, as_it_grows):
    script = Script(box.project).prompt("Cache").reply("In memory.")
    script.prompt("Redis").edit("a.py").reply("In Redis.").prompt("Tune").reply("Tuned.")
    script.prompt("Limit").reply("Limited.")
    for before, record in zip(script.records, script.records[1:], strict=False):
        record["parentUuid"] = before["uuid"]
    script.records[-2]["parentUuid"] = script.records[1]["uuid"]
    path = box.root / "session.jsonl"

    for count in (-2, None) if as_it_grows else ():
        live(box, "claude-code", write(path, script.records[:count]), session_id=script.id)
    if not as_it_grows:
        import_twice(box, write(path, script.records))

    assert named_by(box, TakenBack) == {"Redis", "Edit", "In Redis.", "Tune", "Tuned."}


def test_codexs_rollback_and_its_new_file_take_back_turns(box):
    def turn(text, second):
        answer = codex.message("assistant", f"{text}!", second + 1)
        return [codex.turn(text), codex.message("user", text, second), answer]

    records = [codex.meta(), *turn("A", 1), *turn("B", 3), *turn("C", 5)]
    path = box.root / f"rollout-0-{codex.PARENT}.jsonl"
    live(box, "codex", write(path, records), session_id=codex.PARENT)
    records.append(codex.record("event_msg", 8, type="thread_rolled_back", num_turns=2))
    live(box, "codex", write(path, [*records, *turn("D", 9)]), session_id=codex.PARENT)
    assert named_by(box, TakenBack) == {"B", "B!", "C", "C!"}

    base = {"thread_id": codex.PARENT, "end_byte_offset": path.stat().st_size}
    write(path, [*records, *turn("D", 9), *turn("E", 11)[1:]])
    header = codex.meta(second=20, history_base=base, timestamp=time(20))
    import_twice(box, path, write(path.with_name("rollout-1.jsonl"), [header, *turn("F", 21)]))

    assert named_by(box, TakenBack) == {"B", "B!", "C", "C!", "E", "E!"}


def test_copilots_rewind_is_noticed_though_it_cuts_the_file(box):
    def line(kind, second, **data):
        return {"type": kind, "id": f"e{second}", "timestamp": time(second), "data": data}

    start = line("session.start", 0, sessionId="s", copilotVersion="1", context={"cwd": FOLDER})
    prompts = [line("user.message", n, content=f"Prompt {n}") for n in range(1, 4)]
    later = [line("user.message", n, content=f"Prompt {n}") for n in range(6, 9)]
    path = box.root / "events.jsonl"

    live(box, "copilot", write(path, [start, *prompts]))
    rewound = [start, prompts[0], line("session.info", 5, infoType="rewind"), *later]
    live(box, "copilot", write(path, rewound))

    assert named_by(box, TakenBack) == {"Prompt 2", "Prompt 3"}
    assert len(texts(box)) == 6


def test_geminis_copies_shell_input_and_hook_reasons_are_no_prompts(box):
    shell = "I ran the following shell command:\n```sh\ncat .env.prod\n```\nlilac"
    hold(box, "gemini:c2", "Two", "s1")
    spool(
        box,
        [{"hook_event_name": "BeforeAgent", "session_id": "s1", "prompt": "Test first"}],
        "gemini",
        at=clock.from_iso(time(9)),
    )
    chat = [
        *(gemini.HEADER, said("1", "user", "One", 1), said("2", "user", "Two", 2)),
        said("s", "user", "<state_snapshot>", 3),
        said("a", "gemini", "Got it. Thanks for the additional context!", 3),
        *(said("c2", "user", "Two", 3), {"$patch": {"removeIds": ["1", "2"]}}),
        *(said("3", "user", "Three", 4), {"$rewindTo": "c2"}, said("!", "user", shell, 6)),
        said("4", "user", "Four", 8),
        said("h", "user", "Test first", 9, displayContent="Four"),
    ]

    import_twice(box, write(box.root / "session-1.jsonl", chat))

    misread = [event.body.keys[0] for event in stored(box, Misread)]
    assert named_by(box, Misread) == {"Two", "Test first"} and "gemini:2" not in misread
    assert texts(box)[2:] == ["One", "Two", "Three", "Four"]
    assert named_by(box, TakenBack) == {"Two", "Three"}
    assert box.files_holding("lilac") == []


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_what_was_stored_of_codexs_own_words_is_mended(box, is_forgotten):
    attached = "# Files mentioned by the user:\n## a.png\n## My request for Codex:\nAlign it"
    hold(box, "codex:t/user-1", "<recommended_plugins>", codex.PARENT)
    hold(box, "codex:t/user-2", attached, codex.PARENT)
    hold(box, "codex:t/assistant-1", "The summary", codex.PARENT, ReplyGiven)
    if is_forgotten:
        take_in(box)
        forget(box, matching="Align")
    records = [
        *(codex.meta(), codex.turn("t")),
        codex.message("user", "<recommended_plugins>", **codex.said_to_be(None)),
        codex.message("user", attached),
        codex.message("assistant", "The summary") | {"metadata": {"compaction_output": True}},
    ]

    import_twice(box, write(box.root / "rollout.jsonl", records))

    assert named_by(box, Misread) - {attached} == {"<recommended_plugins>", "The summary"}
    assert (attached in named_by(box, Misread)) is not is_forgotten
    assert texts(box)[2:] == ([] if is_forgotten else ["Align it"])


def test_claude_codes_schedules_queued_data_and_a_servers_refusals_are_no_prompts(box):
    script = Script(box.project, start=clock.to_iso(clock.now())).prompt("Go")
    script.queue("enqueue", '{"task_id":"a1","task_type":"local_agent"}').queue("remove")
    refusal = "The user doesn't want to proceed. To tell you how, the user said:\nForce-push"
    script.call("mcp__web__get", {}, error=refusal).prompt("Check the deploy")
    script.records[-1] |= {"isMeta": True, "promptSource": "system", "turnOrigin": "scheduled"}
    by_hooks(box, script.reply("It is up."))

    import_twice(box, script.write(box.root))

    assert named_by(box, Misread) == {"Check the deploy"}
    assert texts(box) == ["Go", "Check the deploy", "Go"]
    assert box.sql("SELECT count(*) FROM user_prompts WHERE given != 'turn'") == [(0,)]


def test_names_pull_requests_and_teammates_are_each_stored_once(box):
    script, of = Script(box.project).prompt("<teammate-message>Look</teammate-message>"), {}
    script.records[0]["teamName"], of["sessionId"] = "crew", script.id
    write(box.config / "teams/crew/config.json", [{"leadSessionId": "lead"}])
    link = {"type": "pr-link", "prNumber": 7, "prUrl": f"https://{REMOTE}/pull/7"}
    for title in ("ledger", "ledger", "totals"):
        script.reply("Done.").records += [
            of | {"type": "custom-title", "customTitle": title},
            of | {"type": "ai-title", "aiTitle": "Round the totals"},
            of | link,
        ]

    import_twice(box, script.write(box.config / "projects/blog"))

    assert [(e.body.name, e.body.by_user) for e in stored(box, SessionNamed)] == [
        *(("ledger", True), ("Round the totals", False), ("totals", True))
    ]
    assert [e.body.number for e in stored(box, PullRequestLinked)] == [7]
    assert [e.body.lead for e in stored(box, SessionDelegated)] == ["lead"]


@pytest.mark.parametrize("prompt", ["Bill <private>lilac</private>", "Bill the customer"])
def test_a_generated_name_goes_the_way_of_the_prompt_that_it_retells(box, prompt):
    script = Script(box.project).prompt(prompt).reply("Done.")
    script.records.append({"type": "ai-title", "aiTitle": "Invoice lilac", "sessionId": script.id})
    script.store(box)

    forget(box, matching="Bill")
    purging.purge(box.home)
    script.records.append(script.reply("More.").records[-2])
    script.store(box)

    assert box.files_holding("lilac") == []


def test_codexs_names_and_compressed_archives_are_read(box):
    folder = box.user / ".codex"
    names = [{"id": codex.PARENT, "thread_name": name} for name in ("Fix the", "ledger")]
    write(folder / "session_index.jsonl", names)
    lines = map(json.dumps, [codex.meta(), codex.message("user", "Fix the totals")])
    (folder / "archived_sessions").mkdir()
    packed = zstd.compress("\n".join(lines).encode())
    (folder / "archived_sessions/rollout-1.jsonl.zst").write_bytes(packed)
    (folder / "archived_sessions/rollout-2.jsonl.zst").write_bytes(b"damaged")

    assert "can't be unpacked" in box.run("import").stderr
    assert texts(box) == ["Fix the totals"]
    assert [event.body.name for event in stored(box, SessionNamed)] == ["ledger"]


@pytest.mark.parametrize("source", ["hooks", "import"])
def test_work_belongs_to_the_repository_that_the_shell_has_entered(box, source):
    api, web = repository(box.root / "api"), repository(box.root / "web")
    script = Script(api).prompt("Start")
    for folder in (api / "src", box.user, web / "src"):
        folder.mkdir(exist_ok=True)
        script.folder = str(folder)
        script.bash("make")

    if source == "hooks":
        for payload in script.payloads:
            box.hook(payload, env={"CLAUDE_PROJECT_DIR": str(api)})
        take_in(box)
    else:
        import_twice(box, script.write(box.root))

    assert [(e.place.path, e.body.cwd) for e in stored(box, ToolCalled)] == [
        *((str(api), str(api / "src")), (str(api), str(box.user)), (str(web), str(web / "src")))
    ]
    assert stored(box, Relocated) == []


def test_another_import_relocates_what_was_filed_under_the_first_repository(box):
    api, web = repository(box.root / "api"), box.root / "web"
    script = Script(api).prompt("Health").reply("Added.")
    script.folder = str(web)
    script.prompt("Footer").edit("footer.tsx").store(box)
    repository(web)

    import_twice(box, script.write(box.root))

    assert named_by(box, Relocated) == {"Footer", "Edit"}
    assert [event.place.root for event in stored(box, Relocated)] == [str(web)]


def test_gone_worktrees_join_their_repository(box):
    shop = repository(box.root / "shop")
    repository(shop, f"remote add origin https://{REMOTE}.git")
    Script(shop).prompt("Main").store(box)
    own, linked, stranger = (Script(f"/gone/{n}").prompt(n) for n in ("a", "shop-fix", "notes"))
    state = {"originalCwd": str(shop), "worktreePath": own.folder}
    own.records.append({"type": "worktree-state", "worktreeSession": state})
    for script in (linked, stranger):
        script.records.append({"type": "pr-link", "prUrl": f"https://{REMOTE}/pull/7"})
    hold(box, "codex:t/user-1", "Old", codex.PARENT)
    header = codex.meta(git={"repository_url": f"git@{REMOTE.replace('/', ':', 1)}.git"})
    old = write(box.root / "rollout.jsonl", [header, codex.turn("t"), codex.message("user", "Old")])

    import_twice(box, old, *(script.write(box.root) for script in (own, linked, stranger)))

    assert dict(box.sql("SELECT content, project FROM user_prompts WHERE agent != 'codex'")) == {
        "Main": "shop",
        "a": "shop",
        "shop-fix": "shop",
        "notes": "notes",
    }
    assert [event.place.remote for event in stored(box, Relocated)] == [REMOTE]
    assert named_by(box, Relocated) == {"Old"}


def test_a_gemini_chat_joins_the_known_folder_that_has_its_hash(box):
    chat = write(box.root / "session-1.jsonl", [gemini.HEADER, said("1", "user", "Early", 1)])
    imported(box, chat)
    Script(FOLDER).prompt("Hello").store(box)

    import_twice(box, chat)

    assert [event.place.path for event in stored(box, Relocated)] == [FOLDER]


def test_the_reflog_gives_an_imported_session_its_branches(box):
    shop = repository(box.root / "shop", when=time(2))
    repository(shop, "checkout -qb feed", when=time(5))
    repository(shop, "checkout -q main", when=time(8))
    prompts = [codex.message("user", "Go", second) for second in (1, 3, 6)]
    prompts[0]["timestamp"] = "2025-01-01T00:00:00Z"  # before the repository was made
    header = codex.record("session_meta", id=codex.PARENT, cwd=str(shop))

    import_twice(box, write(box.root / "rollout.jsonl", [header, *prompts]))

    assert [(clock.to_iso(e.at), e.body.branch) for e in stored(box, BranchSeen)] == [
        (clock.to_iso(clock.from_iso(time(second))), branch)
        for second, branch in ((3, "main"), (6, "feed"))
    ]
