"""The worker's chore: distil the turns that hooks have seen end here since the user opted in."""

from contextlib import closing
from copy import deepcopy

from memlog import clock, problems
from memlog.capture.gate import open_gate
from memlog.distill import TOPIC, spending
from memlog.distill import agenda as agendas
from memlog.distill.agenda import Agenda
from memlog.distill.backends.protocol import Blocked, Unavailable
from memlog.distill.parts import Part, parts_of
from memlog.distill.turns import is_over, unpaid_turns
from memlog.home import Home
from memlog.projections.store import open_tables, position_of
from memlog.settings import load_settings

SETTLE = 4 * clock.SECOND  # for the transcript to bring the agent's text between its calls
_PAUSE = 900.0  # seconds; being turned away is free, and a login changes no file of ours
_STRIKES = 3
_USELESS = Unavailable("the model keeps giving no usable answer. Check MODEL", may_be_paid=True)


def run(home: Home) -> float | None:
    """Returns the seconds after which there will be more to do, if any."""
    if load_settings(home).compressor == "rules":
        if agendas.discard(home):  # so that opting in again starts afresh
            problems.clear(home, TOPIC)
        return None
    stored = agendas.load(home)
    agenda = deepcopy(stored) or agendas.begin(home)
    if wait := agenda.seconds_to_wait(home):
        return min(wait, _PAUSE)  # a timer stands still while a laptop sleeps
    try:
        parts, unsettled = _due(home, agenda)
        if parts and not _distill(home, agenda, parts):
            return min(agenda.seconds_to_wait(home), _PAUSE)
        agenda.sessions, agenda.strikes = unsettled, {}
        return SETTLE / clock.SECOND if unsettled else None
    finally:
        if agenda != stored:
            agendas.save(home, agenda)


def _due(home: Home, agenda: Agenda) -> tuple[list[Part], list[str]]:
    """The parts to ask about, and the sessions with a turn that has only just ended.

    The latest session goes first, so that a short budget is spent on what is needed next.
    """
    parts: list[Part] = []
    unsettled = set()
    with open_gate(home) as gate, open_tables(home.tables) as db:
        db.execute("BEGIN")
        agenda.read_on(gate.log, position_of(db, "tables"))
        quiet = [session for session in agenda.ongoing if session not in agenda.sessions]
        agenda.ongoing = [s for s in (*quiet, *agenda.sessions) if not is_over(db, s)]
        agenda.sessions[:0] = [session for session in quiet if session not in agenda.ongoing]
        for session in reversed(agenda.sessions):
            for turn in unpaid_turns(db, gate.log, session):
                if not turn.is_live or turn.ended_at < agenda.since:
                    continue
                if 0 <= clock.now() - turn.ended_at < SETTLE:
                    unsettled.add(session)
                else:
                    parts += parts_of(db, gate, session, turn)
    # A part that the server keeps failing on goes to the back, where it blocks no other.
    parts.sort(key=lambda part: agenda.strikes.get(part.last_key, 0) // _STRIKES)
    return parts, [session for session in agenda.sessions if session in unsettled]


def _distill(home: Home, agenda: Agenda, parts: list[Part]) -> bool:
    """Returns whether it got through them. If not, the agenda says how long to wait."""
    from memlog.distill.distiller import Distiller, OverBudget  # most workers never do

    circumstances, server_works = agendas.circumstances(home), False
    with closing(Distiller(home, agenda.since)) as distiller:
        for part in parts:
            match outcome := distiller.distill(part):
                case Blocked(reason):
                    problems.announce(home, TOPIC, f"memlog's distiller is paused: {reason}")
                    tomorrow = (spending.midnight(1) - clock.now()) / clock.SECOND
                    agenda.wait(
                        tomorrow if isinstance(outcome, OverBudget) else _PAUSE, circumstances
                    )
                    return False
                case Unavailable(reason, throttled=throttled):
                    strikes = agenda.strikes.get(part.last_key, 0) + (not throttled)
                    agenda.strikes[part.last_key] = strikes
                    if strikes > _STRIKES and server_works and not throttled:
                        distiller.give_up(part, reason)
                        server_works = False
                        continue
                    _back_off(home, agenda, outcome, circumstances)
                    return False
                case "failed" if agenda.wasted + 1 >= _STRIKES:
                    _back_off(home, agenda, _USELESS, circumstances)
                    return False
                case "failed":
                    agenda.wasted += 1
                case "distilled":
                    agenda.failures, agenda.wasted, server_works = 0, 0, True
    return True


def _back_off(home: Home, agenda: Agenda, trouble: Unavailable, circumstances: str) -> None:
    """A wait that spares the user's money is long, so it ends when they change the settings."""
    from memlog.distill.distiller import backoff

    if trouble.may_be_paid:
        count = agenda.wasted = agenda.wasted + 1
    else:
        count = agenda.failures = agenda.failures + 1
    agenda.wait(backoff(trouble, count), circumstances if trouble.may_be_paid else "")
    if count >= _STRIKES:
        tell = problems.announce if count == _STRIKES else problems.report
        tell(home, TOPIC, f"The distiller's turns are waiting, since {trouble.reason}.")
