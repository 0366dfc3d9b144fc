"""A game's options, from keywords and rules files."""

import os

from stormenv.core.errors import InputError, shown
from stormenv.core.settings import Settings
from stormenv.core.yamlfile import Document, read_yaml

RULES_FORMAT = 1


class Options(Settings):
    """The base of each game's options. Give `num_players` a range and a default."""

    num_players: int


def read_rules(path: str | os.PathLike[str]) -> Document:
    """A rules file's options, not yet validated."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"rules: expected the path of a YAML file, not {shown(path)}")
    document = read_yaml(path)
    document.take_format(RULES_FORMAT)
    return document
