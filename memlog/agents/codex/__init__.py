"""Codex CLI."""

from memlog.agents import payloads
from memlog.agents.agent import Agent
from memlog.agents.codex import files, hooks, transcripts, wiring

AGENT = Agent(
    name=files.NAME,
    title="Codex",
    rule_files=("AGENTS.md",),
    resume_command=("codex", "resume"),
    read_hook=hooks.read_hook,
    moments=payloads.MOMENTS,
    read_call=hooks.read_call,
    is_attended=hooks.is_attended,
    answer=payloads.answer,
    transcript_folder=files.transcript_folder,
    archive_folders=lambda: [files.config_folder() / "archived_sessions"],
    transcript_globs=("**/*.jsonl", "**/*.jsonl.zst"),
    recognises=transcripts.recognises,
    read_transcript=transcripts.read_transcript,
    companions=files.companions,
    changes=wiring.changes,
    wired_commands=wiring.HOOKS.wired_commands,
    hook_events=tuple(wiring.HOOKS.options),
    silenced=wiring.silenced,
    after_install="Codex runs new hooks only once you trust them: start it, and approve "
    "memlog's under /hooks. `memlog import` brings in earlier sessions.",
)
