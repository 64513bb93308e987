"""`settings.json`: flat upper-case keys. `MEMLOG_<KEY>` in the environment wins."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
)
from pydantic.fields import FieldInfo
from pydantic.functional_validators import field_validator, model_validator
from pydantic_core import PydanticCustomError

from memlog.errors import MemlogError
from memlog.home import Home, write_atomically
from memlog.places import expand_home


def _as_json_list(value: Any) -> Any:
    """A variable or a form has only text, in which a list may be written as in the file."""
    is_json = isinstance(value, str) and re.match(r'\[\s*["\]]', value)
    return _parse_json(value) if is_json else value


def _trimmed(entries: Iterable[Any]) -> list[Any]:
    return [kept for entry in entries if (kept := _trim(entry)) != ""]


def _trim(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def _names(value: Any) -> Any:
    value = _as_json_list(value)
    if isinstance(value, str):
        return _parts(value)
    return _trimmed(value) if isinstance(value, list | tuple) else value


def _parts(text: str) -> list[str]:
    return _trimmed(re.split(r"[,\n]", text))


def _lines(value: Any) -> Any:
    with suppress(ValueError):  # a pattern may begin as a list does
        value = _as_json_list(value)
    return _trimmed(value.split("\n")) if isinstance(value, str) else value


_KINDS: dict[object, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    tuple: 'a list of texts, such as ["a", "b"]',
}
_BOUNDS = {"gt": " above {}", "ge": ", at least {}", "le": " and at most {}"}
# Entries that would exclude nothing, since no shell expands them.
_MEANINGLESS = {
    r"^\.\.?(?:[/\\]|$)": "depends on the current folder, so write its whole path",
    r"^~": "names a user whom this machine doesn't have",
    r"(?<!\\)\$[{A-Za-z_]|%\w+%": "has a variable other than $HOME, so write the path out",
    r"""[\s:;]~[/\\]|^["']""": "must be one path without quotes, or else several entries",
    r"\{[^}]*(?:,|$)": "has braces, so give each folder an entry of its own",
    r"^!": "can't make an exception, so list the folders that are to be left out",
}
_PROTECTING = ("EXCLUDED_PROJECTS", "SKIP_TOOLS", "REDACT_PATTERNS")

Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
Lines = Annotated[tuple[str, ...], BeforeValidator(_lines)]
_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Settings(BaseModel):
    model_config = ConfigDict(
        alias_generator=str.upper, validate_by_name=True, frozen=True, allow_inf_nan=False
    )

    worker_port: int = Field(
        default=37777,
        ge=0,
        le=65535,
        description="The worker's port on 127.0.0.1; 0 picks a free one.",
    )
    context_tokens: int = Field(
        default=1000,
        ge=0,
        description="About how many tokens a new session is given; 0 gives none.",
    )
    briefing: bool = Field(
        default=True, description="Tell the agent of earlier work that bears on each prompt."
    )
    lessons: bool = Field(
        default=True, description="Ask the agent to end its replies with what it has learned."
    )
    channel: Annotated[Literal["stable", "beta"], _ANY_CASE] = Field(
        default="stable", description="Beta switches on what is promising but costs more."
    )
    embedding_model: str = Field(
        default="Xenova/all-MiniLM-L6-v2",
        description="A Hugging Face repository or a folder with an ONNX sentence model.",
    )
    vector_idle_seconds: float = Field(
        default=1800, gt=0, description="How long the vector process stays after its last work."
    )
    excluded_projects: Names = Field(
        default=(), description="Globs for folders whose sessions are not recorded."
    )
    skip_tools: Names = Field(default=(), description="Tools whose calls are not recorded.")
    redact_patterns: Lines = Field(
        default=(), description="Regular expressions for more secrets to remove."
    )
    compressor: Annotated[Literal["rules", "api", "claude"], _ANY_CASE] = Field(
        default="rules",
        description="Who words the notes. Anything but rules sends turns to a model. To use a "
        "key or a provider from your environment, then run `memlog worker stop`.",
    )
    model: str = Field(default="claude-haiku-5-5", description="The distiller's model.")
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
    sync_projects: Names = Field(
        default=(),
        description="The projects that leave this machine, @global for global memories, or *.",
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        return _given(values)

    @field_validator("*", mode="wrap")
    @classmethod
    def _in_plain_words(cls, value: Any, check: Callable[[Any], Any], info: ValidationInfo) -> Any:
        field = cls.model_fields[info.field_name or ""]
        if isinstance(value, bool) and field.annotation is not bool:  # which would count as 0 or 1
            raise refusal(f"it must be {_expected(field)}")
        try:
            return check(value)
        except ValidationError as error:
            cause = error.errors()[0].get("ctx", {}).get("error")
            raise refusal(str(cause or f"it must be {_expected(field)}")) from None

    @field_validator("excluded_projects")
    @classmethod
    def _meaningful(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        for entry in entries:
            for pattern, why in _MEANINGLESS.items():
                if re.search(pattern, expand_home(entry)):
                    raise refusal(f"{entry} {why}")
        return entries

    @field_validator("excluded_projects", "skip_tools")
    @classmethod
    def _with_parts(cls, globs: tuple[str, ...]) -> tuple[str, ...]:
        """A comma within a list's item may belong to a name, or part two. Neither is recorded."""
        return tuple(dict.fromkeys(each for glob in globs for each in (glob, *_parts(glob))))

    @field_validator("redact_patterns")
    @classmethod
    def _compile(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            try:
                if re.fullmatch(pattern, ""):
                    raise refusal(f"{pattern!r} matches the empty text")
            except (re.error, OverflowError, RecursionError) as error:
                raise refusal(f"{pattern!r} is not a regular expression ({error})") from None
        return patterns


def _expected(field: FieldInfo) -> str:
    bounds = (
        words.format(getattr(rule, name))
        for rule in field.metadata
        for name, words in _BOUNDS.items()
        if hasattr(rule, name)
    )
    if get_origin(field.annotation) is Literal:
        return "one of " + ", ".join(get_args(field.annotation))
    return _KINDS.get(get_origin(field.annotation) or field.annotation, "text") + "".join(bounds)


def refusal(why: str) -> PydanticCustomError:
    return PydanticCustomError("refused", "{why}", {"why": why})


def load_settings(home: Home) -> Settings:
    return _validated(home, {**saved_settings(home), **overrides()})


def save_settings(home: Home, changes: Mapping[str, Any]) -> None:
    """Change some keys and keep the rest. None or a blank returns its key to the default."""
    with home.create().lock("settings"):
        values = _given({**saved_settings(home), **changes})
        parsed = _validated(home, values).model_dump(by_alias=True)
        values |= {key: _plain(parsed[key]) for key in changes if key in values}
        write_atomically(home.settings, json.dumps(values, indent=2).encode() + b"\n")


def overrides() -> dict[str, str]:
    """The settings that the environment sets."""
    keys = (name.upper() for name in Settings.model_fields)
    return _given({key: os.environ.get(f"MEMLOG_{key}") for key in keys})


def saved_settings(home: Home) -> dict[str, Any]:
    try:
        values = _parse_json(home.settings.read_bytes().strip() or b"{}")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise MemlogError(f"Can't read {home.settings}: {error}. Fix or delete it.") from None
    if not isinstance(values, dict):
        raise MemlogError(f"{home.settings} must hold one JSON object. Fix or delete it.")
    names = Settings.model_fields
    return _given({key.upper() if key in names else key: value for key, value in values.items()})


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    """Without spaces round a value, and without the keys that have none."""
    return {key: kept for key, value in values.items() if (kept := _trim(value)) not in (None, "")}


def _parse_json(text: str | bytes) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_each_key_once)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key in _PROTECTING:
        if sum(name.upper() == key for name, _ in pairs) > 1:
            raise ValueError(f"it has {key} twice, so one of the two would do nothing")
    return dict(pairs)


def _plain(value: Any) -> Any:
    return value.get_secret_value() if isinstance(value, SecretStr) else value


def _validated(home: Home, values: Mapping[str, Any]) -> Settings:
    """An unknown key passes, unless it was meant to keep something out."""
    for key in values.keys() - {*Settings.model_fields, *map(str.upper, Settings.model_fields)}:
        for meant in get_close_matches(key.upper(), _PROTECTING, n=1, cutoff=0.75):
            raise MemlogError(f"There is no setting {key}. Call it {meant} in {home.settings}.")
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0]).upper()
        source = f"MEMLOG_{key}" if overrides().get(key) == first["input"] else home.settings
        raise MemlogError(f"{key} is not valid: {first['msg']}. Fix it in {source}.") from None
