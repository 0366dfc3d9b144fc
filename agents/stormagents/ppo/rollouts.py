"""Playing the games that the learner learns from."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from stormagents.agent import MixedAgent
from stormagents.cluster import Cluster
from stormagents.nets.networks import Choices, Network, all_values
from stormagents.nets.sampling import sample
from stormagents.ppo.buffer import NO_ACTION, Decisions
from stormagents.ppo.tables import Tables
from stormagents.training.config import Config
from stormagents.training.league import LEARNER, League
from stormenv import Batch, Game, StateArray
from stormenv.jit import Array


class Diverged(FloatingPointError):
    """The network's numbers are no longer finite."""


class Rollouts:
    """One rank's games. They go on from one rollout to the next."""

    def __init__(
        self, config: Config, games: Sequence[Game], league: League, teacher: MixedAgent | None, cluster: Cluster
    ) -> None:
        self.league = league
        self.teacher = teacher
        self.length = config.ppo.rollout
        self.reward_scale = config.reward_scale or 1.0
        self.device = torch.device(cluster.device(config.device))
        self.rng = np.random.default_rng([config.seed, cluster.rank])
        self.shaping = 0.0
        self.teaching = False
        self.keeps_afterstates = config.luck_weight < 1

        n_envs = config.ppo.n_envs
        self.decisions = Decisions(games[0], config.buffer_size)
        self.tables = []
        shares = np.array_split(np.arange(n_envs) + cluster.rank * n_envs, len(games))
        for count, game in {game.num_players: game for game in games}.items():
            ids = np.concatenate([each for each, its in zip(shares, games, strict=True) if its.num_players == count])
            settings = {"purpose": "train", "stride": n_envs * cluster.size, "threads": config.threads}
            batch = Batch(game, len(ids), config.seed, False, config.max_cycles, **settings)  # type: ignore[arg-type]
            self.tables.append(Tables(batch, league, self.rng))
            self.tables[-1].deal(np.arange(len(ids)), ids)

    def collect(self, network: Network) -> Array:
        """Add exactly `length` decisions to the buffer, and give the returns of the learner seats that finished."""
        returns, room = list[Array](), self.length
        with torch.inference_mode():
            while room:
                decided, earned = self._tick(network, room)
                returns, room = returns + earned, room - decided
        return np.concatenate(returns)

    def drop_finished(self) -> None:
        moved = self.decisions.keep_open()
        for tables in self.tables:
            tables.latest = moved[tables.latest]

    def seated(self) -> Array:
        """How many seats each player holds."""
        players = np.concatenate([tables.players.ravel() for tables in self.tables])
        return np.bincount(players, minlength=self.league.next_player)

    def _tick(self, network: Network, room: int) -> tuple[int, list[Array]]:
        """One move in nearly every game. Give how many were the learner's, and its finished seats' returns.

        Of the snapshots only the most awaited moves, so that its batch is large.
        """
        deciders = [tables.deciders() for tables in self.tables]
        actions = [np.full(len(each), -1) for each in deciders]
        waiting = np.bincount(np.concatenate(deciders), minlength=self.league.next_player)

        def rows_of(player: int) -> list[Array]:
            return [np.flatnonzero(each == player) for each in deciders]

        def give(rows: list[Array], chosen: Array) -> None:
            for theirs, their_rows in zip(actions, rows, strict=True):
                theirs[their_rows], chosen = chosen[: len(their_rows)], chosen[len(their_rows) :]

        if waiting[LEARNER]:
            rows = _first(rows_of(LEARNER), room)
            give(rows, self._learner_actions(network, rows))
            if self.keeps_afterstates:
                for tables, theirs, their_rows in zip(self.tables, actions, rows, strict=True):
                    self._add_afterstates(network, tables, their_rows, theirs[their_rows])
        for player, agent in self.league.agents.items():
            for tables, theirs, their_rows in zip(self.tables, actions, rows_of(player), strict=True):
                if len(their_rows):
                    theirs[their_rows] = agent.act_batch(tables.batch, their_rows)
        snapshot = max(self.league.snapshots, key=lambda player: waiting[player], default=None)
        if snapshot is not None and waiting[snapshot] * 4 > waiting[LEARNER]:
            rows = rows_of(snapshot)
            give(rows, self._act(self.league.snapshots[snapshot], *self._views(rows))[0])

        returns = []
        for tables, theirs in zip(self.tables, actions, strict=True):
            moving = np.flatnonzero(theirs >= 0)
            last_value = functools.partial(self._last_value, network, tables.batch)
            result = tables.batch.step(theirs[moving], moving)
            returns.append(tables.settle(result, self.decisions, self.reward_scale, last_value))
        return min(room, int(waiting[LEARNER])), returns

    def _learner_actions(self, network: Network, rows: list[Array]) -> Array:
        decisions, start = self.decisions, self.decisions.count
        for tables, their_rows in zip(self.tables, rows, strict=True):
            batch, added = tables.batch, tables.extend(decisions, their_rows)
            np.take(batch.observations, their_rows, axis=0, out=decisions.observations[added], mode="clip")
            np.take(batch.masks, their_rows, axis=0, out=decisions.masks[added], mode="clip")
            decisions.potentials[added] = self._potentials(batch.states, their_rows, batch.to_move[their_rows])
            if self.teacher and self.teaching:
                chances = self.teacher.distributions(batch.states[their_rows])
                decisions.taught[added] = chances >= chances.max(axis=1, keepdims=True)
        new = slice(start, decisions.count)
        decisions.actions[new], decisions.log_probs[new], decisions.values[new] = self._act(
            network, decisions.observations[new], decisions.masks[new]
        )
        return decisions.actions[new]

    def _add_afterstates(self, network: Network, tables: Tables, rows: Array, actions: Array) -> None:
        """Of the actions that lead neither to their seat's next decision nor to its return."""
        batch, decisions = tables.batch, self.decisions
        seats, reached = batch.to_move[rows], batch.states[rows].after(actions)
        kept = np.flatnonzero((reached.to_move != seats) & ~reached.finished()[np.arange(len(rows)), seats])
        if not len(kept):
            return
        added = tables.extend(decisions, rows[kept])
        decisions.observations[added] = reached[kept].observe(seats[kept])
        decisions.masks[added], decisions.actions[added], decisions.log_probs[added] = False, NO_ACTION, 0
        decisions.values[added] = self._values(network, decisions.observations[added])
        decisions.potentials[added] = self._potentials(reached, kept, seats[kept])

    def _views(self, rows: list[Array]) -> tuple[Array, Array]:
        pairs = list(zip(self.tables, rows, strict=True))
        observations = np.concatenate([tables.batch.observations[each] for tables, each in pairs])
        return observations, np.concatenate([tables.batch.masks[each] for tables, each in pairs])

    def _act(self, network: Network, observations: Array, masks: Array) -> tuple[Array, Array, Array]:
        choices = Choices.of(masks, self.device)
        logits, values = network(torch.from_numpy(observations).to(self.device), choices)
        keys = self.rng.integers(2**63, size=len(masks))
        picks, log_probs = sample(logits.cpu().numpy(), choices.rows.cpu().numpy(), keys)
        if not np.isfinite(log_probs).all():
            raise Diverged("the policy's logits are not finite")
        return choices.actions.cpu().numpy()[picks], log_probs, all_values(values).cpu().numpy()

    def _values(self, network: Network, observations: Array) -> Array:
        no_choices = Choices.of(np.zeros((1, 1), bool), self.device)
        return all_values(network(torch.from_numpy(observations).to(self.device), no_choices)[1]).cpu().numpy()

    def _potentials(self, states: StateArray, rows: Array, seats: Array) -> Array:
        potentials = states[rows].potentials(seats) if self.shaping else np.zeros(len(rows), np.float32)
        return potentials * (self.shaping * self.reward_scale)

    def _last_value(self, network: Network, batch: Batch, rows: Array, seats: Array) -> Array:
        """A truncated seat goes on, in thought, from its own last view."""
        return self._values(network, batch.last_views[rows, seats])[:, 0] + self._potentials(batch.states, rows, seats)

    def saved(self) -> dict[str, Any]:
        return {
            "rng": self.rng.bit_generator.state,
            "decisions": self.decisions.saved(),
            "tables": [tables.saved() for tables in self.tables],
        }

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.rng.bit_generator.state = saved["rng"]
        self.decisions.restore(saved["decisions"])
        for tables, theirs in zip(self.tables, saved["tables"], strict=True):
            tables.restore(theirs)


def _first(parts: list[Array], count: int) -> list[Array]:
    """The first `count` items of the parts taken together."""
    kept = []
    for part in parts:
        kept.append(part[:count])
        count -= len(kept[-1])
    return kept
