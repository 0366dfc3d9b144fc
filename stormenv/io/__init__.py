"""Errors, settings, and reading and writing files. Nothing here knows a game."""

from stormenv.io.errors import (
    IllegalAction,
    InputError,
    as_id,
    checked_whole,
    printable,
    require,
    require_type,
    short_repr,
    suggest,
)
from stormenv.io.extras import need
from stormenv.io.outputs import PathLike, check_outputs, open_atomically, write_atomically
from stormenv.io.settings import ANY_CASE, SettingError, Settings, between, validate
from stormenv.io.textfile import read_text
from stormenv.io.yamlfile import Document, KeyPath, parse_yaml, read_yaml, yaml_text
