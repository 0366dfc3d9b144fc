"""Everything that the author of a game imports. docs/new_game.md builds one with it."""

from stormenv.core.blocks import Axis, Blocks
from stormenv.core.constants import CHANCE, NOBODY, TERMINAL
from stormenv.core.contract import Definition, rules_record, share_of_win
from stormenv.core.encoding import GRID, VECTOR, View, add, cap, copies, has, show, show_all, show_counts
from stormenv.core.fields import Field, StateFields, last_seat, seats
from stormenv.core.moves import allow, allow_if, draw_on, weigh, weigh_evenly
from stormenv.core.options import Options, read_rules
from stormenv.core.state import State
from stormenv.io import ANY_CASE, Fault, Key, Settings, between, require, shown, suggest
from stormenv.jit import (
    Array,
    Names,
    Record,
    blank,
    clear,
    kernel,
    local_copy,
    local_floats,
    local_ints,
    local_record,
    record,
)

__all__ = [
    "ANY_CASE",
    "CHANCE",
    "GRID",
    "NOBODY",
    "TERMINAL",
    "VECTOR",
    "Array",
    "Axis",
    "Blocks",
    "Definition",
    "Fault",
    "Field",
    "Key",
    "Names",
    "Options",
    "Record",
    "Settings",
    "State",
    "StateFields",
    "View",
    "add",
    "allow",
    "allow_if",
    "between",
    "blank",
    "cap",
    "clear",
    "copies",
    "draw_on",
    "has",
    "kernel",
    "last_seat",
    "local_copy",
    "local_floats",
    "local_ints",
    "local_record",
    "read_rules",
    "record",
    "require",
    "rules_record",
    "seats",
    "share_of_win",
    "show",
    "show_all",
    "show_counts",
    "shown",
    "suggest",
    "weigh",
    "weigh_evenly",
]
