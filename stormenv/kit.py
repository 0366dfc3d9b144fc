"""Everything that the author of a game imports. docs/new_game.md builds one with it."""

from stormenv.core.blocks import Axis, Blocks
from stormenv.core.constants import CHANCE, NOBODY, TERMINAL
from stormenv.core.contract import Definition, Secrets, rules_record
from stormenv.core.encoding import (
    GRID,
    VECTOR,
    View,
    add_to_feature,
    cap_feature,
    has_feature,
    show,
    show_all,
    show_counts,
    squash_count,
)
from stormenv.core.fields import Field, StateFields, last_seat, seats
from stormenv.core.game import State
from stormenv.core.generator import random_below
from stormenv.core.moves import allow, allow_if, draw_on, weigh, weigh_evenly
from stormenv.core.options import Options, read_rules
from stormenv.core.planning import Planning, ValueEncoding
from stormenv.core.returns import share_of_win, share_to_return
from stormenv.io import ANY_CASE, KeyPath, SettingError, Settings, between, require, short_repr, suggest, yaml_text
from stormenv.jit import (
    Array,
    Names,
    Record,
    bitset,
    clear_record,
    kernel,
    local_copy,
    local_floats,
    local_ints,
    local_record,
    new_record,
    prefetch,
    record,
    report,
    sibling,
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
    "Field",
    "KeyPath",
    "Names",
    "Options",
    "Planning",
    "Record",
    "Secrets",
    "SettingError",
    "Settings",
    "State",
    "StateFields",
    "ValueEncoding",
    "View",
    "add_to_feature",
    "allow",
    "allow_if",
    "between",
    "bitset",
    "cap_feature",
    "clear_record",
    "draw_on",
    "has_feature",
    "kernel",
    "last_seat",
    "local_copy",
    "local_floats",
    "local_ints",
    "local_record",
    "new_record",
    "prefetch",
    "random_below",
    "read_rules",
    "record",
    "report",
    "require",
    "rules_record",
    "seats",
    "share_of_win",
    "share_to_return",
    "short_repr",
    "show",
    "show_all",
    "show_counts",
    "sibling",
    "squash_count",
    "suggest",
    "weigh",
    "weigh_evenly",
    "yaml_text",
]
