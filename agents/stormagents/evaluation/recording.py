"""Games as a Parquet data set, with a row for each of an agent's decisions."""

import json
import math
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.matches import AGENT, OPPONENT
from stormagents.evaluation.playing import Played, play
from stormenv import Batch, Game
from stormenv.jit import Array

RECORD_FORMAT = 1
PURPOSE = "record"
"""Recorded games share no dice with those of an evaluation, so a clone is tested on games that it has not seen."""

_GAMES_A_CHUNK = 64


@dataclass(frozen=True)
class Recording:
    """The agent's games with one opponent, or in every seat. Each game has dice of its own."""

    game: Game
    agent: Entrant
    opponent: Entrant | None
    numbers: range
    seed: int

    @property
    def chunks(self) -> range:
        return range(0, len(self.numbers), _GAMES_A_CHUNK)

    def table(self, chunk: int) -> pa.Table:
        """One chunk's decisions, game after game."""
        numbers, seats = np.array(self.numbers[self.chunks[chunk] :][:_GAMES_A_CHUNK]), self.game.num_players
        sides = [self.agent, *filter(None, [self.opponent])]
        entrants = [side.for_chunk(self.seed, f"{PURPOSE} {numbers[0]} {role}") for role, side in enumerate(sides)]
        seating = np.where(np.arange(seats) == numbers[:, None] % seats, AGENT, OPPONENT if self.opponent else AGENT)
        played = play(self.game, entrants, seating, numbers, self.seed, PURPOSE)
        rows = np.repeat(np.arange(len(numbers)), played.lengths)
        own = np.flatnonzero(seating[rows, played.actors] == AGENT)
        observations, masks = _seen(played, own)
        columns = [
            pa.FixedSizeListArray.from_arrays(observations.ravel(), observations.shape[1]),
            pa.FixedSizeListArray.from_arrays(masks.ravel(), masks.shape[1]),
            played.actions[own],
            played.actors[own],
            played.returns[rows[own], played.actors[own]],
            np.full(len(own), self.seed, np.int64),
            numbers[rows[own]],
            own - played.starts[rows[own]],
            [self.opponent.name if self.opponent else "self"] * len(own),
        ]
        return pa.table(columns, schema=_schema(self.game))


def open_writer(file: IO[bytes], game: Game, about: dict[str, Any]) -> pq.ParquetWriter:
    schema = _schema(game).with_metadata({"stormenv": json.dumps(about)})
    return pq.ParquetWriter(file, schema, compression="zstd")


def _schema(game: Game) -> pa.Schema:
    return pa.schema(
        {
            "observation": pa.list_(pa.float32(), math.prod(game.encoding.shape)),
            "mask": pa.list_(pa.bool_(), game.num_actions),
            "action": pa.int32(),
            "seat": pa.int32(),
            "return": pa.float64(),
            "seed": pa.int64(),
            "game": pa.int64(),
            "decision": pa.int64(),
            "opponent": pa.string(),
        }
    )


def _seen(played: Played, wanted: Array) -> tuple[Array, Array]:
    """The observation and the mask at these of `played.actions`, found by playing the games again."""
    game, count = played.game, len(played.deals)
    batch = Batch(game, count, played.seed, autoreset=False, purpose=played.purpose, threads=1)
    batch.deal(np.arange(count), played.deals)
    observations = np.empty((len(wanted), game.encoding.size), np.float32)
    masks = np.empty((len(wanted), game.num_actions), bool)
    slots = np.full(len(played.actions), -1)
    slots[wanted] = np.arange(len(wanted))
    for decision in range(played.lengths.max()):
        rows = np.flatnonzero(played.lengths > decision)
        at = played.starts[rows] + decision
        kept = slots[at] >= 0
        observations[slots[at[kept]]] = batch.observations.reshape(count, -1)[rows[kept]]
        masks[slots[at[kept]]] = batch.masks[rows[kept]]
        batch.step(played.actions[at], rows)
    return observations, masks
