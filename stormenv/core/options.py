"""A game's options, from keywords and rules files."""

import contextlib
import os
from collections.abc import Mapping
from typing import Any, ClassVar

from stormenv.core.constants import MAX_SEATS
from stormenv.io import Document, InputError, PathLike, Settings, read_yaml, short_repr

RULES_FORMAT = 1


class Options(Settings):
    """The base of each game's options. Give `num_players` a range and a default."""

    num_players: int

    _added_later: ClassVar[Mapping[str, Any]] = {}
    """Options that older files lack, with the values that they were played under."""
    _alternatives: ClassVar[tuple[str, ...]] = ()
    """Options of which one replaces the others, where the rest come from a checkpoint."""


def changed_options(options: Options) -> dict[str, Any]:
    """Few enough options to read, which give this game when the rest take their defaults."""
    every = kept = options.model_dump(mode="json")
    for name in [*reversed(every)] * 2:  # twice, since one option, such as a map, can make others necessary
        fewer = {key: value for key, value in kept.items() if key != name}
        with contextlib.suppress(ValueError):
            if name in kept and options.model_validate(fewer).model_dump(mode="json") == every:
                kept = fewer
    return kept


def player_counts(model: type[Options], values: Mapping[str, Any]) -> list[int]:
    """The numbers of players that these other options allow."""
    counts = []
    for count in range(1, MAX_SEATS + 1):
        with contextlib.suppress(ValueError):
            counts.append(model.model_validate({**values, "num_players": count}).num_players)
    return counts


def read_rules(path: PathLike) -> Document:
    """A rules file's options, not yet validated."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"rules: expected the path of a YAML file, not {short_repr(path)}")
    document = read_yaml(path)
    document.take_format(RULES_FORMAT)
    return document
