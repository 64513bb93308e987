"""Which parts of an event are recorded text: all, unless their declaration says otherwise."""

from collections.abc import Callable
from functools import cache, partial
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, inspect
from msgspec.structs import asdict, replace

# It refers to something or chooses from a list, so it is neither redacted nor matched.
IDENTIFIER = Meta(extra={"identifier": True})
Identifier = Annotated[str, IDENTIFIER]
# Text throughout, except for keys that are plain names.
Arguments = Annotated[dict[str, Any], Meta(extra={"arguments": True})]

# An event from a newer memlog comes with no declaration, so its fields can only go by their names.
_CUSTOMARY_IDENTIFIERS = {
    *("inputs", "covers", "keys", "sessions", "tombstones", "reversed", "into", "id"),
    *("via", "category", "author", "type", "status", "source", "model"),
}

Rewrite = Callable[[Any], Any]
_Walk = Callable[[Any, Rewrite], Any]  # gives `change` the texts in a value of one declared type


def change_texts(body: Any, kind: type[Struct] | None, change: Rewrite) -> Any:
    """A body, or its JSON, after `change` has had each string and each piece of free-form JSON."""
    if kind:
        return _struct(kind, body, change)
    if not isinstance(body, dict):
        return change(body)
    spared = body.keys() & _CUSTOMARY_IDENTIFIERS
    texts = change({name: value for name, value in body.items() if name not in spared})
    return {name: value for name, value in body.items() if name in spared or name in texts} | texts


@cache
def _walks_of_fields(kind: type[Struct]) -> dict[str, _Walk]:
    declared = inspect.type_info(kind)
    assert isinstance(declared, inspect.StructType)
    return {field.name: _walk_of(field.type) for field in declared.fields}


def _walk_of(declared: inspect.Type) -> _Walk:
    match declared:
        case inspect.LiteralType() | inspect.Metadata(extra={"identifier": True}):
            return lambda value, change: value
        case inspect.StrType() | inspect.Metadata(extra={"arguments": True}):
            return lambda value, change: change(value)
        case inspect.Metadata(inner) | inspect.UnionType((inner, inspect.NoneType())):
            return _walk_of(inner)
        case inspect.StructType(kind):
            return partial(_struct, kind)
        case inspect.CollectionType(items):
            return partial(_collection, _walk_of(items))
        case inspect.DictType(inspect.StrType(), inspect.StrType() | inspect.AnyType() as values):
            # As a whole too, since a key may say that its value is secret.
            each = partial(_dict, _walk_of(declared.key_type), _walk_of(values))
            return lambda value, change: each(change(value), change)
        case inspect.DictType(keys, values):
            return partial(_dict, _walk_of(keys), _walk_of(values))
    return _undeclared


def _struct(kind: type[Struct], value: Any, change: Rewrite) -> Any:
    if not isinstance(value, (Struct, dict)):
        return _undeclared(value, change)
    walks, given = _walks_of_fields(kind), value if isinstance(value, dict) else asdict(value)
    fields = {
        name: item and walks.get(name, _undeclared)(item, change) for name, item in given.items()
    }
    return fields if isinstance(value, dict) else replace(value, **fields)


def _collection(walk: _Walk, value: Any, change: Rewrite) -> Any:
    if not isinstance(value, (tuple, list, set, frozenset)):
        return _undeclared(value, change)
    return tuple(walk(item, change) for item in value)


def _dict(keys: _Walk, values: _Walk, value: Any, change: Rewrite) -> Any:
    if not isinstance(value, dict):
        return _undeclared(value, change)
    return {keys(key, change): values(item, change) for key, item in value.items()}


def _undeclared(value: Any, change: Rewrite) -> Any:
    if value is None or isinstance(value, (int, float)):
        return value
    return change(msgspec.to_builtins(value))
