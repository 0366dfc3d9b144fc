"""Which of a match's games are worth watching."""

from typing import Any, NamedTuple

import numpy as np

from stormagents.evaluation.matches import Chunk
from stormenv.core.replay import Replay


class Pick(NamedTuple):
    """A game that is worth watching."""

    agent: str
    opponent: str
    kind: str
    replay: Replay
    file: str | None


def replay_of(chunk: Chunk, row: int) -> Replay:
    return chunk.played.replay(row, game_number=int(chunk.numbers[row]), agent_seat=int(chunk.seats[row]))


def rankings(chunk: Chunk) -> dict[str, tuple[Any, tuple[Any, ...]]]:
    """For each kind of game worth keeping, the rows that qualify and the measures by which the lowest is picked."""
    played, rows = chunk.played, np.arange(len(chunk.seats))
    if played.game.cooperative:
        return {"best_game": (rows, (-chunk.returns,)), "worst_game": (rows, (chunk.returns, played.lengths))}
    won = played.game.return_to_share(chunk.returns) > 1e-9
    game_of_action = np.repeat(rows, played.lengths)
    own = np.flatnonzero(played.actors == chunk.seats[game_of_action])
    lasted = np.zeros(len(rows), np.int64)
    np.maximum.at(lasted, game_of_action[own], own - played.starts[game_of_action[own]])
    return {
        "closest_win": (rows[won], (chunk.lows, -played.lengths)),
        "worst_loss": (rows[~won], (lasted,)),
    }
