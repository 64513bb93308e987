"""A record in full as plain text, for a person or an agent."""

from textwrap import indent

from memlog import clock
from memlog.projections.records import raw_text
from memlog.records.details import Detail
from memlog.text import one_line, printable


def in_full(record: Detail) -> str:
    """Recorded text is indented, so that it can't pass for the heading of another record."""
    marks = ["corrected"] * record.corrected + ["reversed since"] * record.reversed
    about = (record.type, clock.to_local(record.created_at), record.project, record.agent, *marks)
    lines = [f"#{record.id} " + " · ".join(one_line(part) for part in about if part)]
    if record.kind not in ("prompt", "reply"):
        lines.append(_quoted(record.title))
    lines += map(_quoted, filter(None, (record.text, *(f"- {fact}" for fact in record.facts))))
    labelled = {
        "Read": ", ".join(record.files_read),
        "Modified": ", ".join(record.files_modified),
        "Concepts": ", ".join(record.concepts),
        "Session": record.session_id and f"{record.session_id}, prompt {record.prompt_number}",
    }
    lines += (f"{label}: {one_line(value, 1000)}" for label, value in labelled.items() if value)
    for wording in record.history:
        until = clock.to_local(clock.to_iso(wording.until))
        lines += [f"Until {until} it said:", _quoted(wording.text)]
    if record.call and (raw := raw_text(record.call)):
        lines += [f"The {one_line(record.call.tool)} call:", _quoted(raw)]
    return "\n".join(lines)


def _quoted(text: str) -> str:
    return indent(printable(text), "    ")
