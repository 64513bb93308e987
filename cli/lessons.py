"""Lessons, and the preferences among them, which `instructions` lists."""

import sqlite3
from typing import Annotated, Any

import typer
from msgspec.structs import asdict
from typer.core import TyperGroup

from memlog import access, clock
from memlog.cli import output
from memlog.cli.output import Json, ProjectName, say
from memlog.curation.lessons import judge, listed, matching, share, take_back
from memlog.home import Home
from memlog.recall.records.projects import project_meant
from memlog.session.settling import Lesson
from memlog.text import counted


class _ListsByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        names_one = args[:1] and args[0] in (*self.commands, "--help", "-h")
        return super().parse_args(ctx, args if names_one else ["list", *args])


app = typer.Typer()
lessons = typer.Typer(
    cls=_ListsByDefault,
    help="List what agents have learned here, and keep it right. Alone it does what `list` does.",
)
instructions = typer.Typer(cls=_ListsByDefault, help="The same for the lessons on how you work.")
app.add_typer(lessons, name="lessons")
app.add_typer(instructions, name="instructions")

Id = Annotated[str, typer.Argument(metavar="ID")]
Everything = Annotated[bool, typer.Option("--all", help="Also those that no longer stand.")]
_NONE = "Agents write them as they work, and `memlog distill --lessons` finds those of the past."


@lessons.command("list")
def list_lessons(
    words: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]")] = None,
    project: ProjectName = None,
    kind: Annotated[str, typer.Option(help="preference, decision, gotcha, howto or open.")] = "",
    everything: Everything = False,
    json: Json = False,
) -> None:
    """List the lessons that stand."""
    found = _listed(project, kind.strip().lower(), everything)
    found = matching(found, " ".join(words)) if words else found
    nothing = "No lesson matches." if words or kind else f"No lessons yet. {_NONE}"
    output.report({"lessons": found}, list(map(_line, found)) or nothing, json)


@instructions.command("list")
def list_instructions(
    project: ProjectName = None,
    everything: Everything = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Ready for CLAUDE.md.")] = False,
    json: Json = False,
) -> None:
    """List the preferences."""
    found = _listed(project, "preference", everything)
    lines = [f"- {each.text}" for each in found if each.stands] if markdown else map(_line, found)
    output.report({"instructions": list(map(_as_instruction, found))}, lines, json)
    if not (found or json):
        (output.warn if markdown else say)(f"No preferences yet. {_NONE}")


@lessons.command()
@instructions.command()
def keep(context: typer.Context, reference: Id, json: Json = False) -> None:
    """Make it your own word, which every session is told first and no agent can replace."""
    _report(context, judge(Home(), reference, "kept"), json)


@lessons.command()
@instructions.command()
def reword(context: typer.Context, reference: Id, text: str, json: Json = False) -> None:
    """Keep it, in other words."""
    _report(context, judge(Home(), reference, "reworded", text), json)


@lessons.command()
@instructions.command()
def dismiss(context: typer.Context, reference: Id, json: Json = False) -> None:
    """Tell it to no session, even if it is learned again."""
    _report(context, judge(Home(), reference, "dismissed"), json)


@lessons.command()
@instructions.command()
def undo(context: typer.Context, reference: Id, json: Json = False) -> None:
    """Take back its last keep, reword or dismiss."""
    _report(context, take_back(Home(), reference), json)


@lessons.command("share")
def share_lessons(
    references: Annotated[list[str], typer.Argument(metavar="ID...")], json: Json = False
) -> None:
    """Write lessons to .memlog/lessons.md in this checkout, for you to review and commit."""
    path, shared = share(Home(), references, output.here())
    done = f"Shared {counted(len(shared), 'lesson')} in {path}. Read it, then commit it."
    output.report({"path": str(path), "lessons": shared}, done, json)


def _listed(project: str | None, kind: str, everything: bool) -> list[Lesson]:
    def read(db: sqlite3.Connection) -> list[Lesson]:
        found = project_meant(db, project, output.here())
        return listed(db, found.id if found else None, kind, everything=everything)

    return access.read(Home(), read)


def _as_instruction(lesson: Lesson) -> dict[str, object]:
    status = "retired" if lesson.status == "replaced" else lesson.status
    return asdict(lesson) | {"status": status, "last_at": lesson.at, "prompt_id": lesson.record}


def _report(context: typer.Context, lesson: Lesson, json: bool) -> None:
    is_instruction = context.parent and context.parent.info_name == "instructions"
    output.report(_as_instruction(lesson) if is_instruction else lesson, [_line(lesson)], json)


def _line(lesson: Lesson) -> output.Styled:
    about = (
        "" if lesson.status == "learned" else lesson.status,
        lesson.replaced_by
        and f"by #{lesson.replaced_by}" + "".join(f" on {b}" for b in lesson.replaced_on),
        f"in {lesson.sessions} sessions" if lesson.sessions > 1 else "",
        lesson.branch and f"on {lesson.branch}",
        clock.age(lesson.at),
    )
    return (
        (f"{f'#{lesson.id}':<9} ", "cyan"),
        (f"{lesson.kind:<11}", "green"),
        (lesson.text, ""),
        (f"  ({', '.join(filter(None, about))})", "dim"),
    )
