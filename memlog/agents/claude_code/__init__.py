"""The reader for Claude Code."""

from memlog.agents.claude_code.files import AGENT, companions, transcript_folder
from memlog.agents.claude_code.hooks import read_hook
from memlog.agents.claude_code.transcripts import read_transcript, recognises

__all__ = ["AGENT", "companions", "read_hook", "read_transcript", "recognises", "transcript_folder"]
