"""The instructions that a session is given."""

import sqlite3
from collections.abc import Iterable
from itertools import islice

from memlog.agents import registry
from memlog.places import observe
from memlog.projections.instructions.reading import Instruction, instructions_of
from memlog.projections.rules.wording import capitalised
from memlog.records.projects import project_to_tell, require_project

_MOST = 10


def standing_instructions(
    db: sqlite3.Connection, project_id: str, folder: str = "", agent: str = registry.DEFAULT
) -> list[Instruction]:
    """The surest first, without what the agent reads by itself in `folder`."""
    standing = [each for each in instructions_of(db, project_id) if each.stands]
    if not (standing and folder):
        return standing[:_MOST]
    from memlog.instructions.rule_files import RuleFiles  # slow to import

    files = RuleFiles(folder, registry.named(agent).rule_files)
    return list(islice((each for each in standing if not files.say(each.text)), _MOST))


def listed(
    db: sqlite3.Connection, name: str | None, folder: str, everything: bool = False
) -> list[Instruction]:
    """Those of the project called `name`, or else of the folder's, for a person to read."""
    project = require_project(db, name, folder) if name else project_to_tell(db, observe(folder))[0]
    if not project:
        return []
    if everything:
        return instructions_of(db, project.id)
    return standing_instructions(db, project.id, project.path if name else folder)


def as_markdown(instructions: Iterable[Instruction]) -> str:
    """A list to paste into CLAUDE.md or AGENTS.md."""
    return "\n".join(f"- {capitalised(instruction.text)}" for instruction in instructions)
