"""The settings as a form. A secret can be set and cleared, but never read."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct
from pydantic import BaseModel, ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.capture.exclusions import Exclusions
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.projections.tables import projects
from memlog.recall.context.preview import budget_warning
from memlog.server.viewer.tables import from_tables
from memlog.server.viewer.trials import TRIALS, try_channel, why_no_beta
from memlog.server.web import as_json, home_of, with_body
from memlog.settings import Settings, overrides, refusal, save_settings, saved_settings

_READ_ONLY = {"CLAUDE_PATH"}  # it names a program, and no request may choose what memlog runs


class Setting(Struct, frozen=True):
    key: str
    schema: dict[str, Any]  # JSON Schema
    value: Any  # of a secret, only whether there is one; of a list, its text
    problem: str
    secret: bool
    overridden: bool  # by the worker's environment
    read_only: bool


class NewSettings(BaseModel):
    changes: dict[str, Any]  # as they were typed. None or a blank returns a key to its default.
    seen: dict[str, Any] = {}  # the values that the form showed before


class Patterns(BaseModel):
    value: str


def show(request: Request) -> Response:
    return as_json(_form(home_of(request)))


@with_body(NewSettings)
def save(request: Request, body: NewSettings) -> object:
    home = home_of(request)
    editable = set(map(str.upper, Settings.model_fields)) - _READ_ONLY
    if refused := sorted(body.changes.keys() - editable):
        raise MemlogError(f"{refused[0]} can't be set here. Edit {home.settings} instead.")
    # Unlike saving, this names every field that is wrong.
    settings = Settings.model_validate(saved_settings(home) | overrides() | body.changes)
    if failures := [*_failed_trials(settings, body.changes), *_changed_since(home, body.seen)]:
        raise ValidationError.from_exception_data("Settings", failures)
    save_settings(home, body.changes)
    request.app.state.pipeline.wake()
    if "CHANNEL" in body.changes:
        try_channel(home, settings)
    return _form(home)


def _failed_trials(settings: Settings, changes: Mapping[str, Any]) -> Iterator[InitErrorDetails]:
    for key, trial in TRIALS.items():
        try:
            if key in changes and key.lower() in settings.model_fields_set:
                trial(settings)
        except MemlogError as error:
            yield InitErrorDetails(type=refusal(str(error)), loc=(key,), input=None)


def _changed_since(home: Home, seen: Mapping[str, Any]) -> Iterator[InitErrorDetails]:
    for key, value in ((each.key, each.value) for each in _settings(home)):
        if seen.get(key, value) != value:
            why = (
                "This was changed elsewhere meanwhile. Save again to replace it. It is now:\n{now}"
            )
            changed = PydanticCustomError("changed", why, {"now": str(value)})
            yield InitErrorDetails(type=changed, loc=(key,), input=None)


@with_body(Patterns)
def matches(request: Request, body: Patterns) -> object:
    """The known projects that each glob would exclude."""

    def excluded(db: sqlite3.Connection, glob: str) -> list[str]:
        alone = Exclusions([glob], home_of(request))
        places = filter(alone.cover, projects.known_places(db))
        return sorted({projects.project_at(db, place)[1] for place in places})

    globs = _parsed("EXCLUDED_PROJECTS", body.value)
    return from_tables(request, lambda db: [[glob, excluded(db, glob)] for glob in globs])


def _form(home: Home) -> dict[str, object]:
    return {"path": home.settings, "settings": _settings(home), "beta": why_no_beta(home)}


def _settings(home: Home) -> list[Setting]:
    """A bad value is shown as it is, so that the form can put it right."""
    overridden = overrides()
    values = saved_settings(home) | overridden

    def describe(key: str, schema: dict[str, Any]) -> Setting:
        try:
            alone = Settings.model_validate({key: values.get(key)})
            value, problem = _as_typed(key, getattr(alone, key.lower())), budget_warning(alone)
        except ValidationError as error:
            bad = values[key]
            value = bad if isinstance(bad, str) else _as_json(bad)
            problem = error.errors()[0]["msg"]
        secret = bool(schema.get("writeOnly"))
        shown = bool(value) if secret else value
        return Setting(key, schema, shown, problem, secret, key in overridden, key in _READ_ONLY)

    schemas = Settings.model_json_schema()["properties"]
    return [describe(*item) for item in schemas.items()]


def _parsed(key: str, value: Any) -> Any:
    return getattr(Settings.model_validate({key: value}), key.lower())


def _as_typed(key: str, value: Any) -> Any:
    """A list has an entry on each line, or is JSON where lines would be read otherwise."""
    if not isinstance(value, tuple):
        return value
    lines = "\n".join(value)
    with suppress(ValidationError):
        if _parsed(key, lines) == value:
            return lines
    return _as_json(value)


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


ROUTES = [
    Route("/settings", show),
    Route("/settings", save, methods=["POST"]),
    Route("/settings/matches", matches, methods=["POST"]),
]
