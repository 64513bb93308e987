"""Which parts of an event are recorded text: all, unless their declaration says otherwise."""

from collections.abc import Callable
from functools import cache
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
_UNDECLARED = inspect.AnyType()
_declaration = cache(inspect.type_info)


def change_texts(body: Any, kind: type[Struct] | None, change: Callable[[Any], Any]) -> Any:
    """A body, or its JSON, after `change` has had each string and each piece of free-form JSON."""
    if kind:
        return _changed(body, _declaration(kind), change)
    if not isinstance(body, dict):
        return change(body)
    spared = body.keys() & _CUSTOMARY_IDENTIFIERS
    texts = change({name: value for name, value in body.items() if name not in spared})
    return {name: value for name, value in body.items() if name in spared or name in texts} | texts


def _changed(value: Any, declared: inspect.Type, change: Callable[[Any], Any]) -> Any:
    match declared:
        case inspect.LiteralType() | inspect.Metadata(extra={"identifier": True}):
            return value
        case inspect.StrType() | inspect.Metadata(extra={"arguments": True}):
            return change(value)
        case inspect.Metadata(inner) | inspect.UnionType((inner, inspect.NoneType())):
            return _changed(value, inner, change)
        case inspect.StructType() if isinstance(value, Struct | dict):
            types = {field.name: field.type for field in declared.fields}
            fields = {
                name: _changed(item, types.get(name, _UNDECLARED), change)
                for name, item in (value if isinstance(value, dict) else asdict(value)).items()
            }
            return fields if isinstance(value, dict) else replace(value, **fields)
        case inspect.CollectionType() if isinstance(value, tuple | list | set | frozenset):
            return tuple(_changed(item, declared.item_type, change) for item in value)
        case inspect.DictType(keys, values) if isinstance(value, dict):
            if isinstance(keys, inspect.StrType) and values in (inspect.StrType(), _UNDECLARED):
                value = change(
                    value
                )  # as a whole too, since a key may say that its value is secret
            return {
                _changed(k, keys, change): _changed(v, values, change) for k, v in value.items()
            }
    if value is None or isinstance(value, int | float):
        return value
    return change(msgspec.to_builtins(value))
