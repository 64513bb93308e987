"""Activity that a script reports over HTTP. Each method returns once it is durable."""

from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from memlog import processes
from memlog.agents.call_keys import call_key
from memlog.capture.consent import Consent, is_paused
from memlog.capture.gate import Gate, open_gate
from memlog.curation.edits import editing
from memlog.events import Body, Event, Place, PromptSubmitted, SessionStarted, new_event
from memlog.home import Home
from memlog.memories.destinations import destination_of
from memlog.projections import records
from memlog.projections.store import open_tables
from memlog.projections.tables import sessions


class Prompted(NamedTuple):
    summary_id: int | None
    prompts: int  # in the session so far
    skipped: str


@dataclass(frozen=True)
class Poster:
    """Reports on one session. Where something is left out, the reason is in claude-mem's words."""

    home: Home
    agent: str
    session: str
    place: Place | None

    def post(self, body: Body, call_id: str = "") -> str:
        """Returns why it was left out, if it was. With a `call_id`, posting twice is harmless."""
        event = self._event(body, self.place)
        if call_id:
            event = replace(event, key=call_key(self.agent, self.session, call_id))
        with open_gate(self.home) as gate:
            skipped = _capture(gate, event)
        processes.wake(self.home, processes.WORKER)
        return skipped

    def prompt(self, prompt: PromptSubmitted, project: str) -> Prompted:
        """One that is empty, or all private, only starts the session."""
        with editing(self.home) as (gate, db):
            place = self.place or destination_of(db, project).place
            if gate.redactor.text(prompt.text).strip():
                skipped = _capture(gate, self._event(prompt, place))
            else:
                skipped = _capture(gate, self._event(SessionStarted(source="startup"), place))
                skipped = skipped or ("private" if prompt.text else "")
        with open_tables(self.home.tables) as db:
            session = sessions.by_id(db, self.session)
            prompts = records.count(db, "prompt", session_id=self.session)
        return Prompted(session["summary_id"] if session else None, prompts, skipped)

    def _event(self, body: Body, place: Place | None) -> Event:
        return replace(new_event(body, session=self.session, place=place), agent=self.agent)


def _capture(gate: Gate, event: Event) -> str:
    gate.capture([event], live=True)
    consent = Consent(gate.log, gate.settings)
    if event.session in gate.left_out or gate.exclusions.cover(event.place):
        return "project_excluded"
    if consent.withholds(event):
        return "paused" if is_paused(gate.log) else "tool_excluded"
    return ""
