"""Names and values from a result, as a reader would say them."""

import re
from collections.abc import Mapping
from typing import Any


def name_in_words(name: str) -> str:
    """A key, or a move's name or pattern: "use:clinger:{rival}" gives "use clinger"."""
    return " ".join(re.sub(r"\{\w+\}|[:_]", " ", name).split())


def value_in_words(value: Any, nested: bool = False) -> str:
    """Any of JSON's types. A list or a mapping inside another stands in brackets."""
    if value is None or value in ([], {}):
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        parts = [f"{name_in_words(str(key))} {value_in_words(each, True)}" for key, each in value.items()]
    elif isinstance(value, list | tuple):
        parts = [value_in_words(each, True) for each in value]
    else:
        return str(value)
    return f"({', '.join(parts)})" if nested else ", ".join(parts)


def facts_in_words(facts: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(name_in_words(key), value_in_words(value)) for key, value in facts.items()]
