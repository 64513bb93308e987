"""Standing instructions."""

from typing import TYPE_CHECKING, Annotated

import typer

from memlog.cli import output
from memlog.cli.output import Json, ProjectName, say
from memlog.home import Home

if TYPE_CHECKING:
    from memlog.projections.instructions.reading import Instruction

app = typer.Typer()
instructions = typer.Typer()
app.add_typer(instructions, name="instructions")

Id = Annotated[str, typer.Argument(metavar="ID")]

_NONE = "No standing instructions yet. memlog learns them from what you tell your agent."


@instructions.callback(invoke_without_command=True)
def list_instructions(
    context: typer.Context,
    project: ProjectName = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also those that no session is given.")
    ] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Ready for CLAUDE.md.")] = False,
    json: Json = False,
) -> None:
    """List what you keep telling your agent, which memlog now tells each session for you."""
    if context.invoked_subcommand:
        return
    from memlog import access
    from memlog.instructions.standing import as_markdown, listed

    found = access.read(Home(), lambda db: listed(db, project, output.here(), everything))
    if json:
        output.say_json({"instructions": found})
    elif not found:
        (output.warn if markdown else say)(_NONE)
    elif markdown:
        say(as_markdown(each for each in found if each.stands))
    else:
        for instruction in found:
            _say(instruction)


@instructions.command()
def keep(reference: Id, json: Json = False) -> None:
    """Put an instruction first, or bring back one that was dismissed or retired."""
    from memlog.instructions import judging

    _report(judging.keep(Home(), reference), json)


@instructions.command()
def reword(reference: Id, text: str, json: Json = False) -> None:
    """Keep an instruction, in other words."""
    from memlog.instructions import judging

    _report(judging.reword(Home(), reference, text), json)


@instructions.command()
def dismiss(reference: Id, json: Json = False) -> None:
    """Give an instruction to no session, even if you say it again."""
    from memlog.instructions import judging

    _report(judging.dismiss(Home(), reference), json)


@instructions.command()
def undo(reference: Id, json: Json = False) -> None:
    """Take back the last keep, reword or dismiss of an instruction."""
    from memlog.instructions import judging

    _report(judging.undo(Home(), reference), json)


def _report(instruction: "Instruction", json: bool) -> None:
    if json:
        output.say_json(instruction)
    else:
        _say(instruction)


def _say(instruction: "Instruction") -> None:
    status = "" if instruction.status == "learned" else f"{instruction.status}; "
    output.say_styled(
        (f"{f'#{instruction.id}':<7} ", "cyan"),
        (instruction.text, ""),
        (f"  ({status}{instruction.how_often})", "dim"),
    )
