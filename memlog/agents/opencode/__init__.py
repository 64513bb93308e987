"""OpenCode."""

from memlog.agents import payloads
from memlog.agents.agent import Agent
from memlog.agents.opencode import files, hooks, sessions, wiring

AGENT = Agent(
    name=files.NAME,
    title="OpenCode",
    resume_command=("opencode", "--session"),
    read_hook=hooks.read_hook,
    moments=payloads.MOMENTS,
    read_call=hooks.read_call,
    is_attended=lambda delivery, payload: payload.get("attended") is True,
    answer=payloads.answer,
    transcript_folder=files.database,
    transcript_globs=("opencode*.db",),
    recognises=sessions.recognises,
    read_transcript=sessions.read_sessions,
    changes=wiring.changes,
    wired_commands=wiring.wired_commands,
    after_install="OpenCode's sessions are recorded from its next start. `memlog import` brings "
    "in earlier ones.",
)
