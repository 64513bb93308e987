"""Hook payloads as events. Hooks give a tool call no id, so calls come from the chat file alone."""

import re
from contextlib import suppress
from pathlib import Path

from memlog.agents import payloads
from memlog.agents.delivery import Delivery
from memlog.agents.gemini.chats import read_chat
from memlog.agents.gemini.messages import said_text, typed_text
from memlog.agents.gemini.tools import tool_called
from memlog.events import Body, Event, PromptSubmitted, ReplyGiven, ToolCalled
from memlog.jsonl import Json, Tally, object_in, text_in, text_of

# A rewind drops what hooks have said too. Within a message's text, these quotes would be escaped.
SIGN_OF_COMPACTION = re.compile(
    rb'"text":"Got it. Thanks for the additional context!"|{"\$rewindTo"'
)
_TAIL_BYTES = 2 << 20


def read_hook(delivery: Delivery, payload: Json) -> list[Event]:
    body = _body(payloads.event_name(delivery, payload), payload)
    return payloads.as_events(delivery, payload, body)


def read_call(payload: Json) -> ToolCalled | None:
    response = object_in(payload, "tool_response")
    call = {
        "name": payload.get("tool_name"),
        "args": payload.get("tool_input"),
        "status": "error" if response.get("error") else "success",
        "result": [{"text": text_of(response.get("llmContent"))}],
        "resultDisplay": response.get("returnDisplay"),
    }
    return tool_called(call)


def _body(event: str, payload: Json) -> Body | None:
    match event:
        case "BeforeAgent" if text := typed_text(text_in(payload, "prompt")):
            return PromptSubmitted(text=text, via="hook")
        case "AfterAgent":
            said = said_text(text_in(payload, "prompt_response"))
            chat_file = Path(text_in(payload, "transcript_path"))
            return ReplyGiven(text=_last_message(said, chat_file), via="hook")
    return payloads.boundary(event, payload)


def _last_message(said: str, chat_file: Path) -> str:
    """The hook joins all that was said in a turn, which would match no message of the chat."""
    with suppress(OSError, ValueError):
        if chat_file.is_file():
            start = max(chat_file.stat().st_size - _TAIL_BYTES, 0)
            messages = read_chat(chat_file, Tally(), start).messages.values()
            texts = (said_text(m.get("content")) for m in messages if m.get("type") == "gemini")
            return max(filter(said.endswith, texts), key=len, default="") or said
    return said
