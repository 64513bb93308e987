"""Claude Code."""

from memlog.agents import payloads
from memlog.agents.agent import Agent
from memlog.agents.claude_code import files, hooks, wiring
from memlog.agents.claude_code.transcripts import read_transcript, recognises

__all__ = ["AGENT", "read_transcript"]

AGENT = Agent(
    name=files.NAME,
    title="Claude Code",
    aliases=("claude",),
    resume_command=("claude", "--resume"),
    read_hook=hooks.read_hook,
    moments=payloads.MOMENTS,
    read_call=hooks.read_call,
    is_attended=hooks.is_attended,
    answer=payloads.answer,
    transcript_folder=files.transcript_folder,
    transcript_globs=("**/*.jsonl",),
    own_files=(
        "*.meta.json",
        "tool-results/*",
        "model-calls/*",
        "sessions-index.json",
        "*-title.json",
    ),
    recognises=recognises,
    read_transcript=read_transcript,
    companions=files.companions,
    changes=wiring.changes,
    wired_commands=wiring.HOOKS.wired_commands,
    hook_events=wiring.EVENTS,
    plugin_command=wiring.plugin_command,
    silenced=wiring.silenced,
    after_install="New Claude Code sessions are recorded, and it asks you before it uses "
    "memlog's tools. `memlog import` brings in earlier sessions.",
)
