"""Does the record hold what the transcripts do? A count that shares no code with memlog's readers.

    python benchmarks/census.py FOLDER...

Each folder holds Claude Code transcripts. They are counted here, imported into a scratch home by
the `memlog` command, and compared item by item. It prints each kind of difference with examples.
"""

import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ADDED = re.compile(r"<(system-reminder|ide_\w+)>.*?</\1>", re.DOTALL)
BY_THE_CLIENT = re.compile(r"<(?!command-message)[a-z]+-[a-z-]+[ >]|\[Request interrupted")
NEVER_RAN = re.compile(
    r"doesn't want to|has been denied|requires approval|haven't granted|Sibling tool|Cancelled: "
)
USERS_WORDS = re.compile(r"(?:user said|for the rejection):\s*(?!\s|The user wants)")


@dataclass
class Census:
    """Each item by its own id, with a few words by which to know it."""

    prompts: dict[str, str] = field(default_factory=dict)
    calls: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    never_ran: dict[str, str] = field(default_factory=dict)
    branch_of_prompt: dict[str, str] = field(default_factory=dict)
    branch_of_call: dict[str, str] = field(default_factory=dict)
    branch_of_session: dict[str, str] = field(default_factory=dict)


def records(path: Path) -> Iterator[Json]:
    for line in path.read_text("utf-8", "replace").split("\n"):
        if line.startswith("{") and line.rstrip().endswith("}"):
            yield json.loads(line)


def text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(block.get("text", "") for block in content)
    return content or ""


def count(folder: Path) -> Census:
    census = Census()
    for path in sorted(folder.rglob("*.jsonl")):
        count_file(census, list(records(path)))
    census.branch_of_prompt = {
        k: v for k, v in census.branch_of_prompt.items() if k in census.prompts
    }
    return census


def count_file(census: Census, all_records: list[Json]) -> None:
    tools: dict[str, str] = {}
    tasks: dict[str, str] = {}
    for record in all_records:
        content = record.get("message", {}).get("content") or record.get("attachment", {}).get(
            "prompt"
        )
        blocks = content if isinstance(content, list) else []
        branch = None if record.get("isSidechain") else record.get("gitBranch")
        if branch not in (None, "", "HEAD") and content:
            census.branch_of_session[record["sessionId"]] = branch
        tools |= {block["id"]: block["name"] for block in blocks if block["type"] == "tool_use"}
        if record.get("type") in ("user", "attachment") and is_typed(record, text(content)):
            census.prompts[record["uuid"]] = text(content)
        if branch:
            census.branch_of_prompt[record.get("uuid", "")] = branch
        for block in (block for block in blocks if block.get("tool_use_id") in tools):
            id_, shown = block["tool_use_id"], text(block.get("content"))
            census.calls[id_] = tools[id_]
            census.branch_of_call |= {id_: branch} if branch else {}
            tasks |= dict.fromkeys(re.findall(r"(?:with ID|agentId): (\w+)", shown[:200]), id_)
            if block.get("is_error") and NEVER_RAN.search(shown[:300]) and shown[:4] != "Exit":
                census.never_ran[id_] = shown
                census.prompts |= {record["uuid"]: shown} if USERS_WORDS.search(shown) else {}
            elif block.get("is_error"):
                census.failed[id_] = shown
        for task in re.findall(
            r"\A<task-no.*?<task-id>(\w+).*?<status>failed", text(content), re.S
        ):
            census.failed[tasks.get(task, task)] = "in the background"
    census.prompts |= dict(only_queued(all_records))


def is_typed(record: Json, said: str) -> bool:
    said = ADDED.sub("", said).strip()
    is_marked = any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary")))
    is_human = record.get("origin", {}).get("kind", "human") == "human"
    return bool(said) and is_human and not is_marked and not BY_THE_CLIENT.match(said)


def only_queued(all_records: list[Json]) -> Iterator[tuple[str, str]]:
    """What was queued, not taken back, and is in no other record."""
    moves = [record for record in all_records if record.get("type") == "queue-operation"]
    others = [
        r.get("message", {}).get("content") or r.get("attachment", {}).get("prompt")
        for r in all_records
        if r.get("type") in ("user", "attachment")
    ]
    others += [move.get("content") for move in moves if move["operation"] == "popAll"]
    elsewhere = set(map(text, others))
    for move in moves:
        said = text(move.get("content"))
        is_new = move["operation"] == "enqueue" and said not in elsewhere
        if is_new and is_typed(move, said) and not said.startswith("/"):
            yield f"{move['sessionId']}/queued-{move['timestamp']}", said


def recorded(folder: Path) -> Census:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "memlog")
        environment = {"PATH": os.environ["PATH"], "HOME": scratch, "MEMLOG_HOME": str(home)}
        environment["MEMLOG_EMBEDDING_MODEL"] = "/no-model"
        for arguments in (["import", str(folder)], ["worker", "stop"]):
            command = [sys.executable, "-m", "memlog", *arguments]
            subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        with closing(sqlite3.connect(home / "memlog.db")) as db:
            calls = "SELECT substr(key, instr(key, ':') + 1), {} FROM observations WHERE {}"
            queries = (
                "SELECT source_id, content FROM user_prompts",
                calls.format("tool_name", "true"),
                calls.format("title", "outcome = 'failed'"),
                calls.format("title", "outcome = 'declined'"),
                "SELECT source_id, branch FROM user_prompts WHERE branch != ''",
                calls.format("branch", "branch != '' AND subagent = ''"),
                "SELECT sdk_session_id, branch FROM sdk_sessions WHERE branch != ''",
            )
            return Census(*(dict(db.execute(query)) for query in queries))


def compare(folder: Path) -> None:
    counted, stored = vars(count(folder)), vars(recorded(folder))
    print(f"{folder.name:<20} {'counted':>8} {'memlog':>8}")
    for name, ours in counted.items():
        theirs = stored[name]
        if is_branch := name.startswith("branch"):
            ours = {id_: branch for id_, branch in ours.items() if branch != "HEAD"}
        print(f"{name.replace('_', ' '):<20} {len(ours):>8,} {len(theirs):>8,}")
        differences = Counter(
            f"counted {ours.get(id_, 'nothing')[:60]!r}, memlog {theirs.get(id_, 'nothing')[:60]!r}"
            for id_ in sorted(ours.keys() | theirs.keys())
            if (id_ in ours) != (id_ in theirs) or (is_branch and ours[id_] != theirs[id_])
        )
        for difference, times in differences.most_common(12):
            print(f"    {times:>4} of {differences.total()}: {difference}")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        compare(Path(argument).absolute())
