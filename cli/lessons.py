"""Lessons, and the preferences among them, which `instructions` lists."""

import sqlite3
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from memlog import clock
from memlog.cli import output
from memlog.cli.output import Json, ProjectName, say
from memlog.home import Home
from memlog.text import counted

if TYPE_CHECKING:
    from memlog.session.settling import Lesson


class _ListsByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        names_one = args[:1] and args[0] in (*self.commands, "--help", "-h")
        return super().parse_args(ctx, args if names_one else ["list", *args])


app = typer.Typer()
lessons = typer.Typer(
    cls=_ListsByDefault, help="List what agents have learned here, and keep it right."
)
instructions = typer.Typer(cls=_ListsByDefault, help="The same for how you like to work.")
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
    """List the lessons that stand. This is what `memlog lessons` alone does."""
    from memlog.curation.lessons import matching

    found = _listed(project, kind.strip().lower(), everything)
    found = matching(found, " ".join(words)) if words else found
    if json:
        output.say_json({"lessons": found})
    elif not found:
        say("No lesson matches." if words or kind else f"No lessons yet. {_NONE}")
    for lesson in () if json else found:
        _say(lesson)


@instructions.command("list")
def list_instructions(
    project: ProjectName = None,
    everything: Everything = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Ready for CLAUDE.md.")] = False,
    json: Json = False,
) -> None:
    """List the preferences. This is what `memlog instructions` alone does."""
    found = _listed(project, "preference", everything)
    if json:
        output.say_json({"instructions": list(map(_as_instruction, found))})
    elif not found:
        (output.warn if markdown else say)(f"No preferences yet. {_NONE}")
    elif markdown:
        say("\n".join(f"- {each.text}" for each in found if each.stands))
    for lesson in () if json or markdown else found:
        _say(lesson)


@lessons.command()
@instructions.command()
def keep(context: typer.Context, reference: Id, json: Json = False) -> None:
    """Make it your own word, which every session is told first and no agent can replace."""
    from memlog.curation.lessons import judge

    _report(context, judge(Home(), reference, "kept"), json)


@lessons.command()
@instructions.command()
def reword(context: typer.Context, reference: Id, text: str, json: Json = False) -> None:
    """Keep it, in other words."""
    from memlog.curation.lessons import judge

    _report(context, judge(Home(), reference, "reworded", text), json)


@lessons.command()
@instructions.command()
def dismiss(context: typer.Context, reference: Id, json: Json = False) -> None:
    """Tell it to no session, even if it is learned again."""
    from memlog.curation.lessons import judge

    _report(context, judge(Home(), reference, "dismissed"), json)


@lessons.command()
@instructions.command()
def undo(context: typer.Context, reference: Id, json: Json = False) -> None:
    """Take back its last keep, reword or dismiss."""
    from memlog.curation.lessons import take_back

    _report(context, take_back(Home(), reference), json)


@lessons.command()
def share(
    references: Annotated[list[str], typer.Argument(metavar="ID...")], json: Json = False
) -> None:
    """Write lessons to .memlog/lessons.md in this checkout, for you to review and commit."""
    from memlog.curation.lessons import share

    path, shared = share(Home(), references, output.here())
    done = f"{path} has {counted(len(shared), 'lesson')} of yours. Read it, then commit it."
    output.report({"path": str(path), "lessons": shared}, done, json)


def _listed(project: str | None, kind: str, everything: bool) -> list["Lesson"]:
    from memlog import access
    from memlog.curation.lessons import listed
    from memlog.recall.records.projects import project_meant

    def read(db: sqlite3.Connection) -> list["Lesson"]:
        found = project_meant(db, project, output.here())
        return listed(db, found.id if found else None, kind, everything=everything)

    return access.read(Home(), read)


def _as_instruction(lesson: "Lesson") -> dict[str, object]:
    from msgspec.structs import asdict

    status = "retired" if lesson.status == "replaced" else lesson.status
    return asdict(lesson) | {"status": status, "last_at": lesson.at, "prompt_id": lesson.record}


def _report(context: typer.Context, lesson: "Lesson", json: bool) -> None:
    if not json:
        _say(lesson)
    elif context.parent and context.parent.info_name == "instructions":
        output.say_json(_as_instruction(lesson))
    else:
        output.say_json(lesson)


def _say(lesson: "Lesson") -> None:
    about = (
        lesson.status * (lesson.status != "learned"),
        lesson.replaced_by
        and f"by #{lesson.replaced_by}" + "".join(f" on {b}" for b in lesson.replaced_on),
        f"in {lesson.sessions} sessions" * (lesson.sessions > 1),
        lesson.branch and f"on {lesson.branch}",
        clock.age(lesson.at),
    )
    output.say_styled(
        (f"{f'#{lesson.id}':<9} ", "cyan"),
        (f"{lesson.kind:<11}", "green"),
        (lesson.text, ""),
        (f"  ({', '.join(filter(None, about))})", "dim"),
    )
