"""A state's fields, declared once: the record, its JSON form and the checks on that form all follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from stormenv.core.constants import NOBODY, TERMINAL
from stormenv.io import InputError, checked_whole, short_repr, suggest
from stormenv.jit import Names, Record, record

Bound: TypeAlias = int | Callable[[Record], int]
"""A number, or a function that reads one from the rules."""


def seats(rules: Record) -> int:
    """The number of players, as a bound for a `Field`."""
    return int(rules.num_players)


def last_seat(rules: Record) -> int:
    """The highest seat, as a bound for a `Field`."""
    return seats(rules) - 1


@dataclass(frozen=True)
class Field:
    """Whole numbers from `low` to `high`. A state from a file is held to that range before a kernel sees it."""

    high: Bound = 1
    low: Bound = 0
    shape: tuple[int, ...] = ()
    """The shape of its array, with room for any options. By default it is one number."""
    used: Bound | None = None
    """How much of the first axis these rules use. The rest must stay zero."""
    optional: bool = False
    """It may be NOBODY, which is null in JSON."""
    names: type[Names] | None = None
    """Its values are these, by label in JSON."""
    members: bool = False
    """It is a row of flags, and in JSON the list of those that are set."""
    dtype: type = np.int16
    counts: type[Names] | None = None
    """Its last axis counts the copies of each of these, and in JSON is a list with a label for each copy."""
    when: Bound = True
    """Whether these rules have the field. If not it stays zero, and is no part of the JSON."""

    def dump(self, value: Any, rules: Record) -> Any:
        array = np.asarray(value)[: self.length(rules)] if self.shape else np.asarray(value)
        if self.counts:
            return _copies(array, self.counts)
        if self.members:
            return np.flatnonzero(array).tolist()
        return self._spell(array.tolist()) if self.optional or self.names else array.tolist()

    def parse(self, data: Any, rules: Record) -> np.ndarray:
        array: np.ndarray = np.zeros(self.shape, self.dtype)
        if self.members:
            if not isinstance(data, list | tuple):
                raise InputError(f"expected a list, not {short_repr(data)}")
            array[[checked_whole("each member", member, 0, self.length(rules) - 1) for member in data]] = 1
        elif self.shape:
            length = self.length(rules)
            if values := self._read(data, (length, *self.shape[1:]), rules):
                array[:length] = values
        else:
            array[()] = self._read(data, (), rules)
        return array

    def length(self, rules: Record) -> int:
        return self.shape[0] if self.used is None else _bound(self.used, rules)

    def _spell(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._spell(member) for member in value]
        if self.optional and value == NOBODY:
            return None
        return self.names(value).label if self.names else value

    def _read(self, data: Any, shape: tuple[int, ...], rules: Record) -> Any:
        if self.counts and len(shape) == 1:
            if not isinstance(data, list | tuple):
                raise InputError(f"expected a list, not {short_repr(data)}")
            copies = [_named(label, self.counts) for label in data]
            return [self._read(copies.count(kind), (), rules) for kind in self.counts]
        if shape:
            if not isinstance(data, list | tuple) or len(data) != shape[0]:
                raise InputError(f"expected a list of {shape[0]}, not {short_repr(data)}")
            return [self._read(member, shape[1:], rules) for member in data]
        if self.optional and data is None:
            return NOBODY
        if self.names is None:
            return checked_whole("it", data, _bound(self.low, rules), _bound(self.high, rules))
        return _named(data, self.names)


class StateFields:
    """The fields of one game's state. Each also has `to_move`: a seat, CHANCE or TERMINAL."""

    def __init__(self, game_id: str, /, **fields: Field) -> None:
        self.fields = {"to_move": Field(low=TERMINAL, high=last_seat), **fields}
        self.dtype = record(f"{game_id} state", **{name: (f.dtype, f.shape) for name, f in self.fields.items()})

    def in_use(self, rules: Record) -> dict[str, Field]:
        return {name: field for name, field in self.fields.items() if _bound(field.when, rules)}

    def dump(self, state: Record, rules: Record) -> dict[str, Any]:
        return {name: field.dump(state[name], rules) for name, field in self.in_use(rules).items()}

    def parse(self, data: Mapping[str, Any], rules: Record, state: Record) -> None:
        fields = self.in_use(rules)
        for name in data:
            if name not in self.fields:
                raise InputError(f"unknown field {short_repr(name)}; {suggest(name, fields)}")
            if name not in fields:
                raise InputError(f"these options have no field {name}")
        for name, field in fields.items():
            if name not in data:
                raise InputError(f"{name} is missing")
            try:
                state[name] = field.parse(data[name], rules)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None


def _copies(counts: np.ndarray, names: type[Names]) -> list[Any]:
    return np.repeat(names.labels(), counts).tolist() if counts.ndim == 1 else [_copies(row, names) for row in counts]


def _named(label: Any, names: type[Names]) -> Names:
    if not isinstance(label, str) or label not in names.labels():
        raise InputError(f"unknown value {short_repr(label)}; {suggest(short_repr(label), names.labels())}")
    return names.named(label)


def _bound(bound: Bound, rules: Record) -> int:
    return int(bound(rules)) if callable(bound) else bound
