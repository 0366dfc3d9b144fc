"""Errors, settings, and reading and writing files. Nothing here knows a game."""

from stormenv.io.errors import IllegalAction, InputError, as_id, checked_whole, printable, require, shown, suggest
from stormenv.io.extras import need
from stormenv.io.outputs import PathLike, check_outputs, open_atomically, write_atomically
from stormenv.io.settings import ANY_CASE, Fault, Settings, between, validate
from stormenv.io.textfile import read_text
from stormenv.io.yamlfile import Document, Key, parse_yaml, read_yaml

__all__ = [
    "ANY_CASE",
    "Document",
    "Fault",
    "IllegalAction",
    "InputError",
    "Key",
    "PathLike",
    "Settings",
    "as_id",
    "between",
    "check_outputs",
    "checked_whole",
    "need",
    "open_atomically",
    "parse_yaml",
    "printable",
    "read_text",
    "read_yaml",
    "require",
    "shown",
    "suggest",
    "validate",
    "write_atomically",
]
