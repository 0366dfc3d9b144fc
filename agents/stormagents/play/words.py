"""What is said about a position, for the page and the terminal alike."""

from collections.abc import Iterator
from typing import NamedTuple

from stormagents.text.story import guide_of, told
from stormenv import TERMINAL, State
from stormenv.io import printable
from stormenv.replays import Replay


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
