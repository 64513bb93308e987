"""The reader for Gemini CLI."""

from memlog.agents.gemini.files import AGENT, companions, transcript_folder
from memlog.agents.gemini.hooks import read_hook
from memlog.agents.gemini.transcripts import read_transcript, recognises

__all__ = ["AGENT", "companions", "read_hook", "read_transcript", "recognises", "transcript_folder"]
