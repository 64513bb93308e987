"""The Messages API, through Anthropic's SDK."""

import os
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import anthropic

from memlog.distill.answer import Answer
from memlog.distill.backends.protocol import (
    MAX_OUTPUT_TOKENS,
    Blocked,
    Completed,
    Question,
    Result,
    Unavailable,
    refusal,
)
from memlog.jsonl import text_in

_CURE = "Set API_KEY in settings.json, or export ANTHROPIC_API_KEY and run `memlog worker stop`."
_FLAWS = {"refusal": "refused", "max_tokens": "cut off"}
_NOT_SENT = ("ConnectError", "ConnectTimeout", "ProxyError", "UnsupportedProtocol")
_LONGEST_WAIT = 24 * 3600.0


def ask(question: Question) -> Result:
    key = (question.api_key or os.environ.get("ANTHROPIC_API_KEY", "")).strip()
    token = "" if key else os.environ.get("ANTHROPIC_AUTH_TOKEN", "").strip()
    if not (key or token):  # the SDK would go on to look for credentials on disk
        return Blocked(f"there is no API key. {_CURE}")
    if not ((key + token).isascii() and (key + token).isprintable()):
        return Blocked(f"the API key holds characters that no key has. {_CURE}")
    client = anthropic.Anthropic(
        api_key=key or None, auth_token=token or None, max_retries=0, timeout=question.timeout
    )
    schema = anthropic.transform_schema(Answer)
    try:
        with client:
            # Not `parse`: on a bad answer it raises, and takes the count of tokens with it.
            message = client.messages.create(
                model=question.model,
                max_tokens=MAX_OUTPUT_TOKENS,
                system=question.instructions,
                messages=[{"role": "user", "content": question.document}],
                output_config={"format": {"type": "json_schema", "schema": schema}}
                if question.structured
                else anthropic.omit,
            )
    except anthropic.APIStatusError as error:
        wait = _seconds(error.response.headers.get("retry-after", ""))
        said = (text_in(error.body, "error", "message") or error.message).replace(key or token, "…")
        return refusal(error.status_code, said, question.model, _CURE, wait)
    except anthropic.APIConnectionError as error:
        if type(error.__cause__).__name__ in _NOT_SENT:
            return Unavailable("the model's API can't be reached")
        return Unavailable("the model's answer did not arrive in time", may_be_paid=True)
    usage = message.usage
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return Completed(
        "".join(block.text for block in message.content if block.type == "text"),
        usage.input_tokens + cached,
        usage.output_tokens,
        _FLAWS.get(message.stop_reason or "", ""),
    )


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date."""
    seconds = 0.0
    with suppress(ValueError):
        seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
    with suppress(ValueError):
        seconds = float(retry_after)
    return min(max(0.0, seconds), _LONGEST_WAIT)
