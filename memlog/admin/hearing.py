"""Whether an agent's sessions reach the log, whatever its hooks and its format have come to."""

from memlog import clock
from memlog.admin.hook_probe import Diagnosis, check_wiring
from memlog.agents.agent import Agent
from memlog.agents.reader import Cursor
from memlog.capture import noticing, spool
from memlog.capture.gate import open_gate
from memlog.events import Message
from memlog.home import Home
from memlog.jsonl import Tally
from memlog.log.copies import HOOK_KEY

_LAG = 5 * clock.MINUTE  # within which a turn may still be on its way
_LOOKED_AT = 3  # of the latest transcripts, since the very last may be a subagent's or left out


def check_agent(agent: Agent, home: Home) -> Diagnosis:
    level, wiring = check_wiring(agent, home)
    with open_gate(home) as gate:
        hooked = gate.log.outlines(key_prefix=agent.name + HOOK_KEY, newest_first=True, limit=1)
        heard = max((row.at for row in hooked), default=0)
        version, tally, missing = "", Tally(), 0
        for path in agent.latest_transcripts(_LOOKED_AT):
            cursor = Cursor(since=heard)
            events = list(noticing.read_watchfully(agent, path, cursor, tally))
            version = version or cursor.version
            newer = {
                event.key
                for event in gate.left_out.sift(events, live=False)
                if isinstance(event.body, Message) and heard + _LAG < event.at < clock.now() - _LAG
            }
            missing += len(newer - gate.log.known(newer))
    version = agent.installed_version() or version or "unknown"
    when = f"last heard from {clock.age(heard)}" if heard else "not heard from yet"
    state = f"Version {version}, {when.replace('from now', 'from just now')}."
    troubles = tally.warnings[:1]
    if missing and not spool.waiting(home):
        troubles.append(
            "It has newer sessions than memlog has recorded. Run `memlog import`. If that "
            f"happens again, {agent.title} isn't running memlog's hooks."
        )
    level = "warning" if troubles and level == "ok" else level
    return level, " ".join((*troubles, wiring, state))
