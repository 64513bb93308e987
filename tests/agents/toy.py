"""An agent unlike ours: a script for its hook, and its sessions in SQLite."""

import sqlite3
from contextlib import closing
from pathlib import Path

from memlog.agents.agent import Agent
from memlog.agents.commands import hook_command
from memlog.events import Event, PromptSubmitted
from memlog.places import observe


def folder():
    return Path.home() / ".toy"


def script():
    return folder() / "on-ask.sh"


def prompt(key, at, session, cwd, text, via):
    body = PromptSubmitted(text=text, via=via)
    return Event(key=key, at=at, agent="toy", session=session, place=observe(cwd), body=body)


def read_hook(delivery, payload):
    return [prompt(delivery.key, delivery.at, **payload, via="hook")]


def read_transcript(path, cursor, tally):
    with closing(sqlite3.connect(path)) as db:
        for number, *row in db.execute("SELECT * FROM asked").fetchall():
            yield prompt(f"toy:{number}", *row, via="transcript")


def wired_commands():
    return {"ask": script().read_text()} if script().exists() else {}


def changes(home):
    wanted = home and hook_command(home, "toy", "ask")
    return {} if wanted == wired_commands().get("ask") else {script(): wanted}


AGENT = Agent(
    name="toy",
    title="Toy",
    aliases=("plaything",),
    resume_command=("toy", "open"),
    read_hook=read_hook,
    moments={"ask": "prompt"},
    answer=lambda event, text, notice: text.encode(),
    transcript_folder=folder,
    transcript_globs=("*.toy",),
    recognises=lambda path: b"CREATE TABLE asked" in path.read_bytes(),
    read_transcript=read_transcript,
    changes=changes,
    wired_commands=wired_commands,
    after_install="Wind it up.",
)
