"""The reader for Codex CLI."""

from memlog.capture.codex.files import AGENT, companions, transcript_folder
from memlog.capture.codex.hooks import read_hook
from memlog.capture.codex.transcripts import read_transcript, recognises

__all__ = ["AGENT", "companions", "read_hook", "read_transcript", "recognises", "transcript_folder"]
