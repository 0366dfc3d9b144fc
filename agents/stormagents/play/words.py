"""What is said about a position, for the page and the terminal alike."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from stormagents.text.story import guide_of, told
from stormenv import TERMINAL, State
from stormenv.io import printable
from stormenv.replays import Replay


class Choice(NamedTuple):
    name: str
    label: str
    effect: str


class Group(NamedTuple):
    """The legal actions of one block."""

    description: str
    choices: list[Choice]


def ordered_actions(state: State) -> list[int]:
    """The legal actions in the order in which a person is offered them."""
    names, leading = state.game.action_names, guide_of(state.game).leading_actions
    return sorted(state.legal_actions(), key=lambda action: names[action] not in leading)


def menu(state: State) -> list[Group]:
    guide, groups = guide_of(state.game), []
    for span, actions in itertools.groupby(ordered_actions(state), state.game.actions.span_of):
        names = [state.game.action_names[action] for action in actions]
        choices = [Choice(name, guide.label(state, name), guide.effect(state, name)) for name in names]
        description = span.block.description
        groups.append(Group("" if description == f"{choices[0].label}." else description, choices))
    return groups


def label(state: State, action: int | str) -> str:
    return guide_of(state.game).label(state, action if isinstance(action, str) else state.game.action_names[action])


def narrate(replay: Replay, *, moves: bool = True, positions: bool = False) -> Iterator[str]:
    """A replay's notes, its moves, the positions before its choices, and its result."""
    yield f"{replay.game.id}, {replay.game.num_players} players, {len(replay.moves):,} moves, all legal."
    yield from (printable(f"{key}: {value}") for key, value in replay.notes.items())
    states = replay.walk()
    for number, (move, state) in enumerate(zip(replay.moves, states, strict=False), 1):
        if positions and len(state.legal_actions()) > 1:
            yield f"\n{state.describe()}\n"
        if moves:
            yield f"{number:5}. {told(state, move)}"
    last = next(states)
    if moves:
        yield f"\n{last.describe()}\n"
    returns = ", ".join(f"player {seat} {value:+.3g}" for seat, value in enumerate(last.returns()))
    yield f"Returns: {returns}." if last.to_move == TERMINAL else "The game is unfinished."
