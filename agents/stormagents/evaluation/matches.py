"""One agent in each seat in turn, with copies of an opponent in the rest."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stormagents.evaluation.aivat import luck_in
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.playing import Played, play
from stormagents.evaluation.statistics import win_share
from stormagents.evaluation.values import Values
from stormenv import Game
from stormenv.io import checked_whole
from stormenv.jit import Array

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


@dataclass(frozen=True)
class Match:
    """The games are fixed before play. In game n the agent has seat n mod num_players."""

    game: Game
    agent: Entrant
    opponent: Entrant
    games: int
    seed: int = 0
    purpose: str = "test"
    values: Values | None = None
    """Correct for luck with these."""
    pieces: int = CHUNKS
    """Cut it into this many chunks for workers to share, unless they would be very small or large."""
    with_lows: bool = False
    """Measure each seat's lowest potential, by which the closest win is picked. It takes time."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "games", whole_rotations(self.games, self.game.num_players))

    @property
    def chunks(self) -> range:
        """The first game of each chunk."""
        size = min(max(-(-self.games // self.pieces), _SMALLEST_CHUNK), _LARGEST_CHUNK)
        return range(0, self.games, whole_rotations(size, self.game.num_players))

    @property
    def plays_in_any_order(self) -> bool:
        return self.agent.plays_in_any_order and self.opponent.plays_in_any_order

    def play_chunk(self, number: int) -> Chunk:
        """The result depends on the chunk's number alone, so any process can play any chunk."""
        first = self.chunks[number]
        numbers = np.arange(first, min(first + self.chunks.step, self.games))
        sides = (self.agent, self.opponent)
        agents = [side.for_chunk(self.seed, f"{self.purpose} {numbers[0]} {role}") for role, side in enumerate(sides)]
        seats = numbers % self.game.num_players
        seating = np.where(np.arange(self.game.num_players) == seats[:, None], AGENT, OPPONENT)
        deals = numbers // games_per_deal(self.game)
        names = [side.name for side in sides]
        played = play(self.game, agents, names, seating, deals, self.seed, self.purpose, self.with_lows)
        returns = played.returns[seating == AGENT]
        corrected = None if self.values is None else returns - luck_in(played, agents, seats, self.values)
        return Chunk(numbers, played, seats, returns, corrected)


def games_per_deal(game: Game) -> int:
    """A rotation shares its dice, but not in a co-operative game, where a team of copies would replay one game."""
    return 1 if game.cooperative else game.num_players


def whole_rotations(games: int, rotation: int, name: str = "games") -> int:
    return -(-checked_whole(name, games, 1, MAX_GAMES) // rotation) * rotation


class Score(NamedTuple):
    mean_return: float
    win_rate: float | None


def score(agent: Any, opponent: Any, game: Game, games: int, seed: int = 0, purpose: str = "test") -> Score:
    """A quick, raw result, with no interval."""
    match = Match(game, Entrant.of(agent), Entrant.of(opponent), games, seed, purpose, pieces=1)
    mean = sum(float(match.play_chunk(chunk).returns.sum()) for chunk in range(len(match.chunks))) / match.games
    return Score(mean, win_share(game, mean))
