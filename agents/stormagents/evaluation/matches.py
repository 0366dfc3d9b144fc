"""One agent in each seat in turn, with its opponents in the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stormagents.evaluation.aivat import luck_in
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.playing import Played, play
from stormagents.evaluation.statistics import win_share
from stormagents.evaluation.values import Correction
from stormenv import Batch, Game
from stormenv.core.constants import MAX_BLOCKS
from stormenv.io import checked_whole
from stormenv.jit import Array, kernel, local_ints

MAX_GAMES = 10**9
AGENT, OPPONENT = 0, 1

CHUNKS = 8
_SMALLEST_CHUNK, _LARGEST_CHUNK = 32, 1024


class Chunk(NamedTuple):
    """One chunk of a match, played."""

    numbers: Array
    """Each game's place in the match."""
    played: Played
    seats: Array
    returns: Array
    """The agent's."""
    corrected: Array | None
    offered: Array
    """(2, action blocks): at how many decisions of the agent, and of the others, an action of each block was legal."""
    lows: Array
    """The lowest potential at which the agent had to decide in each game. It is infinite if it was not measured."""


@dataclass(frozen=True)
class Match:
    """The games are fixed before play. In game n the agent has seat n mod num_players."""

    game: Game
    agent: Entrant
    opponents: Sequence[Entrant]
    """One whose copies take all the other seats, or one for each seat after the agent's."""
    games: int
    seed: int = 0
    purpose: str = "test"
    correction: Correction | None = None
    pieces: int = CHUNKS
    """Cut it into this many chunks for workers to share, unless they would be very small or large."""
    with_lows: bool = False
    """Measure the agent's lowest potential, by which the closest win is picked. It takes time."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "games", whole_rotations(self.games, self.game.num_players))

    @property
    def chunks(self) -> range:
        """The first game of each chunk."""
        size = min(max(-(-self.games // self.pieces), _SMALLEST_CHUNK), _LARGEST_CHUNK)
        return range(0, self.games, whole_rotations(size, self.game.num_players))

    @property
    def entrants(self) -> list[Entrant]:
        return [self.agent, *self.opponents]

    def play_chunk(self, number: int) -> Chunk:
        """The result depends on the chunk's number alone, so any process can play any chunk."""
        first = self.chunks[number]
        numbers = np.arange(first, min(first + self.chunks.step, self.games))
        game, everyone = self.game, self.entrants
        entrants = [each.for_chunk(self.seed, f"{self.purpose} {first} {role}") for role, each in enumerate(everyone)]
        seats = numbers % game.num_players
        seating = np.minimum((np.arange(game.num_players) - seats[:, None]) % game.num_players, len(self.opponents))
        offered, lows = np.zeros((2, len(game.definition.actions)), np.int64), np.full(len(numbers), np.inf)
        blocks = game.rules.action_block

        def measure(batch: Batch, rows: Array, actions: Array) -> None:
            sides = np.where(batch.to_move[rows] == seats[rows], AGENT, OPPONENT)
            _count_offers(batch.games.progress, batch.games.legal, blocks, rows, sides, offered)
            if self.with_lows and game.definition.potential:
                own = rows[sides == AGENT]
                lows[own] = np.minimum(lows[own], batch.potentials(own, seats[own]))

        deals = numbers // games_per_deal(game)
        played = play(game, entrants, seating, deals, self.seed, self.purpose, listener=measure)
        returns, corrected = played.returns[seating == AGENT], None
        if self.correction:
            agents = None if self.correction.slow_value else [each.agent for each in entrants]
            corrected = returns - luck_in(played, seats, self.correction, agents)
        return Chunk(numbers, played, seats, returns, corrected, offered, lows)


def games_per_deal(game: Game) -> int:
    """A rotation shares its dice, but not in a co-operative game, where a team of copies would replay one game."""
    return 1 if game.cooperative else game.num_players


def whole_rotations(games: int, rotation: int) -> int:
    return -(-checked_whole("games", games, 1, MAX_GAMES) // rotation) * rotation


class Score(NamedTuple):
    mean_return: float
    win_rate: float | None


def score(agent: Any, opponent: Any, game: Game, games: int, seed: int = 0, purpose: str = "test") -> Score:
    """A quick, raw result, with no interval."""
    match = Match(game, Entrant.of(agent), [Entrant.of(opponent)], games, seed, purpose, pieces=1)
    mean = sum(float(match.play_chunk(chunk).returns.sum()) for chunk in range(len(match.chunks))) / match.games
    return Score(mean, win_share(game, mean))


@kernel
def _count_offers(progress: Array, legal: Array, blocks: Array, rows: Array, sides: Array, offered: Array) -> None:
    counted_for = local_ints(MAX_BLOCKS)
    for position in range(len(rows)):
        for choice in range(progress[rows[position]].legal_count):
            block = blocks[legal[rows[position], choice]]
            if counted_for[block] != position + 1:
                counted_for[block] = position + 1
                offered[sides[position], block] += 1
