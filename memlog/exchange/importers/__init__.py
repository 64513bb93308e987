"""Bringing in files: transcripts, exports, and the stores of the tools that memlog replaces."""
