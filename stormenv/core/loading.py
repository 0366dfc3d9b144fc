"""A game from its name and options."""

from typing import Any

from stormenv.core import registry
from stormenv.core.game import Game
from stormenv.core.options import read_rules
from stormenv.io import Document, PathLike, validate


def load(name: str, *, rules: PathLike | None = None, observation: str = "vector", **options: Any) -> Game:
    """A game by name. Options come from the keywords, then the `rules` file, then the game's defaults."""
    definition = registry.find_definition(name)
    document = Document({}) if rules is None else read_rules(rules)
    for key, value in options.items():
        document.put((key,), Document(value, {(): ""}))
    return Game(definition, validate(definition.options, document), observation)
