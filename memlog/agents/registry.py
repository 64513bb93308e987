"""The agents that memlog can read."""

from memlog.agents import claude_code, codex, gemini
from memlog.agents.reader import Reader

# The first to recognise a file reads it, and Claude Code's records are the least distinctive.
_ALL: list[Reader] = [codex, gemini, claude_code]
READERS = {reader.AGENT: reader for reader in _ALL}
