"""Everything that the author of a game imports. docs/new_game.md builds one with it."""

from stormenv.core.blocks import Axis, Blocks
from stormenv.core.contract import Definition, rules_record, share_of_win
from stormenv.core.encoding import View, show
from stormenv.core.fields import Field, StateFields, last_seat, require, seats
from stormenv.core.jit import Names, kernel
from stormenv.core.moves import allow, draw_on, weigh, weigh_evenly
from stormenv.core.options import Options
from stormenv.core.records import CHANCE, NOBODY, TERMINAL, Record
from stormenv.core.scratch import local_copy, local_floats, local_ints
from stormenv.core.settings import between

__all__ = [
    "CHANCE",
    "NOBODY",
    "TERMINAL",
    "Axis",
    "Blocks",
    "Definition",
    "Field",
    "Names",
    "Options",
    "Record",
    "StateFields",
    "View",
    "allow",
    "between",
    "draw_on",
    "kernel",
    "last_seat",
    "local_copy",
    "local_floats",
    "local_ints",
    "require",
    "rules_record",
    "seats",
    "share_of_win",
    "show",
    "weigh",
    "weigh_evenly",
]
