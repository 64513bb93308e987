"""The reader for Codex CLI."""

from memlog.agents.codex.files import AGENT, companions, transcript_folder
from memlog.agents.codex.hooks import read_hook
from memlog.agents.codex.transcripts import read_transcript, recognises

__all__ = ["AGENT", "companions", "read_hook", "read_transcript", "recognises", "transcript_folder"]
