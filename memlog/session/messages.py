"""Prompts and replies: one record for each message, however many sources saw it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from memlog.events import CallRefused, ContextCompacted, Event, Message, PromptSubmitted, ReplyGiven
from memlog.log.copies import Copy, pair_up
from memlog.session.hindsight import Hindsight
from memlog.session.model import Utterance
from memlog.text import one_line

MESSAGES = (PromptSubmitted, ReplyGiven, CallRefused, ContextCompacted)


class Copies(NamedTuple):
    """Of one message, the best first."""

    wording: int
    events: list[Event]

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(event.key for event in self.events)

    @property
    def seqs(self) -> tuple[int, ...]:
        return tuple(event.seq for event in self.events)

    @property
    def is_prompt(self) -> bool:
        return isinstance(self.events[0].body, PromptSubmitted | CallRefused)

    @property
    def vias(self) -> set[str]:
        return {_message(event).via for event in self.events}


def paired(events: Iterable[Event]) -> list[Copies]:
    alike: dict[int, list[Copy]] = defaultdict(list)
    by_key = {}
    for event in events:
        if isinstance(event.body, MESSAGES) and (message := _message(event)).text.strip():
            digest = hashlib.blake2b(
                f"{event.body.tag()} {message.wording}".encode(), digest_size=7
            )
            copy = Copy(event.at, event.key, event.seq, message.via)
            alike[int.from_bytes(digest.digest())].append(copy)
            by_key[event.key] = event
    return [
        Copies(wording, [by_key[copy.key] for copy in group])
        for wording, copies in alike.items()
        for group in (pair_up(sorted(copies)) if len(copies) > 1 else [copies])
    ]


def utterance(copies: Copies, hindsight: Hindsight) -> Utterance:
    best, keys = copies.events[0], copies.keys
    message, correction = _message(best), hindsight.corrections(keys).get("text")
    text = correction or message.text
    kind = "compaction" if isinstance(best.body, ContextCompacted) else "reply"
    return Utterance(
        id=min(copies.seqs),
        key=best.key,
        agent=best.agent,
        at=min(event.at for event in copies.events),
        title=one_line(text, 100),
        type="prompt" if copies.is_prompt else kind,
        corrected=bool(correction),
        undone=not hindsight.undone.isdisjoint(keys),
        content=text,
        seqs=copies.seqs,
        wording=copies.wording,
        source_id=best.key.partition(":")[2] if message.via == "transcript" else None,
    )


def how_given(copies: Copies, running_turn: str) -> str:
    """A hook tells a prompt typed mid-turn only by the running turn's id.

    A slash command always opens a turn, though some clients leave the last one's id on it.
    """
    prompts = [event.body for event in copies.events if isinstance(event.body, PromptSubmitted)]
    if not prompts:
        return "refusal"
    shares_turn = running_turn and running_turn == agent_turn(copies)
    is_mid_turn = shares_turn and not prompts[0].text.startswith("/")
    return "mid_turn" if is_mid_turn or any(prompt.mid_turn for prompt in prompts) else "turn"


def agent_turn(copies: Copies) -> str:
    return next((event.turn for event in copies.events if event.turn), "")


def _message(event: Event) -> Message:
    """Words given with a refusal are filed with the prompts, and a compaction with the replies."""
    match event.body:
        case CallRefused(text=text):
            return PromptSubmitted(text=text, via="transcript")
        case ContextCompacted(text=text, via=via):
            return ReplyGiven(text=text, via=via)
    assert isinstance(event.body, Message)
    return event.body
