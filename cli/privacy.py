"""Keeping things out, and getting them out."""

import re
from typing import Annotated

import typer

from memlog.cli import output
from memlog.cli.output import Json, Session, Since, Until, Yes, say, say_styled
from memlog.curation import forgetting, pausing, purging, scanning
from memlog.curation.forgetting import ForgetPlan
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.text import counted, one_line

app = typer.Typer()


@app.command()
def pause() -> None:
    """Stop recording. What happens meanwhile stays out, also of later imports."""
    changed = pausing.set_paused(Home(), True)
    say("Paused. `memlog resume` starts recording again." if changed else "Paused already.")


@app.command()
def resume() -> None:
    """Record again after a pause."""
    say("Recording again." if pausing.set_paused(Home(), False) else "It was not paused.")


@app.command()
def forget(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    session: Session = "",
    project: output.OnlyProject = "",
    since: Since = None,
    until: Until = None,
    matching: Annotated[
        str, typer.Option(help="What holds this text, in any letter case and any project.")
    ] = "",
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Hide records everywhere. Options narrow one another. `restore` undoes it; `purge` erases."""
    home = Home()
    selection = forgetting.Selection(
        ids=ids or (),
        session=session,
        project=project,
        folder=output.here(),
        since=since,
        until=until,
        matching=matching,
    )
    plan = forgetting.plan(home, selection)
    if not plan.events:
        output.report({"id": None, "events": 0}, "Nothing matches.", json)
        return
    if not json:
        _preview(plan)
    output.confirm(f"Forget {counted(plan.events, 'event')}?", yes)
    id_ = forgetting.forget(home, plan.tombstone)
    told = (
        f"Forgot {counted(plan.events, 'event')}. `memlog restore {id_}` undoes it; "
        "`memlog purge` erases it for good."
    )
    output.report({"id": id_, "events": plan.events}, told, json)


@app.command()
def restore(
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="Of forgets, or of records that they hid."),
    ] = None,
    session: Session = "",
    everything: Annotated[
        bool, typer.Option("--all", help="All that is forgotten and not purged.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,  # it never asks
    json: Json = False,
) -> None:
    """Undo a forget, by default the latest."""
    done = forgetting.restore(Home(), list(map(_number, ids or ())), session, everything)
    output.report(
        done, f"Undid {counted(len(done.restored), 'forget')}. {done.caveat}".strip(), json
    )


@app.command()
def purge(yes: Yes = False, json: Json = False) -> None:
    """Erase all that is forgotten from every file of the memory. This can't be undone."""
    home = Home()
    with EventLog(home) as log:
        if count := len(purging.purgeable(log)):
            output.confirm(f"Erase {counted(count, 'forgotten event')} for good?", yes)
    erased = purging.purge(home)
    out_of_reach = purging.out_of_reach(home)
    told = (
        f"Erased {counted(erased, 'event')}. {out_of_reach}"
        if erased
        else "Nothing is waiting to be erased."
    )
    output.report({"events": erased, "out_of_reach": out_of_reach}, told, json)


@app.command()
def scan(
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Purge what is found without asking.")
    ] = False,
    json: Json = False,
) -> None:
    """Find secrets that were stored before a pattern for them existed, and offer to purge them."""
    home = Home()
    findings = scanning.scan(home)
    lines = [f"#{found.seq} {found.type}: {', '.join(found.kinds)}" for found in findings]
    output.report({"findings": findings}, lines or "No stored secret was found.", json)
    if not findings:
        return
    if not (yes or output.is_interactive()):
        output.warn("`memlog scan --yes` purges these events.")
        return
    output.confirm(f"Erase {counted(len(findings), 'event')} for good?", yes)
    scanning.erase(home, findings)
    output.warn(f"Erased them. Change those secrets too. {purging.out_of_reach(home)}")


def _number(id_: str) -> int:
    if not re.fullmatch("#?[0-9]{1,18}", id_):
        raise typer.BadParameter(f"{id_!r} is not an id")
    return int(id_.removeprefix("#"))


def _preview(plan: ForgetPlan) -> None:
    for each in plan.preview:
        say_styled(
            *output.record_line(each.id, each.created_at, each.type, each.title, each.project)
        )
    where = f" in {one_line(', '.join(plan.projects), 2000)}" if plan.projects else ""
    events = counted(plan.events, "event")
    say(f"With their copies, and the notes that drew on them: {events}{where}.")
