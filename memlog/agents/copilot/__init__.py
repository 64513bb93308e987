"""GitHub Copilot CLI."""

from memlog.agents import payloads, terminals
from memlog.agents.agent import Agent
from memlog.agents.copilot import files, hooks, transcripts, wiring

AGENT = Agent(
    name=files.NAME,
    title="Copilot CLI",
    resume_command=("copilot", "--resume"),
    read_hook=hooks.read_hook,
    moments=payloads.MOMENTS,
    read_call=hooks.read_call,
    subagent_of=hooks.subagent_of,
    is_attended=terminals.is_interactive,
    sign_of_compaction=hooks.SIGN_OF_COMPACTION,
    answer=hooks.answer,
    transcript_of=files.transcript_of,
    transcript_folder=files.transcript_folder,
    transcript_globs=("**/events.jsonl",),
    own_files=files.OTHERS,
    recognises=transcripts.recognises,
    read_transcript=transcripts.read_transcript,
    changes=wiring.changes,
    wired_commands=wiring.wired_commands,
    hook_events=wiring.EVENTS,
    silenced=wiring.silenced,
    after_install="New Copilot CLI sessions are recorded. `memlog import` brings in earlier ones.",
)
