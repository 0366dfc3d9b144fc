"""What a move caused, as its game's rules report it."""

from typing import Any, NamedTuple

from stormenv.core.constants import CHANCE
from stormenv.jit.reporting import heard

ENDING = "ending"
"""The kind of event that says why a game ended."""


class Event(NamedTuple):
    """One thing that a move caused."""

    kind: str
    """The game's own name for such events. That of the one which says why the game is over is "ending"."""
    facts: dict[str, Any]
    """What the rule reported, in JSON's types."""
    text: str
    """The event in a sentence or two."""


def events_of(state: Any, move: int, seat: int | None) -> list[Event]:
    """For a `State` and the id of a legal move. An event with the fact `seen_by` is kept from every other seat."""
    game, played, events = state.game, state.clone(), []
    if (explain := game.definition.explain) is None:
        return []

    def listen(kind: str, facts: dict[str, Any]) -> None:
        if seat is None or facts.get("seen_by", seat) == seat:
            events.append(Event(kind, facts, explain(played, kind, facts)))

    at_chance = state.to_move == CHANCE
    span = (game.outcomes if at_chance else game.actions).span_of(move)
    rule = game.definition.apply_outcome if at_chance else game.definition.apply_action
    heard(rule, listen, played.record, game.rules, int(span.block), move - span.start)
    return events
