"""How many summaries, decisions and open steps are useful, noise or wrong.

    python benchmarks/audit.py draw OUT --transcripts FOLDER… --homes NAME=HOME…
    python benchmarks/audit.py score OUT

Each home has imported those Claude Code transcripts, perhaps with other rules. `draw` writes
a seeded sample for a reader, who isn't told which home an item is from and answers in
OUT/labels.txt. The excerpts are cut from the transcripts by code that shares nothing with memlog.
"""

import argparse
import json
import random
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

PER_KIND = 50
READ_WHOLE = 20
LONGEST_WHOLE = 14_000  # characters
QUERIES = {
    "summaries": """
        SELECT session_id, at, printf('TITLE: %s\nOUTCOME: %s\nMORE: %s', request, outcome,
               (SELECT group_concat(value, ' | ') FROM json_each(completed) WHERE value != outcome))
        FROM session_summaries""",
    "decisions": "SELECT session_id, at, text FROM decisions WHERE counts AND NOT replaced",
    "steps": "SELECT session_id, at, text FROM next_steps",
}
GUIDE = """\
# How to label

A tool wrote these items for a coding agent that later works on the same project. Judge each
against the excerpt beside it. U is the user, A the agent, and … marks a cut. Write one line for
each item in labels.txt: its id, a space, and your labels. You may add " # " and a reason.

- summaries-*.md (ids S…): useful, noise or wrong; then yes or no: do its TITLE and OUTCOME
  alone say what was done? Example: `S12 useful yes`
- decisions-*.md (D…) and steps-*.md (N…): useful, noise or wrong. Example: `N3 wrong # done later`

wrong: it states what the session doesn't bear out, such as a decision that nobody made or that the
session took back, or an open step that was finished, withdrawn, or never work of this project.
noise: it isn't false, but it is empty, can't be understood alone, or is of no use afterwards.
useful: the rest.

- whole-*.md: read each session, and list for yourself the real decisions (a choice that was made
  and still matters) and the steps that were really open at its end. Only then open kept.md, which
  has what each list recorded. Write one line for each of yours: `R`, the session's number,
  `decision` or `step`, and the letters of the lists that have it, or `-`.
  Example: `R 7 step AB # add the index`
"""


class Entry(NamedTuple):
    at: float
    who: str
    text: str


class Item(NamedTuple):
    home: str
    session: str
    at: float
    text: str


def read_transcripts(folders: list[Path]) -> dict[str, list[Entry]]:
    sessions: dict[str, dict[Entry, None]] = defaultdict(dict)
    for file in sorted(file for folder in folders for file in folder.rglob("*.jsonl")):
        for line in file.read_text("utf-8").splitlines():
            record = json.loads(line) if line.startswith("{") else {}
            if "message" in record and not (record.get("isSidechain") or record.get("isMeta")):
                at = datetime.fromisoformat(record["timestamp"]).timestamp()
                for who, text in said_in(record):
                    sessions[record.get("sessionId", "")][Entry(at, who, text)] = None
    return {id_: sorted(entries, key=lambda each: each.at) for id_, entries in sessions.items()}


def said_in(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    content = record["message"].get("content") or []
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        given = block.get("input") or {}
        if block["type"] == "text" and not block["text"].startswith(("<local-", "<task-", "<ide")):
            yield (
                "U" if record["type"] == "user" else "A",
                re.sub(r"</?command-\w+>", "", block["text"]),
            )
        elif block["type"] == "tool_result":
            text = str(block.get("content"))
            if "answered your questions" in text[:60] or block.get("is_error"):
                yield "error" if block.get("is_error") else "answers", text
        elif "todos" in given or block.get("name") in ("TaskCreate", "TaskUpdate"):
            todos = given.get("todos") if isinstance(given.get("todos"), list) else [given]
            keys = ("taskId", "status", "subject", "content")
            yield "todo", "; ".join(" ".join(str(t[k]) for k in keys if k in t) for t in todos)
        elif "plan" in given or "questions" in given:
            yield "asks", str(given.get("plan") or given["questions"])
        elif re.search(
            r"git (commit|merge)|gh pr (create|merge)", command := str(given.get("command"))
        ):
            yield "ships", command[max(command.find("git commit"), 0) :]
        elif block.get("name") in ("Edit", "Write", "MultiEdit"):
            yield "edits", Path(str(given.get("file_path"))).name
        elif "command" in given:
            yield "runs", command


def cut(text: str, limit: int, near: str = "") -> str:
    """The two ends, or else the part that has most of the words of `near`."""
    text = " ".join(text.replace("**", "").split())
    if len(text) <= limit:
        return text
    if not near:
        return f"{text[: limit * 3 // 4]} … {text[-limit // 4 :]}"
    words = set(re.findall(r"\w{3,}", near))
    starts = range(0, len(text), 40)
    best = max(starts, key=lambda at: sum(word in text[at : at + len(near) + 80] for word in words))
    start = max(best - limit // 3, 0)
    return f"…{text[start : start + limit]}…"


def digest(entries: list[Entry], size: int) -> str:
    """Each prompt with what was edited and shipped, and the turn's last reply, in about `size`."""
    turns: list[list[Entry]] = [[]]
    for entry in entries:
        turns += [[]] if entry.who == "U" else []
        turns[-1].append(entry)
    share = max(size // max(len(turns) - 1, 1), 200)
    lines = []
    for turn in turns:
        by = {who: [e.text for e in turn if e.who == who] for who in {e.who for e in turn}}
        lines += [f"U: {cut(text, min(share // 3, 600))}" for text in by.get("U", ())]
        if "edits" in by:
            lines.append(
                f"  edits: {cut(' '.join(dict.fromkeys(by['edits'])), min(share // 5, 200))}"
            )
        lines += [f"  ships: {cut(text, 400)[:130]}" for text in by.get("ships", ())[-3:]]
        if size > 5000:
            lines += [f"  answers: {cut(text, 900)}" for text in by.get("answers", ())]
            lines += [f"  last to-dos: {cut(' | '.join(by['todo']), 700)}"] if "todo" in by else []
        lines += [f"  A: {cut(text, share * 2 // 3)}" for text in by.get("A", ())[-1:]]
    return "\n".join(lines)


def excerpt(entries: list[Entry], item: Item) -> str:
    """Where an item came from, and what followed in its session."""
    before = [each for each in entries if each.at <= item.at + 0.01]
    words = set(re.findall(r"\w{3,}", item.text))
    source = max(
        before[::-1][:400], key=lambda e: sum(word in e.text for word in words), default=None
    )
    prompts = [each for each in before if each.who == "U" and each is not source][-1:]
    lines = [f"U: {cut(each.text, 130)}" for each in prompts]
    lines += [f"  {source.who}: {cut(source.text, 480, item.text)}"] if source else []
    later = entries[len(before) :]
    ticks = " | ".join(each.text for each in later if each.who == "todo")
    lines += [f"  later to-dos: {cut(ticks, 200)}"] if ticks else []
    return "\n".join([*lines, f"then: {cut(digest(later, 700), 800) or 'the session ended'}"])


def items_in(name: str, home: Path) -> dict[str, list[Item]]:
    with closing(sqlite3.connect(f"file:{home / 'memlog.db'}?mode=ro", uri=True)) as db:
        return {
            kind: sorted(Item(name, id_, at / 1e6, text) for id_, at, text in db.execute(sql))
            for kind, sql in QUERIES.items()
        }


def draw(out: Path, folders: list[Path], homes: dict[str, Path], seed: int) -> None:
    rng = random.Random(seed)
    sessions = read_transcripts(folders)
    found = {name: items_in(name, home) for name, home in homes.items()}
    pages: dict[str, list[str]] = defaultdict(list)
    key: dict[str, str] = {}

    def add(kind: str, letter: str, item: Item) -> str:
        key[id_ := f"{letter}{len(key) + 1}"] = f"{item.home} {kind}"
        return f"[{id_}] {item.text}"

    fewest = 3 * PER_KIND
    for kind, letter in ("decisions", "D"), ("steps", "N"):
        drawn = []
        for items in found.values():
            known = [item for item in items[kind] if item.session in sessions]
            drawn += rng.sample(known, min(PER_KIND, len(known)))
        fewest -= min(sum(item.home == name for item in drawn) for name in homes)
        for item in rng.sample(drawn, len(drawn)):
            pages[kind].append(
                f"{add(kind, letter, item)}\n{excerpt(sessions[item.session], item)}"
            )
    summarised = [{item.session: item for item in items["summaries"]} for items in found.values()]
    common = sorted(set(sessions).intersection(*summarised))
    for session in rng.sample(common, min(fewest, len(common))):
        versions = [each[session] for each in rng.sample(summarised, len(summarised))]
        told = (
            add(
                "summaries",
                "S",
                item._replace(text=item.text[:900] + " …" * (len(item.text) > 900)),
            )
            for item in versions
        )
        pages["summaries"].append("\n".join([digest(sessions[session], 1500), *told]))

    # Sessions with some back and forth, and short enough to be read.
    wholes = {id_: digest(sessions[id_], 10 * LONGEST_WHOLE) for id_ in common}
    readable = [id_ for id_, text in wholes.items() if 3000 < len(text) < LONGEST_WHOLE]
    for number, session in enumerate(rng.sample(readable, min(READ_WHOLE, len(readable))), 1):
        pages["whole"].append(f"# Session {number}\n{wholes[session]}")
        for letter, name in zip("ABCDEF", rng.sample(list(homes), len(homes)), strict=False):
            key[f"{number}{letter}"] = name
            kept = (
                f"- {kind[:-1]}: {item.text}"
                for kind in ("decisions", "steps")
                for item in found[name][kind]
                if item.session == session
            )
            pages["kept"].append("\n".join([f"Session {number}, list {letter}", *kept]))
    write(out, pages, key)
    for name, items in found.items():
        print(name, {kind: len(each) for kind, each in items.items()}, "to draw from")


def write(out: Path, pages: dict[str, list[str]], key: dict[str, str]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / "README.md").write_text(GUIDE, "utf-8")
    (out / ".key.json").write_text(json.dumps(key), "utf-8")
    (out / "kept.md").write_text("\n\n".join(pages.pop("kept", ())), "utf-8")
    for kind, texts in pages.items():
        files = [""]
        for text in texts:
            files += [""] if len(files[-1]) + len(text) > 85_000 else []
            files[-1] += f"{text}\n\n=====\n"
        for number, text in enumerate(files, 1):
            (out / f"{kind}-{number}.md").write_text(text, "utf-8")


def score(out: Path) -> None:
    key = json.loads((out / ".key.json").read_text("utf-8"))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for line in (out / "labels.txt").read_text("utf-8-sig").splitlines():
        match line.partition("#")[0].split():
            case ["R", number, kind, letters]:
                for letter in "ABCDEF":
                    if name := key.get(f"{number}{letter}"):
                        counts[f"{name} real {kind}s"].update(
                            ["all", "kept" if letter in letters else "missed"]
                        )
            case [id_, *labels]:
                counts[key[id_]].update(["all", *labels])
    for name, count in sorted(counts.items()):
        total = count.pop("all")
        print(
            f"{name}, of {total}:",
            *(f"{label} {n} ({n / total:.0%})" for label, n in sorted(count.items())),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("draw", "score"))
    parser.add_argument("out", type=Path)
    parser.add_argument("--transcripts", nargs="+", type=Path, default=[])
    parser.add_argument("--homes", nargs="+", default=[], metavar="NAME=HOME")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    if given.action == "score":
        return score(given.out)
    homes = {name: Path(path) for name, _, path in (each.partition("=") for each in given.homes)}
    if not (homes and given.transcripts):
        parser.error("draw needs --transcripts and --homes")
    return draw(given.out, given.transcripts, homes, given.seed)


if __name__ == "__main__":
    main()
