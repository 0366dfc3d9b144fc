"""Errors that a user can cause, and the checks that raise them."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """Bad input. The message is complete, so the commands print it with no traceback."""


class IllegalAction(InputError):
    """A move that the position does not allow. Nothing was changed."""


def suggest(name: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest valid one, or all of them."""
    names = list(known)
    nearest = get_close_matches(str(name).lower()[:100], names, n=1)
    if nearest:
        return f"did you mean {nearest[0]!r}?"
    return f"choose from {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}"


def short_repr(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a huge number"
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def printable(text: str) -> str:
    """With control characters, which a file may have brought, spelt out so that they cannot reach a terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def as_id(move: Any) -> int | None:
    """A whole number of any integer type as an int, and None for anything else, such as 1.5 or True."""
    if isinstance(move, bool) or getattr(move, "ndim", 0) != 0:
        return None
    try:
        return move.__index__()
    except (AttributeError, TypeError):
        return None


def checked_whole(name: str, value: Any, low: int, high: int) -> int:
    number = as_id(value)
    if number is None or not low <= number <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {short_repr(value)}")
    return number


def require(condition: Any, fact: str) -> None:
    """Refuse input, such as a state from a file, of which `condition` does not hold. `fact` says what is wrong."""
    if not condition:
        raise InputError(fact)


def require_type(value: object, kind: Any, expected: str) -> None:
    """Refuse an argument that is no instance of `kind`. `expected` names that kind in words."""
    if not isinstance(value, kind):
        raise InputError(f"expected {expected}, not {short_repr(value)}")
