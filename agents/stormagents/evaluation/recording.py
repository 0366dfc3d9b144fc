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
from stormagents.evaluation.playing import play
from stormenv import Batch, Game
from stormenv.jit import Array

RECORD_FORMAT = 2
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
        """Play one chunk of the games, and give the agent's transitions, game after game."""
        numbers, seats = np.array(self.numbers[self.chunks[chunk] :][:_GAMES_A_CHUNK]), self.game.num_players
        sides = [self.agent, *filter(None, [self.opponent])]
        entrants = [side.for_chunk(self.seed, f"{PURPOSE} {numbers[0]} {role}") for role, side in enumerate(sides)]
        seating = np.where(np.arange(seats) == numbers[:, None] % seats, AGENT, OPPONENT if self.opponent else AGENT)
        seen: list[tuple[Array, Array, Array]] = []

        def look(batch: Batch, rows: Array, _: Array) -> None:
            rows = rows[seating[rows, batch.to_move[rows]] == AGENT]
            seen.append((rows, batch.observations[rows], batch.masks[rows]))

        played = play(self.game, entrants, seating, numbers, self.seed, PURPOSE, listener=look)
        if not seen:
            return _schema(self.game).empty_table()
        rows, observations, masks = map(np.concatenate, zip(*seen, strict=True))
        order = np.argsort(rows, kind="stable")
        rows, observations, masks = rows[order], observations[order], masks[order]
        own = np.flatnonzero(seating[np.repeat(np.arange(len(numbers)), played.lengths), played.actors] == AGENT)
        actors, returns = played.actors[own], played.returns[rows, played.actors[own]]

        following = _next_of_same(rows * seats + actors)
        is_last = following < 0
        next_observations = observations[following]
        next_observations[is_last] = played.states[rows[is_last]].observe(actors[is_last])
        columns = {
            "observation": _lists(observations),
            "mask": _lists(masks),
            "action": played.actions[own],
            "reward": np.where(is_last, returns, 0),
            "terminated": is_last,
            "next_observation": _lists(next_observations),
            "next_mask": _lists(masks[following] & ~is_last[:, None]),
            "seat": actors,
            "return": returns,
            "seed": np.full(len(own), self.seed, np.int64),
            "game": numbers[rows],
            "decision": own - played.starts[rows],
            "opponent": [self.opponent.name if self.opponent else "self"] * len(own),
        }
        return pa.table(columns, schema=_schema(self.game))


def open_writer(file: IO[bytes], game: Game, about: dict[str, Any]) -> pq.ParquetWriter:
    schema = _schema(game).with_metadata({"stormenv": json.dumps(about)})
    return pq.ParquetWriter(file, schema, compression="zstd")


def _schema(game: Game) -> pa.Schema:
    observation, mask = pa.list_(pa.float32(), game.encoding.size), pa.list_(pa.bool_(), game.num_actions)
    return pa.schema(
        {
            "observation": observation,
            "mask": mask,
            "action": pa.int32(),
            "seat": pa.int32(),
            "return": pa.float64(),
            "seed": pa.int64(),
            "game": pa.int64(),
            "decision": pa.int64(),
            "opponent": pa.string(),
            "reward": pa.float64(),
            "terminated": pa.bool_(),
            "next_observation": observation,
            "next_mask": mask,
        }
    )


def _next_of_same(trajectories: Array) -> Array:
    """For each row, the index of the next row of its trajectory, or -1 if it is the last."""
    order = np.argsort(trajectories, kind="stable")
    goes_on = np.diff(trajectories[order]) == 0
    following = np.full(len(order), -1)
    following[order[:-1][goes_on]] = order[1:][goes_on]
    return following


def _lists(array: Array) -> pa.FixedSizeListArray:
    return pa.FixedSizeListArray.from_arrays(array.ravel(), math.prod(array.shape[1:]))
