"""The reader for Gemini CLI."""

from memlog.capture.gemini.files import AGENT, companions, transcript_folder
from memlog.capture.gemini.hooks import read_hook
from memlog.capture.gemini.transcripts import read_transcript, recognises

__all__ = ["AGENT", "companions", "read_hook", "read_transcript", "recognises", "transcript_folder"]
