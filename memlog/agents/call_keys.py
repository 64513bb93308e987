"""The key of a tool call."""

import re

_NUMBER = r"(?:call[_-]|functions[._]\w+[:_])?\d{1,5}"
_NUMBERED = re.compile(_NUMBER)
_SCOPED = re.compile(rf"([^:]+):[^/]+/({_NUMBER})")


def call_key(agent: str, scope: str, call_id: str) -> str:
    """Some gateways and scripts number the calls afresh in each session, or other `scope`."""
    return f"{agent}:{scope}/{call_id}" if _NUMBERED.fullmatch(call_id) else f"{agent}:{call_id}"


def unscoped(key: str) -> str:
    """The key that earlier releases gave a numbered call of some agents. Empty for other keys."""
    return ":".join(scoped.groups()) if (scoped := _SCOPED.fullmatch(key)) else ""
