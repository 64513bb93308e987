"""Removing secrets and `<private>` text."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from memlog.capture.redaction.carried_secrets import carried_secrets
from memlog.capture.redaction.key_blocks import key_blocks
from memlog.capture.redaction.markers import ANY_MARKER, Span, mark, marker
from memlog.capture.redaction.named_secrets import named_secrets
from memlog.capture.redaction.private_text import without_private
from memlog.capture.redaction.secret_shapes import vendor_tokens
from memlog.capture.redaction.secret_values import JUDGED, Promise, keeps_promise, promise_of
from memlog.text import without_colours

_MAX_DEPTH = 32
_MAX_PASSES = 8
_MAX_HARMLESS = 20_000
_SHORT = 200
_PLAIN_KEY = re.compile(r"[a-z]{1,15}(?:_[a-z]{1,15})?")
_VALUE_KEYS = ("value", "Value")
_HEADERS = ("authorization", "proxy-authorization", "cookie", "set-cookie")


class Redactor:
    """Redacting twice changes nothing. No pattern is compiled until some text needs it."""

    def __init__(self, extra_patterns: Sequence[str] = ()) -> None:
        self._extra_patterns = extra_patterns
        self._harmless: set[str] = set()  # short texts, such as names and paths, which recur

    def text(self, text: str) -> str:
        is_short = len(text) <= _SHORT
        if is_short and text in self._harmless:
            return text
        redacted = self._redacted(text)
        if is_short and redacted == text and len(self._harmless) < _MAX_HARMLESS:
            self._harmless.add(text)
        return redacted

    def _redacted(self, text: str) -> str:
        text = text.replace("\0", "\ufffd")
        if "\x1b[" in text:  # colours part a secret from its name; they go only if there is one
            plain = without_colours(text)
            if (redacted := self._settled(plain)) != plain:
                return redacted
        return self._settled(text)

    def _settled(self, text: str) -> str:
        # Taking something out gives its neighbours a new context, so look again.
        for _ in range(_MAX_PASSES):
            redacted = self._once(text)
            if redacted == text:
                return text
            text = redacted
        return marker("text")

    def value(self, value: Any) -> Any:
        """Any JSON value, with every string in it redacted."""
        return self._value(value, "", 0)

    def _value(self, value: Any, name: str, depth: int) -> Any:
        if isinstance(value, str):
            return self._named(name, value)
        if isinstance(value, dict | list | tuple) and depth >= _MAX_DEPTH:
            return marker("too-deep")
        if isinstance(value, dict):
            label = _label(value) or name
            return {
                self._key(key): self._value(item, label if key in _VALUE_KEYS else key, depth + 1)
                for key, item in zip(map(str, value), value.values(), strict=True)
            }
        if isinstance(value, list | tuple):
            return [self._value(item, name, depth + 1) for item in value]
        if type(value) is int and value > 999 and _promise(name) == ("password", True):
            return marker("password")
        return value

    def _named(self, name: str, text: str) -> str:
        if not name:
            return self.text(text)
        if name.lower() in _HEADERS:
            text = _BUILT_IN.text(f"{name}: {text}").removeprefix(f"{name}: ")
        text = self.text(text)
        promise = _promise(name)
        return marker(promise.kind) if promise and keeps_promise(promise, text) else text

    def _key(self, key: str) -> str:
        """Readers look for fields by name, so a plain word is safe from the user's patterns."""
        return key if _PLAIN_KEY.fullmatch(key) else self.text(key)

    def _once(self, text: str) -> str:
        as_ascii = text.encode("ascii", "replace")  # a byte for each character, so offsets agree
        lowered = as_ascii.lower().decode()
        spans: list[Span] = []
        if "private" in lowered:
            if (public := without_private(text)) != text:
                return public
            spans += key_blocks(text)
        spans += vendor_tokens(text, as_ascii)
        spans += carried_secrets(text, lowered)
        spans += named_secrets(text, lowered)
        for pattern in self._custom:
            spans += _between_markers(pattern, text)
        return mark(text, spans) if spans else text

    @cached_property
    def _custom(self) -> list[re.Pattern[str]]:
        patterns = map(re.compile, self._extra_patterns)
        return [pattern for pattern in patterns if not pattern.match("")]


_BUILT_IN = Redactor()


def _promise(name: str) -> Promise | None:
    return promise_of(name[-JUDGED:]) if name else None


def _label(pair: dict[Any, Any]) -> str:
    """The name in `{"name": "API_KEY", "value": …}`."""
    labels = (pair.get(key) for key in ("name", "key", "Name", "Key"))
    return next((label for label in labels if isinstance(label, str)), "")


def _between_markers(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    start = 0
    markers = [found.span() for found in re.finditer(ANY_MARKER, text)]
    for end, next_start in (*markers, (len(text), len(text))):
        for found in pattern.finditer(text, start, end):
            # A marker must not pass for the end of the text, where `$` matches.
            if found[0] and (found.end() < end or pattern.match(text, found.start(), next_start)):
                yield Span(*found.span(), "custom")
        start = next_start
