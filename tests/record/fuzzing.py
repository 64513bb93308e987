"""Seeded trials, each of which bends real input and takes it as far as its note."""

import json
import random
import signal
import traceback
from contextlib import suppress
from pathlib import Path

from memlog import jsonl, shell
from memlog.agents import registry
from memlog.agents.delivery import Delivery
from memlog.agents.reader import Cursor, Mistakable, Rewound
from memlog.capture.redaction.redactor import Redactor
from memlog.capture.redaction.screening import screen
from memlog.events import ToolCalled
from memlog.log.rows import to_event, to_row
from memlog.session.calls.tools import read_call
from tests.agents import test_codex as codex
from tests.agents import test_gemini as gemini
from tests.sandbox import MY_BLOG
from tests.scripts import Script

ODD = (None, True, 0, -1, 1e400, 2**70, "", " ", "/", "\0", "\ud83d", [], [[]], {}, [None], [{}])
PIECES = (
    *(*"'\"\\$`(){}|&;<>#=-/ \n\t\r\0", "$(", "<<", "<<EOF\n", "<<'A'", "\nEOF\n", "&&", "2>&1"),
    *("cd ", "sudo ", "A=1 ", "bash -c ", "git commit -m ", "pytest ", "cat .env", "memlog show "),
    *("<summary>", "<private>", "<result>", "<system-reminder>\n", "</system-reminder>", "é", "a"),
)
LONGEST = 100_000  # characters of one repeated piece, at which anything quadratic shows


class Fuzzer:
    def __init__(self, scratch, folders=()):
        self._file = scratch / "transcript.jsonl"
        self._redactor = Redactor(())
        script = Script("/work").on("main").prompt("Go").in_background("pytest").task_ended(1)
        script.queue("enqueue", "Wait").queue("remove").refused("ls", "no").compacted("So far.")
        shell_call = gemini.call("run_shell_command", {"command": "ls"}, "Output: a\nExit Code: 1")
        patch = codex.call("b", "apply_patch", {"input": codex.PATCH}, "")
        run = codex.call("a", "exec_command", {"cmd": "ls"}, codex.running())
        self._transcripts = [
            ("claude-code", script.reply("Done.").records),
            ("codex", [codex.meta(), codex.turn("t"), codex.message("user", "Go"), *run, *patch]),
            ("gemini", [gemini.HEADER, gemini.message("m", "gemini", "Here", shell_call)]),
        ]
        for path in (p for f in (MY_BLOG, *folders) for p in sorted(f.rglob("*.json*"))):
            readers = (agent for agent in reversed([*registry.agents()]) if agent.recognises(path))
            if agent := next(readers, None):
                self._transcripts.append((agent.name, _records(path)))
        hooks = (record for path in sorted(MY_BLOG.glob("hooks/*")) for record in _records(path))
        self._payloads = [*script.payloads, *hooks]

    def transcript(self, chance):
        agent = chance.choice(sorted({name for name, _ in self._transcripts}))
        records = chance.choice([each for name, each in self._transcripts if name == agent])
        start = chance.randrange(max(len(records) - 12, 1))
        chosen = [_bent(r, chance, 0.02) for r in (records[0], *records[start + 1 : start + 13])]
        data = bytearray("\n".join(map(json.dumps, chosen)).encode())
        for _ in range(chance.choice((0, 0, 1, 5))):
            data[chance.randrange(len(data))] = chance.randrange(256)
        self._read(agent, data)

    def field(self, chance):
        """One value changes its type, or grows huge, and the rest stays sound."""
        agent, records = chance.choice(self._transcripts[:3])
        records = json.loads(json.dumps(records))
        holder, name = chance.choice(list(_fields(records)))
        text = f"{holder[name]}"[:200]
        huge = (text + piece * (LONGEST // len(piece)) for piece in ("/a", " \n", f" {text}"))
        holder[name] = chance.choice((chance.choice(ODD), chance.choice(list(huge))))
        self._read(agent, "\n".join(map(json.dumps, records)).encode())

    def _read(self, agent, data):
        self._file.write_bytes(data)
        reader = registry.named(agent)
        reader.recognises(self._file), reader.companions(self._file)
        self._store(reader.read_transcript(self._file, Cursor(), jsonl.Tally()))

    def hook(self, chance):
        agent = chance.choice([*registry.agents()])
        data = json.dumps(_bent(chance.choice(self._payloads), chance, 0.05)).encode()
        events = []
        with suppress(ValueError):  # which sets the payload aside
            delivery = Delivery("1-a", agent.name, "", "", "", data)
            events = agent.read_hook(delivery, jsonl.parse_object(data))
        self._store(events)

    def command(self, chance):
        script = _text(chance)
        shell.commands_in(script), shell.heredoc(script)
        call = ToolCalled(tool="Bash", action="run", input={"command": script}, output="ok")
        read_call(screen(call, self._redactor), None)

    def _store(self, events):
        for event in events:
            if isinstance(event.body, Mistakable | Rewound):  # which are never stored as they are
                continue
            body = screen(event.body, self._redactor)
            row = to_row(event)
            assert to_event(row).key == event.key and 0 <= row.at < 2**63
            if isinstance(body, ToolCalled):
                read_call(body, event.place)


def fault(trial, seed, seconds):
    """Where and how a trial failed, ran out of memory or used up its CPU time. Else empty."""

    def stop(*_):
        raise Overdue

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        trial(random.Random(seed))
    except (Exception, Overdue) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if "/memlog/" in f.filename]
        where = (f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[-2:])
        return f"{type(error).__name__} in {', '.join(where)}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return ""


class Overdue(BaseException):
    """No reader may take it for bad input."""


def _records(path):
    if path.suffix == ".json":
        whole = jsonl.parse_object(path.read_bytes())
        return [whole, *whole.pop("messages", ())]
    found = []
    for _, line in jsonl.lines(path):
        with suppress(ValueError):
            found.append(jsonl.parse_object(line))
    return found


def _fields(holder):
    for name, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, name
        if isinstance(value, dict | list):
            yield from _fields(value)


def _bent(value, chance, rate):
    if chance.random() < rate:
        kept = value[: chance.choice((40, 10**6))] if isinstance(value, str) else ""
        return chance.choice(
            (chance.choice(ODD), chance.choice(ODD), [value], kept + _text(chance))
        )
    if isinstance(value, dict):
        return {k: _bent(v, chance, rate) for k, v in value.items() if chance.random() > rate / 2}
    return [_bent(item, chance, rate) for item in value] if isinstance(value, list) else value


def _text(chance):
    def some():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 4)))

    if chance.random() < 0.1:
        repeated = some()
        return some() + repeated * (LONGEST // len(repeated)) + some()
    return "".join(some() for _ in range(chance.randint(1, 8)))
