"""Gemini CLI."""

from memlog.agents import payloads, terminals
from memlog.agents.agent import Agent
from memlog.agents.gemini import files, hooks, transcripts, wiring

AGENT = Agent(
    name=files.NAME,
    title="Gemini CLI",
    rule_files=("GEMINI.md",),
    resume_command=("gemini", "--resume"),
    installed_version=files.installed_version,
    read_hook=hooks.read_hook,
    moments={"SessionStart": "start", "BeforeAgent": "prompt", "AfterTool": "call"},
    read_call=hooks.read_call,
    names_subagents=False,
    is_attended=terminals.is_interactive,
    sign_of_compaction=hooks.SIGN_OF_COMPACTION,
    answer=payloads.answer,
    transcript_folder=files.transcript_folder,
    transcript_globs=("**/*.jsonl", "**/session-*.json"),
    own_files=("logs.json", "shell_history", "tool-outputs/*", "tool-outputs/*/*", "bin/*"),
    recognises=transcripts.recognises,
    read_transcript=transcripts.read_transcript,
    companions=files.companions,
    changes=wiring.changes,
    wired_commands=wiring.wired_commands,
    hook_events=wiring.EVENTS,
    silenced=wiring.silenced,
    after_install="New Gemini CLI sessions are recorded, in the folders that you let it trust. "
    "`memlog import` brings in earlier ones.",
)
