"""Records as a model is shown them: read from the tables, so that nothing forgotten is there."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from memlog.capture.gate import Gate
from memlog.capture.redaction.bounds import cut
from memlog.distill.turns import Payable
from memlog.events import ToolCalled
from memlog.projections.records import records_by_id
from memlog.projections.tables.observations import calls_of

# Characters. The rules' note already names what a look found, so little of its output is needed.
_MESSAGE = 4000
_INPUT = {"plan": 3000, "ask": 1500, "edit": 1500}
_OUTPUT = {"read": 400, "search": 400, "edit": 200, "delegate": 2000}
_OTHER_INPUT = 500
_OTHER_OUTPUT = 1200


class ShownMessage(Struct, tag_field="kind"):
    text: str


class UserMessage(ShownMessage, tag="user"):
    pass


class AgentMessage(ShownMessage, tag="agent"):
    pass


class ShownCall(Struct, kw_only=True, omit_defaults=True, tag_field="kind", tag="call"):
    id: str
    action: str
    outcome: str
    title: str
    type: str
    input: str = ""
    output: str = ""


class Shown(NamedTuple):
    record: Payable
    shown: ShownMessage | ShownCall


def entries_of(db: sqlite3.Connection, gate: Gate, records: Sequence[Payable]) -> list[Shown]:
    """Redacted once more, since the user may have added patterns after they were stored."""

    def fitted(text: str, limit: int) -> str:
        return cut(gate.redactor.text(text), gate.redactor, limit)

    rows = records_by_id(db, (record.id for record in records))
    calls = calls_of(gate.log, rows)
    entries = []
    for number, record in enumerate(records, 1):
        if not (row := rows.get(record.id)) or row.type == "compaction":
            continue
        shown: ShownMessage | ShownCall
        if body := calls.get(record.id):
            shown = ShownCall(
                id=f"c{number}",
                action=body.action,
                outcome=body.outcome,
                title=gate.redactor.text(row.title),
                type=row.type,
            )
            if not row.corrected:  # the user's wording stands in for what was recorded
                shown.input = fitted(_input_of(body), _INPUT.get(body.action, _OTHER_INPUT))
                shown.output = fitted(body.output, _OUTPUT.get(body.action, _OTHER_OUTPUT))
        elif row.kind == "observation":  # purged a moment ago
            continue
        else:
            text = fitted(row.text, _MESSAGE)
            shown = UserMessage(text) if record.kind == "prompt" else AgentMessage(text)
        entries.append(Shown(record, shown))
    return entries


def _input_of(call: ToolCalled) -> str:
    """As plain lines: JSON's escapes would hide a secret from the user's patterns."""
    if call.edits:
        return "\n".join(f"{edit.change} {edit.path}\n{edit.diff}" for edit in call.edits)
    if call.todos:
        return "\n".join(f"{todo.status}: {todo.text}" for todo in call.todos)
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else msgspec.json.encode(value).decode()}"
        for name, value in call.input.items()
    )
