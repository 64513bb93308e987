import json

import msgspec
import pytest

from memlog import events
from memlog.capture.redaction.redactor import Redactor
from memlog.capture.redaction.screening import screen
from memlog.events import Edit, MemoryRemembered, Place, Summary, Todo, ToolCalled, Wording

TOKEN = "ghp_" + "q7Lm2Xv9" * 5
PLAIN = "COLOUR=teal"  # no pattern knows it, so only its file can keep it out
WITHHELD = "[redacted:file]"
GONE = "[redacted:custom]"


def screened(body, *patterns):
    redactor = Redactor(patterns)
    once = screen(body, redactor)
    assert screen(once, redactor) == once
    assert msgspec.json.decode(msgspec.json.encode(once), type=type(body)) == once
    return once


def call(action, output="", edits=(), **arguments):
    return ToolCalled(tool="Tool", action=action, input=arguments, output=output, edits=edits)


@pytest.mark.parametrize(
    "path",
    [".env", "/a/.env.local", "prod.env", "C:\\a\\.npmrc", "~/.ssh/id_rsa", "a/b.pem", ".netrc",
     ".pgpass", "/h/.aws/credentials", "credentials.json"],
)  # fmt: skip
def test_a_sensitive_file_is_recorded_by_path_alone(path):
    for body in (
        call("read", PLAIN, file_path=path),
        call("search", PLAIN, pattern="C", path=path),
        call("edit", PLAIN, (Edit(path, f"@@\n+{PLAIN}"),), file_path=path),
        call("other", PLAIN, path=path, content=PLAIN),
    ):
        kept = screened(body)
        assert path in kept.input.values()
        assert PLAIN not in repr(kept)


@pytest.mark.parametrize(("action", "key"), [("search", "path"), ("other", "paths")])
def test_a_sensitive_file_is_seen_in_a_list_of_paths(action, key):
    kept = screened(call(action, PLAIN, **{key: [7, "a/.env"]}))

    assert (kept.input, kept.output) == ({key: [7, "a/.env"]}, WITHHELD)
    assert screened(call(action, PLAIN, **{key: ["a.py", "b.py"]})).output == PLAIN


@pytest.mark.parametrize("path", [".env.example", "id_rsa.pub", "credentials.py", "src/env.ts"])
def test_a_file_with_a_similar_name_is_kept(path):
    assert screened(call("read", PLAIN, file_path=path)).output == PLAIN


@pytest.mark.parametrize(
    "command",
    ["cat .env", "cd a && sudo head -5 './.env.local'", "grep -E 'A|B' .env", "git show HEAD:.env",
     'echo "$(cat ~/.ssh/id_rsa)"', "cat .env*", "ssh box 'cd a; cat .env'", "grep -eFOO .env",
     "for f in .env .env.local; do cat $f; done", "ls .env | xargs cat"],
)  # fmt: skip
def test_printing_a_sensitive_file_keeps_the_command_alone(command):
    assert screened(call("run", PLAIN, command=command)) == call("run", WITHHELD, command=command)


@pytest.mark.parametrize(
    "command",
    [f"echo {PLAIN} >> .env", f"cat > .env <<'EOF'\n{PLAIN}\nEOF", f"echo {PLAIN} | tee -a .env",
     f"sed -i 's|A|{PLAIN}|' .env"],
)  # fmt: skip
def test_writing_a_sensitive_file_keeps_the_path_alone(command):
    assert screened(call("run", command=command)).input == {"command": f"{WITHHELD} > .env"}


@pytest.mark.parametrize(
    "command",
    ["ls -l .env", "source .env && make | tail", "echo .env >> .gitignore", "cat .env.example",
     "grep -rn process.env src", "grep .env .gitignore"],
)  # fmt: skip
def test_naming_a_sensitive_file_costs_nothing(command):
    body = call("run", PLAIN, command=command)
    assert screened(body) == body


@pytest.mark.parametrize("action", ["search", "run"])
def test_a_search_keeps_only_the_lines_of_other_files(action):
    found = "a/.env:3:{0}\na/.env-4-{0}\n.npmrc:{0}\napp.py:1:" + PLAIN
    body = call(action, found.format(PLAIN), command="grep -rn COLOUR .")
    assert screened(body).output == found.format(WITHHELD)


def test_gits_diff_keeps_only_other_files():
    diff = "diff --git a/.env b/.env\n{}\ndiff --git a/b.py b/b.py\n+pass"
    body = call("run", diff.format(f"@@\n+{PLAIN}"), command="git diff")
    assert screened(body).output == diff.format(WITHHELD)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("rg --heading --hidden COLOUR", f".env\n1:{PLAIN}\n2-{PLAIN}\n\nb.py\n1:pass"),
        ("grep -r --color=always COLOUR", f"\x1b[35m.env\x1b[m:{PLAIN}\nb.py:pass"),
        (
            "git diff --color",
            f"\x1b[38:5:3mdiff --git .env .env\x1b[m\n+{PLAIN}\ndiff --git b\npass",
        ),
        (
            "git diff --color",
            f"\x1b[1mdiff --git .env .env\x1b[m\n+{PLAIN}\ndiff --git b\npass",
        ),
    ],
)
def test_headings_and_colours_hide_no_file(command, output):
    kept = screened(call("run", output, command=command)).output
    assert PLAIN not in kept
    assert "pass" in kept


def test_an_excerpt_that_begins_inside_a_private_block_loses_that_part():
    text = "@@\n-old\n+new\n </private>\n public"
    assert screened(call("edit", edits=(Edit("a.md", text),))).edits[0].diff == "\n public"
    assert screened(call("read", text)).output == "\n public"


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("db-password", "swordfish", "[redacted:password]"),
        ("deploy token", "a1b2" + "c3d4", "[redacted:token]"),
        ("db-password", "ask whoever runs ops", "ask whoever runs ops"),
        ("db-password", "$DB_PASSWORD", "$DB_PASSWORD"),
        ("db-host", "db1.internal", "db1.internal"),
    ],
)
def test_a_memory_with_a_secret_name_loses_a_secret_value(name, value, expected):
    memory = MemoryRemembered(name=name, value=value, category="fact", author="user")
    assert screened(memory).value == expected


def distilled(text):
    return events.TurnDistilled(
        inputs=("a:1",), covers=("a:1",), reversed=("a:0",), through=1, finished=(text,),
        notes={"a:1": Wording(title=text, type="change", facts=(text,))},
        summary=Summary(request=text), model="m", prompt_version=1, input_tokens=1, output_tokens=1,
    )  # fmt: skip


class Aside(msgspec.Struct, frozen=True):
    status: str
    ref: events.Identifier | None


class LaterCall(ToolCalled, frozen=True, kw_only=True, tag="later_call"):
    source: str
    asides: dict[str, tuple[Aside, ...]]
    extra: dict[str, object]


def later_call(text):
    asides = {text: (Aside(text, "a:1"),)}
    return LaterCall(tool="T", action="other", source=text, asides=asides, extra={text: [text]})


@pytest.mark.parametrize(
    "body",
    [
        later_call,
        distilled,
        lambda text: events.PromptSubmitted(text=text, via="hook"),
        lambda text: MemoryRemembered(name=text, value=text, category="fact", author="user"),
        lambda text: events.MemoryRemoved(keys=("a:1",), reason="decayed"),
        lambda text: events.Forgotten(keys=("a:1",), sessions=("s",), between=(1, 2)),
        lambda text: events.Purged(tombstones=("m:1",), keys=("a:1",)),
        lambda text: events.ProjectsMerged(Place(path="/a", commit="abc")),
        lambda text: call("edit", text, (Edit(text, text, "created"),), file_path=text),
        lambda text: ToolCalled(tool="T", action="task", todos=(Todo(text, "pending", "1"),)),
    ],
)
def test_a_greedy_pattern_takes_all_text_and_no_identifier(body):
    assert screened(body("some words"), ".+") == body(GONE)


def test_a_cut_never_leaves_half_a_secret():
    for padding in range(3940, 4000, 7):
        output = screened(call("run", f"{'.' * padding} {TOKEN} {'word ' * 3000}"), r"\d+").output
        assert len(output) <= 8000
        assert "ghp_" not in output


@pytest.mark.parametrize(
    "huge",
    [{"rows": list(range(50_000))}, {"rows": [["word " * 400] * 20] * 20},
     {f"field {n}": n for n in range(9000)}],
)  # fmt: skip
def test_a_huge_input_is_bounded_and_keeps_what_its_action_promises(huge):
    kept = screened(call("web", **huge, url="https://x.test")).input
    assert len(json.dumps(kept, ensure_ascii=False)) < 36_000
    assert kept["url"] == "https://x.test"


def test_a_plan_may_be_longer_than_other_text():
    text = "A step.\n" * 3000
    assert screened(call("plan", plan=text)).input["plan"] == text
    assert len(screened(call("delegate", prompt=text)).input["prompt"]) <= 8000


def test_the_marks_of_a_cut_are_safe_from_a_users_pattern():
    filler = "word\n" * 3000
    output = screened(call("run", f"{filler}FAIL here\n{filler}"), r"cut|\d+").output
    assert "FAIL here" in output
    assert GONE not in output
