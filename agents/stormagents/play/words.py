"""What is said about a position, for the page and the terminal alike."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from stormenv import TERMINAL, State

_DEED = re.compile(r"\w+ \d+(?:'s \w+)? ([a-z]+s)\b(.*)", re.DOTALL)


class Choice(NamedTuple):
    name: str
    label: str


class Group(NamedTuple):
    """The legal actions of one block."""

    description: str
    choices: list[Choice]


def menu(state: State) -> list[Group]:
    legal, names = state.legal_actions(), state.game.action_names
    groups = (
        Group(span.block.description, [Choice(names[a], label(state, a)) for a in legal if span.start <= a < span.stop])
        for span in state.game.actions.spans
    )
    return [
        group._replace(description="") if group.description == f"{group.choices[0].label}." else group
        for group in groups
        if group.choices
    ]


def label(state: State, action: int | str) -> str:
    """The game's sentence for an action, as an order: "Player 0 tries to drive." becomes "Try to drive"."""
    sentence = state.tell(action).removesuffix(".")
    if not (deed := _DEED.fullmatch(sentence)):
        return sentence
    verb = re.sub(r"(?:(?<=ss|sh|ch|go|do)e)?s$", "", re.sub(r"(?<=..)ies$", "ys", deed[1]))
    return verb.capitalize() + re.sub(r"\bits\b", "your", re.sub(r"\bitself\b", "yourself", deed[2]))


def result(state: State, seats: Sequence[str]) -> str:
    """How a game ended, or nothing if it goes on."""
    if state.to_move != TERMINAL:
        return ""
    returns, ending = state.returns(), state.game.definition.ending
    how = f" ({ending(state)})" if ending else ""
    if state.game.cooperative:
        return f"The team scores {returns[0]:g}{how}."
    winners = [f"player {seat} ({seats[seat]})" for seat, value in enumerate(returns) if value == max(returns)]
    told = f"{' and '.join(winners)} {'wins' if len(winners) == 1 else 'share the win'}"
    return told[0].upper() + told[1:] + (f": {ending(state)}." if ending else ".")
