"""Removing secrets and `<private>` text."""

import re
from collections.abc import Sequence
from typing import Any

_PRIVATE = re.compile(r"<private>.*?(?:</private>|\Z)", re.IGNORECASE | re.DOTALL)
_SECRETS = {
    "private-key": r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)",
    "api-key": r"\bsk-[\w-]{20,}",
    "github-token": r"\bgh[pousr]_\w{30,}",
    "aws-key": r"\bAKIA[0-9A-Z]{16}\b",
    "jwt": r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+",
}


class Redactor:
    def __init__(self, extra_patterns: Sequence[str] = ()) -> None:
        patterns = [*_SECRETS.items(), *(("custom", pattern) for pattern in extra_patterns)]
        self._patterns = [(kind, re.compile(pattern)) for kind, pattern in patterns]

    def text(self, text: str) -> str:
        """Redacting twice changes nothing."""
        text = _PRIVATE.sub("", text)
        for kind, pattern in self._patterns:
            text = pattern.sub(f"[redacted:{kind}]", text)
        return text

    def value(self, value: Any) -> Any:
        """Any JSON value, with every string in it redacted."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {self.text(name): self.value(item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        return value
