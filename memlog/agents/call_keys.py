"""The key of a tool call."""

import re

_NUMBERED = re.compile(r"(?:call[_-]|functions[._]\w+[:_])?\d{1,5}")


def call_key(agent: str, session: str, call_id: str) -> str:
    """Some gateways and scripts number the calls afresh in each session."""
    return f"{agent}:{session}/{call_id}" if _NUMBERED.fullmatch(call_id) else f"{agent}:{call_id}"
