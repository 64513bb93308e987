"""The settings as a form. A secret can be set and cleared, but never read."""

from typing import Any

from msgspec import Struct
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.errors import MemlogError
from memlog.home import Home
from memlog.server.web import as_json, home_of, with_body
from memlog.settings import Settings, overrides, save_settings, saved_settings

_READ_ONLY = {"CLAUDE_PATH"}  # it names a program, and no request may choose what memlog runs


class Setting(Struct, frozen=True):
    key: str
    schema: dict[str, Any]  # JSON Schema
    value: Any  # of a secret, only whether there is one
    secret: bool
    overridden: bool  # by the worker's environment
    read_only: bool


class Changes(BaseModel):
    changes: dict[str, Any]  # None returns a key to its default


def show(request: Request) -> Response:
    return as_json(_form(home_of(request)))


@with_body(Changes)
def save(request: Request, body: Changes) -> object:
    home = home_of(request)
    editable = set(map(str.upper, Settings.model_fields)) - _READ_ONLY
    if refused := sorted(body.changes.keys() - editable):
        raise MemlogError(f"{refused[0]} can't be set here. Edit {home.settings} instead.")
    # Unlike saving, this names every field that is wrong.
    Settings.model_validate({k: value for k, value in body.changes.items() if value is not None})
    save_settings(home, body.changes)
    request.app.state.pipeline.wake()
    return _form(home)


def _form(home: Home) -> dict[str, object]:
    """The values aren't validated, so that the form can put a bad one right."""
    overridden = overrides()
    values = saved_settings(home) | overridden

    def describe(key: str, schema: dict[str, Any]) -> Setting:
        secret = bool(schema.get("writeOnly"))
        value = values.get(key, schema.get("default"))
        shown = bool(value) if secret else value
        return Setting(key, schema, shown, secret, key in overridden, key in _READ_ONLY)

    schemas = Settings.model_json_schema()["properties"]
    return {"path": home.settings, "settings": [describe(*item) for item in schemas.items()]}


ROUTES = [Route("/settings", show), Route("/settings", save, methods=["POST"])]
