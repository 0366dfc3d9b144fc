"""The first half of a PPO step: play, and record each of the learner's decisions in its seat's trajectory."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import torch

from stormagents.agent import MixedAgent
from stormagents.nets.agent import NetworkAgent
from stormagents.nets.networks import Choices, Network, all_values
from stormagents.nets.sampling import sample
from stormagents.ppo.buffer import CLOSED, NO_ACTION, OPEN, Decisions
from stormagents.ppo.config import PpoConfig
from stormagents.training.league import LEARNER
from stormagents.training.learner import Diverged
from stormagents.training.seating import Games, Seating
from stormenv import StateArray
from stormenv.core.constants import MAX_SEATS
from stormenv.core.stepping import StepResult
from stormenv.jit import Array


class Rollouts:
    def __init__(self, config: PpoConfig, games: Games, network: Network, teacher: MixedAgent | None) -> None:
        self.games = games
        self.network = network
        self.teacher = teacher
        self.length = config.ppo.rollout
        self.reward_scale = config.reward_scale or 1.0
        self.device = torch.device(games.cluster.device(config.device))
        self.shaping = 0.0
        self.teaching = False
        self.keeps_afterstates = config.luck_weight < 1
        self.decisions = Decisions(games.seatings[0].batch.game, config.buffer_size)
        self.latest = {seating: np.full(seating.players.shape, OPEN) for seating in games.seatings}
        """The buffer position of each learner seat's open decision, if it has one."""

    def collect(self) -> None:
        """Add exactly `length` decisions to the buffer."""
        room = self.length
        with torch.inference_mode():
            while room:
                room -= self._tick(room)

    def drop_finished(self) -> None:
        moved = self.decisions.keep_open()
        self.latest = {seating: moved[latest] for seating, latest in self.latest.items()}

    def _tick(self, room: int) -> int:
        """One move in nearly every game. Give how many were the learner's.

        Of the snapshots only the most awaited moves, so that its batch is large.
        """
        deciders = [seating.deciders() for seating in self.games.seatings]
        actions = [np.full(len(each), -1) for each in deciders]
        waiting = np.bincount(np.concatenate(deciders), minlength=self.games.league.next_player)

        def rows_of(player: int) -> list[Array]:
            return [np.flatnonzero(each == player) for each in deciders]

        def give(rows: list[Array], chosen: Array) -> None:
            for theirs, their_rows in zip(actions, rows, strict=True):
                theirs[their_rows], chosen = chosen[: len(their_rows)], chosen[len(their_rows) :]

        if waiting[LEARNER]:
            rows = _first(rows_of(LEARNER), room)
            give(rows, self._learner_actions(rows))
            if self.keeps_afterstates:
                for seating, theirs, their_rows in zip(self.games.seatings, actions, rows, strict=True):
                    self._add_afterstates(seating, their_rows, theirs[their_rows])
        for player, agent in self.games.league.agents.items():
            for seating, theirs, their_rows in zip(self.games.seatings, actions, rows_of(player), strict=True):
                if len(their_rows):
                    theirs[their_rows] = agent.act_batch(seating.batch, their_rows)
        snapshot = max(self.games.league.snapshots, key=lambda player: waiting[player], default=None)
        if snapshot is not None and waiting[snapshot] * 4 > waiting[LEARNER]:
            rows = rows_of(snapshot)
            give(
                rows,
                self._act(cast(NetworkAgent, self.games.league.snapshots[snapshot]).network, *self._views(rows))[0],
            )

        for seating, theirs in zip(self.games.seatings, actions, strict=True):
            moving = np.flatnonzero(theirs >= 0)
            self.settle(seating, seating.batch.step(theirs[moving], moving))
        return min(room, int(waiting[LEARNER]))

    def _learner_actions(self, rows: list[Array]) -> Array:
        decisions, start = self.decisions, self.decisions.count
        for seating, their_rows in zip(self.games.seatings, rows, strict=True):
            batch, added = seating.batch, self.extend(seating, their_rows, seating.batch.to_move[their_rows])
            np.take(batch.observations, their_rows, axis=0, out=decisions.observations[added], mode="clip")
            np.take(batch.masks, their_rows, axis=0, out=decisions.masks[added], mode="clip")
            decisions.potentials[added] = self._potentials(batch.states, their_rows, batch.to_move[their_rows])
            if self.teacher and self.teaching:
                chances = self.teacher.distributions(batch.states[their_rows])
                decisions.taught[added] = chances >= chances.max(axis=1, keepdims=True)
        new = slice(start, decisions.count)
        decisions.actions[new], decisions.log_probs[new], decisions.values[new] = self._act(
            self.network, decisions.observations[new], decisions.masks[new]
        )
        return decisions.actions[new]

    def _add_afterstates(self, seating: Seating, rows: Array, actions: Array) -> None:
        """Of the actions that lead neither to their seat's next decision nor to its return."""
        batch, decisions = seating.batch, self.decisions
        seats, reached = batch.to_move[rows], batch.states[rows].after(actions)
        kept = np.flatnonzero((reached.to_move != seats) & ~reached.finished()[np.arange(len(rows)), seats])
        if not len(kept):
            return
        added = self.extend(seating, rows[kept], seats[kept])
        decisions.observations[added] = reached[kept].observe(seats[kept])
        decisions.masks[added], decisions.actions[added], decisions.log_probs[added] = False, NO_ACTION, 0
        decisions.values[added] = self._values(decisions.observations[added])
        decisions.potentials[added] = self._potentials(reached, kept, seats[kept])

    def _views(self, rows: list[Array]) -> tuple[Array, Array]:
        pairs = list(zip(self.games.seatings, rows, strict=True))
        observations = np.concatenate([seating.batch.observations[each] for seating, each in pairs])
        return observations, np.concatenate([seating.batch.masks[each] for seating, each in pairs])

    def _act(self, network: Network, observations: Array, masks: Array) -> tuple[Array, Array, Array]:
        choices = Choices.of(masks, self.device)
        logits, values = network(torch.from_numpy(observations).to(self.device), choices)
        keys = self.games.rng.integers(2**63, size=len(masks))
        picks, log_probs = sample(logits.cpu().numpy(), choices.rows.cpu().numpy(), keys)
        if not np.isfinite(log_probs).all():
            raise Diverged("the policy's logits are not finite")
        return choices.actions.cpu().numpy()[picks], log_probs, all_values(values).cpu().numpy()

    def _values(self, observations: Array) -> Array:
        no_choices = Choices.of(np.zeros((1, 1), bool), self.device)
        return all_values(self.network(torch.from_numpy(observations).to(self.device), no_choices)[1]).cpu().numpy()

    def _potentials(self, states: StateArray, rows: Array, seats: Array) -> Array:
        potentials = states[rows].potentials(seats) if self.shaping else np.zeros(len(rows), np.float32)
        return potentials * (self.shaping * self.reward_scale)

    def extend(self, seating: Seating, rows: Array, seats: Array) -> slice:
        """Add an entry to the trajectory of each of these seats."""
        decisions, latest, added = self.decisions, self.latest[seating], self.decisions.extend(len(rows))
        decisions.seats[added] = seating.seats
        decisions.draws[added] = seating.batch.games.deals["draws"][rows].sum(axis=(1, 2), dtype=np.int32)
        positions = np.arange(added.start, added.stop)
        earlier = latest[rows, seats]
        decisions.following[earlier[earlier != OPEN]] = positions[earlier != OPEN]
        latest[rows, seats] = positions
        return added

    def settle(self, seating: Seating, result: StepResult) -> None:
        """Close the trajectories of the seats that a step finished."""
        decisions, latest, batch = self.decisions, self.latest[seating], seating.batch
        rows, seats = seating.settle(result)
        if not len(rows):
            return
        has_decided = latest[rows, seats] != OPEN
        rows, seats = rows[has_decided], seats[has_decided]
        last = latest[rows, seats]
        latest[rows, seats] = OPEN
        decisions.following[last] = CLOSED
        decisions.rewards[last] = seating.returns[rows, seats] * self.reward_scale
        decisions.final[last] = self._final_values(seating, rows, seats, result, decisions.values[last])
        if (stopped := result.truncated[rows, seats]).any():
            # A truncated seat bootstraps from its own last view.
            rows, seats = rows[stopped], seats[stopped]
            values = self._values(batch.last_views[rows, seats])[:, 0]
            decisions.final[last[stopped], 0] = values + self._potentials(batch.states, rows, seats)
        seating.deal_again()

    def _final_values(self, seating: Seating, rows: Array, seats: Array, result: StepResult, guesses: Array) -> Array:
        """The other seats' returns. Those still playing keep the critic's guess, shifted so that all sum to zero."""
        order = rows[:, None], (seats[:, None] + np.arange(seating.seats)) % seating.seats
        known = result.terminated[order]
        values = np.where(known, seating.returns[order] * self.reward_scale, guesses[:, : seating.seats])
        if not seating.batch.game.cooperative:
            values -= ~known * (values.sum(axis=1) / np.maximum((~known).sum(axis=1), 1))[:, None]
        final = np.zeros((len(rows), MAX_SEATS), np.float32)
        final[:, 1 : seating.seats] = values[:, 1:]
        return final

    def saved(self) -> dict[str, Any]:
        saved = self.games.saved()
        for theirs, latest in zip(saved["tables"], self.latest.values(), strict=True):
            theirs["latest"] = latest.copy()
        return saved | {"decisions": self.decisions.saved()}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.games.restore(saved)
        self.decisions.restore(saved["decisions"])
        for theirs, latest in zip(saved["tables"], self.latest.values(), strict=True):
            latest[:] = theirs["latest"]


def _first(parts: list[Array], count: int) -> list[Array]:
    """The first `count` items of the parts taken together."""
    kept = []
    for part in parts:
        kept.append(part[:count])
        count -= len(kept[-1])
    return kept
