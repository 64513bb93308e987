"""What a call brings: the lesson for this file, command or error. Most calls bring nothing."""

from collections.abc import Iterator

from msgspec.structs import replace

from memlog.events import ToolCalled
from memlog.recall.context import fixes, neighbours, presenting, relevance
from memlog.recall.context.knowledge import Knowledge, Known, knowledge_of
from memlog.recall.context.lines import ToldLine
from memlog.recall.context.situation import Situation
from memlog.recall.search import terms as parsing
from memlog.session.calls.commands import acts
from memlog.session.calls.looks import SEARCHERS
from memlog.session.calls.paths import relative, without_root
from memlog.session.calls.reading import Reading
from memlog.session.calls.tools import read_call, script_of
from memlog.shell import commands_in

_FOR_A_FILE = 2
_ERROR_EVIDENCE = 1.8
_FORESEEN = 0.6
_OUTPUT = 400  # characters from the end of a failed call's output
_PRACTICAL = ("gotcha", "howto", "preference")  # what bears on running a command


def for_call(situation: Situation) -> list[ToldLine]:
    call, settings = situation.call, situation.settings
    if not call or call.outcome == "declined":
        return []
    is_in_doubt = call.outcome == "unknown"  # Codex tells its hooks no exit code
    call = replace(call, outcome="ok") if is_in_doubt else call
    reading = read_call(call, situation.place) if call.action == "run" else None
    has_failed = not reading.passed if reading else call.outcome == "failed"
    lines = [] if has_failed else list(neighbours.for_edit(situation, call))
    if settings.context_tokens and (knowledge := knowledge_of(situation)).items:
        may_have_failed = has_failed or (is_in_doubt and reading and not reading.wording.files_read)
        errors = _for_error(situation, knowledge, call, reading) if may_have_failed else ()
        chosen = [
            *presenting.fresh(errors, situation, 1),
            *presenting.fresh(
                _for_files(situation, knowledge, call, reading), situation, _FOR_A_FILE
            ),
        ] or list(presenting.fresh(_for_command(knowledge, call), situation, 1))
        lines += presenting.updated_lines_for(chosen, knowledge, situation)
    if reading and reading.error and not lines:
        lines = fixes.known_fix(situation, reading.error)
    return [presenting.PREFACE, *lines] if lines and lines[0].topic not in situation.topics else []


def _for_error(
    situation: Situation, knowledge: Knowledge, call: ToolCalled, reading: Reading | None
) -> Iterator[Known]:
    said = f"{reading.wording.title}\n{reading.wording.narrative}" if reading else ""
    text = without_root(
        f"{script_of(call)[:200]}\n{said}\n{call.output[-_OUTPUT:]}", situation.place
    )
    best = list(relevance.by_words(parsing.parse(text), knowledge))[:2]
    return (each.item for each in best if each.shared > 1 and each.evidence >= _ERROR_EVIDENCE)


def _for_files(
    situation: Situation, knowledge: Knowledge, call: ToolCalled, reading: Reading | None
) -> list[Known]:
    """The latest few that name a file which it read or changed, or a folder around that."""
    named = [edit.path for edit in call.edits] or [str(call.input.get("file_path", ""))]
    paths = [relative(path, situation.place) for path in named if path]
    if reading and not any(each.program in SEARCHERS for each in commands_in(script_of(call))):
        paths += reading.wording.files_read  # a search only passes through its files
    paths += reading.wording.files_modified if reading else ()
    found = (item for path in paths[:8] for item in knowledge.about_file(path))
    return sorted(dict.fromkeys(found), key=lambda item: item.kind != "gotcha")[:_FOR_A_FILE]


def _for_command(knowledge: Knowledge, call: ToolCalled) -> Iterator[Known]:
    """The best whose `When:` has most of a command's first words, or whose text quotes them."""
    for command in list(filter(acts, commands_in(script_of(call))))[:3]:
        words = [command.program, *command.operands[:2]]
        words = words[:2] if command.program == "git" else words
        for each in list(relevance.by_words(parsing.parse(" ".join(words)), knowledge))[:1]:
            is_quoted = len(words) > 1 and " ".join(words) in each.item.text
            if each.item.kind in _PRACTICAL and (is_quoted or each.foreseen >= _FORESEEN):
                yield each.item
