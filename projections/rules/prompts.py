"""What a prompt asks for."""

from memlog.text import one_line


def read_request(prompt: str) -> str:
    """The request in one line, or "" for a prompt that only says to go on."""
    return one_line(prompt, 160)
