"""`settings.json`: flat upper-case keys. `MEMLOG_<KEY>` in the environment wins."""

import json
import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError
from pydantic.functional_validators import field_validator
from pydantic_core import PydanticCustomError

from memlog.errors import MemlogError
from memlog.home import Home, write_atomically


def _listed(value: Any, separator: str = ",") -> Any:
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith(('["', "[]")):
        return json.loads(value)
    return [part.strip() for part in value.split(separator) if part.strip()]


CommaList = Annotated[tuple[str, ...], BeforeValidator(_listed)]
LineList = Annotated[tuple[str, ...], BeforeValidator(lambda value: _listed(value, "\n"))]


class Settings(BaseModel):
    # Unknown keys pass, because a newer memlog may share this home.
    model_config = ConfigDict(alias_generator=str.upper, validate_by_name=True, frozen=True)

    worker_port: int = Field(
        default=37777,
        ge=0,
        le=65535,
        description="The worker's port on 127.0.0.1; 0 picks a free one.",
    )
    context_tokens: int = Field(
        default=2000,
        ge=0,
        description="About how many tokens a new session is given; 0 gives none.",
    )
    channel: Literal["stable", "beta"] = Field(
        default="stable", description="Beta switches on what is promising but costs more."
    )
    embedding_model: str = Field(
        default="Xenova/all-MiniLM-L6-v2",
        min_length=1,
        description="A Hugging Face repository or a folder with an ONNX sentence model.",
    )
    vector_idle_seconds: float = Field(
        default=120, gt=0, description="How long the vector process stays after its last work."
    )
    excluded_projects: CommaList = Field(
        default=(), description="Globs for folders whose sessions are not recorded."
    )
    skip_tools: CommaList = Field(default=(), description="Tools whose calls are not recorded.")
    redact_patterns: LineList = Field(
        default=(), description="Regular expressions for more secrets to remove."
    )
    compressor: Literal["rules", "api", "claude"] = Field(
        default="rules",
        description="Who words the notes. Anything but rules sends turns to a model.",
    )
    model: str = Field(
        default="claude-haiku-5-5", min_length=1, description="The distiller's model."
    )
    api_key: SecretStr = Field(
        default=SecretStr(""), description="For the api compressor; else ANTHROPIC_API_KEY is used."
    )
    claude_path: str = Field(default="claude", description="The program for the claude compressor.")
    daily_token_budget: int = Field(
        default=200_000, ge=0, description="The most tokens that the distiller spends in a day."
    )
    sync_url: SecretStr = Field(
        default=SecretStr(""), description="Your PostgreSQL, through which homes exchange events."
    )
    sync_projects: CommaList = Field(
        default=(),
        description="The projects that leave this machine, @global for global memories, or *.",
    )

    @field_validator("redact_patterns")
    @classmethod
    def _compile(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            try:
                if re.fullmatch(pattern, ""):
                    raise _refusal(f"{pattern!r} matches the empty text")
            except re.error as error:
                raise _refusal(f"{pattern!r} is not a regular expression ({error})") from None
        return patterns


def _refusal(why: str) -> PydanticCustomError:
    return PydanticCustomError("pattern", "{why}", {"why": why})


def load_settings(home: Home) -> Settings:
    return _validated(home, {**saved_settings(home), **overrides()})


def save_settings(home: Home, changes: Mapping[str, Any]) -> None:
    """Change some keys and keep the rest. A value of None returns its key to the default."""
    with home.create().lock("settings"):
        merged = {**saved_settings(home), **changes}
        values = {key: value for key, value in merged.items() if value is not None}
        _validated(home, values)
        write_atomically(home.settings, json.dumps(values, indent=2).encode() + b"\n")


def overrides() -> dict[str, str]:
    """The settings that the environment sets."""
    keys = (name.upper() for name in Settings.model_fields)
    return {key: value for key in keys if (value := os.environ.get(f"MEMLOG_{key}"))}


def saved_settings(home: Home) -> dict[str, Any]:
    try:
        values = json.loads(home.settings.read_bytes().strip() or b"{}")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise MemlogError(f"Can't read {home.settings}: {error}. Fix or delete it.") from None
    if not isinstance(values, dict):
        raise MemlogError(f"{home.settings} must hold one JSON object. Fix or delete it.")
    return {key: value for key, value in values.items() if value is not None}


def _validated(home: Home, values: Mapping[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0]).upper()
        source = f"MEMLOG_{key}" if overrides().get(key) == first["input"] else home.settings
        raise MemlogError(f"{key} is not valid: {first['msg']}. Fix it in {source}.") from None
