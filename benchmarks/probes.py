"""The sessions of a real history as probes: what each asked first, and what it then had to find.

The transcripts are read here without memlog, so that the measure shares no fault with it.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

_WARM_UP = 5  # sessions that are only known, and never asked
_OFFERED = 10
_FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write", "NotebookEdit")
_NOT_TYPED = ("<local-command", "<bash-", "<task-notification", "[Request interrupted")
_RUNNER = r"(?:npm|pnpm|yarn|bun|make|just|mise|turbo|cargo|go|gradle|mix)"
_TASK = r"(?:test|lint|build|typecheck|check|vet|clippy)[\w:-]*"
_CHECK = re.compile(
    rf"(?<![\w./-])(?:({_RUNNER})(?: +(?:--filter|-F|-C|--prefix|--dir)[ =]\S+| +-\S+)*"
    rf"( +run)? +({_TASK})"
    r"|(?:npx |bunx |exec |^|&& |`)(pytest|vitest|jest|tsc|eslint|biome|ruff|mypy|golangci-lint)\b)"
)


@dataclass
class Turn:
    at: str
    prompt: str
    branch: str
    calls: int = 0
    files: dict[str, str] = field(default_factory=dict)  # each with the time of its first touch
    checks: dict[str, str] = field(default_factory=dict)


@dataclass
class Session:
    path: Path
    lines: list[tuple[str, str]]  # each with its time
    uuids: set[str]
    turns: list[Turn]

    @property
    def start(self) -> str:
        return min(at for at, _ in self.lines)


@dataclass
class Probe:
    session: Session
    turn: Turn
    known: list[Turn]  # cut off at the session's start
    files: set[str]  # that are known, less those that the prompt names
    needed: set[str]
    touched: set[str]
    checks: set[str]

    def offered(self, told: str) -> list[str]:
        """The first known files that a text names, by an end of their path that only one has."""
        known = {path for turn in self.known for path in turn.files}
        found = []
        for word in re.findall(r"[\w@.\[\]()$+~/-]+", told):
            for name in dict.fromkeys((word.rstrip("."), word.strip("().").rstrip("."))):
                ends = [p for p in known if p.endswith(f"/{name.lstrip('/')}")]
                meant = [name] if name in known else ends if "." in name or "/" in name else []
                found += meant if len(meant) == 1 else []
        return [path for path in dict.fromkeys(found) if path in self.files][:_OFFERED]


def sessions_in(folder: Path) -> list[Session]:
    return sorted(map(_read, folder.glob("*.jsonl")), key=lambda session: session.start)


def probes_of(sessions: list[Session]) -> Iterator[Probe]:
    for number, session in enumerate(sessions[_WARM_UP:], _WARM_UP):
        is_fork = any(session.uuids & earlier.uuids for earlier in sessions[:number])
        if is_fork or not (turn := next((t for t in session.turns if t.calls), None)):
            continue
        known = sorted(_before(session.start, sessions[:number]), key=lambda turn: turn.at)
        files = {
            path for each in known for path in each.files if Path(path).name not in turn.prompt
        }
        yield Probe(
            session,
            turn,
            known,
            files,
            needed=files & turn.files.keys(),
            touched={path for each in session.turns for path in each.files},
            checks={check for each in session.turns for check in each.checks}
            & {check for each in known for check in each.checks},
        )


def checks_in(text: str) -> list[str]:
    """Test, lint and build commands, up to the name of their task."""
    return [" ".join(" ".join(found).split()) for found in _CHECK.findall(text)]


def _before(start: str, sessions: Iterable[Session]) -> Iterator[Turn]:
    for turn in (turn for session in sessions for turn in session.turns if turn.at < start):
        files, checks = (
            {name: at for name, at in times.items() if at < start}
            for times in (turn.files, turn.checks)
        )
        yield Turn(turn.at, turn.prompt, turn.branch, turn.calls, files, checks)


def _read(path: Path) -> Session:
    session, root = Session(path, [], set(), []), f"/home/dev/{path.parent.name}/"
    for line in filter(str.strip, path.read_text("utf-8-sig").split("\n")):
        record = json.loads(line)
        if not (at := record.get("timestamp")):
            continue
        session.lines.append((at, line))
        session.uuids.update(filter(None, [record.get("uuid")]))
        content = record.get("message", {}).get("content", "")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if record["type"] == "user" and (prompt := _typed(record, blocks)):
            session.turns.append(Turn(at, prompt, record.get("gitBranch", "")))
        for call in (block for block in blocks if block["type"] == "tool_use" and session.turns):
            turn, given = session.turns[-1], call["input"]
            turn.calls += 1
            if call["name"] in _FILE_TOOLS and given.get("file_path", "").startswith(root):
                turn.files.setdefault(given["file_path"].removeprefix(root), at)
            for check in checks_in(given.get("command", "") if call["name"] == "Bash" else ""):
                turn.checks.setdefault(check, at)
    return session


def _typed(record: dict, blocks: list[dict]) -> str:
    is_answer = any(block["type"] == "tool_result" for block in blocks)
    text = "\n".join(block["text"] for block in blocks if block["type"] == "text").strip()
    if is_answer or record.get("isMeta") or record.get("isCompactSummary"):
        return ""
    if "<command-name>" in text:
        return " ".join(re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", text)).strip()
    return "" if text.startswith(_NOT_TYPED) else text
