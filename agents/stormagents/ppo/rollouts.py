"""The first half of a PPO step: play, and record each of the learner's decisions in its seat's trajectory."""

import itertools
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from stormagents.agent import MixedAgent
from stormagents.nets.agent import PolicyAgent
from stormagents.nets.networks import Network, Recurrence
from stormagents.nets.observer import Observer, appended
from stormagents.nets.running import Inference, inference_of
from stormagents.nets.sampling import sample
from stormagents.nets.sparse import Threads
from stormagents.ppo.buffer import NO_ACTION, Decisions
from stormagents.ppo.config import PpoConfig
from stormagents.ppo.trades import TradeJudge
from stormagents.training.advantages import CLOSED, OPEN
from stormagents.training.devices import copy_rows
from stormagents.training.league import LEARNER
from stormagents.training.learner import Diverged
from stormagents.training.seating import Games, Seating
from stormenv import StateArray
from stormenv.core.constants import MAX_SEATS
from stormenv.core.stepping import StepResult
from stormenv.jit import Array


class Rollouts:
    def __init__(
        self,
        config: PpoConfig,
        games: Games,
        network: Network,
        observer: Observer,
        teacher: MixedAgent | None,
        judge: TradeJudge | None,
    ) -> None:
        self.games = games
        self.network = network
        self.threads = Threads(config.own_threads)
        self.inference = inference_of(network, self.threads)
        self.observer = observer
        self.teacher = teacher
        self.judge = judge
        self.kind = config.policy.kind
        self.length = config.ppo.rollout
        self.reward_scale = config.reward_scale or 1.0
        self.device = torch.device(games.cluster.device(config.device))
        self.overlaps = self.device.type != "cpu"
        self.shaping = 0.0
        self.teaching = False
        self.keeps_afterstates = config.luck_weight < 1
        shown, memory = observer.seen_as(games.seatings[0].batch.game), config.policy.memory
        self.decisions = Decisions(shown, memory, config.buffer_size, self.device)
        self.latest = {seating: np.full(seating.players.shape, OPEN) for seating in games.seatings}
        """The buffer position of each learner seat's open decision, if it has one."""
        self.moving = {seating: np.full(seating.players.shape, OPEN) for seating in games.seatings}
        """Where `latest` is an afterstate whose action has yet to be played: the position of that action."""
        self.memories = {seating: np.zeros((*seating.players.shape, memory), np.float32) for seating in games.seatings}
        """With `policy.memory`: the recurrent state of each seat that the learner or a snapshot holds."""

    def collect(self) -> None:
        """Add exactly `length` decisions to the buffer.

        Beside a GPU, the even and the odd rows take turns: the engine steps one half while the other is decided.
        """
        self.inference = inference_of(self.network, self.threads)
        room, seatings = self.length, self.games.seatings
        halves = itertools.cycle([slice(0, None, 2), slice(1, None, 2)])
        stepping: list[Future[StepResult]] = []
        with torch.inference_mode(), ThreadPoolExecutor(1) as engine:
            while room or stepping:
                actions, decided = (
                    self._decide(next(halves) if self.overlaps else slice(None), room) if room else ([], 0)
                )
                for seating, step in zip(seatings, stepping, strict=False):
                    self.settle(seating, step.result())
                room, stepping = room - decided, []
                for seating, theirs in zip(seatings, actions, strict=False):
                    moving = np.flatnonzero(theirs >= 0)
                    if self.judge:
                        self.judge.credit(self.decisions, self.latest[seating], seating.batch, theirs)
                    if self.overlaps:
                        stepping.append(engine.submit(seating.step, theirs[moving], moving))
                    else:
                        self.settle(seating, seating.step(theirs[moving], moving))

    def drop_finished(self) -> None:
        moved = self.decisions.keep_open()
        self.latest = {seating: moved[latest] for seating, latest in self.latest.items()}

    def _decide(self, part: slice, room: int) -> tuple[list[Array], int]:
        """Each seating's actions, with -1 for the rows that wait, and how many of them are the learner's.

        Of the snapshots only the most awaited moves, so that its batch is large.
        """
        seatings, league = self.games.seatings, self.games.league
        deciders = [seating.deciders(part) for seating in seatings]
        actions = [np.full(len(seating.rows), -1) for seating in seatings]
        waiting = np.bincount(np.concatenate(deciders), minlength=league.next_player)

        def rows_of(player: int) -> list[Array]:
            return [seating.rows[part][each == player] for seating, each in zip(seatings, deciders, strict=True)]

        def give(rows: list[Array], chosen: Array) -> None:
            for theirs, their_rows in zip(actions, rows, strict=True):
                theirs[their_rows], chosen = chosen[: len(their_rows)], chosen[len(their_rows) :]

        if waiting[LEARNER]:
            rows = _first(rows_of(LEARNER), room)
            give(rows, self._learner_actions(rows))
            if self.keeps_afterstates:
                for seating, theirs, their_rows in zip(seatings, actions, rows, strict=True):
                    self._add_afterstates(seating, their_rows, theirs[their_rows])
        for player, agent in league.agents.items():
            for seating, theirs, their_rows in zip(seatings, actions, rows_of(player), strict=True):
                if len(their_rows):
                    theirs[their_rows] = seating.ask(agent, their_rows)
        snapshot = max(league.snapshots, key=lambda player: waiting[player], default=None)
        if snapshot is not None and waiting[snapshot] * 4 > waiting[LEARNER]:
            rows, inference = rows_of(snapshot), cast(PolicyAgent, league.snapshots[snapshot]).inference
            views = [wide.new_empty((waiting[snapshot], *wide.shape[1:])) for wide in self._views(slice(0))]
            give(rows, self._act(inference, rows, *views)[0])
        return actions, min(room, int(waiting[LEARNER]))

    def _learner_actions(self, rows: list[Array]) -> Array:
        decisions, start = self.decisions, self.decisions.count
        for seating, their_rows in zip(self.games.seatings, rows, strict=True):
            states, seats = seating.batch.states, seating.batch.to_move[their_rows]
            added = self.extend(seating, their_rows, seats)
            decisions.potentials[added] = self._potentials(states, their_rows, seats)
            if self.network.recurrence:
                decisions.memories[added] = self.memories[seating][their_rows, seats]
            if self.teacher and self.teaching:
                chances = self.teacher.distributions(seating.batch.seen(their_rows))
                decisions.taught[added] = torch.from_numpy(chances >= chances.max(axis=1, keepdims=True))
        new = slice(start, decisions.count)
        played = self._act(self.inference, rows, *self._views(new))
        decisions.actions[new], decisions.log_probs[new], decisions.values[new] = played
        return decisions.actions[new]

    def _add_afterstates(self, seating: Seating, rows: Array, actions: Array) -> None:
        """Of the actions that lead neither to their seat's next decision nor to its return."""
        batch, decisions = seating.batch, self.decisions
        seats, reached = batch.to_move[rows], batch.states[rows].after(actions)
        kept = np.flatnonzero((reached.to_move != seats) & ~reached.finished()[np.arange(len(rows)), seats])
        if not len(kept):
            return
        if seating.reward:
            self.moving[seating][rows[kept], seats[kept]] = self.latest[seating][rows[kept], seats[kept]]
        added = self.extend(seating, rows[kept], seats[kept])
        observations = self.observer(reached[kept], seats[kept])
        decisions.observations[added] = torch.from_numpy(observations)
        decisions.masks[added], decisions.actions[added], decisions.log_probs[added] = False, NO_ACTION, 0
        decisions.values[added] = self._values(observations)
        decisions.potentials[added] = self._potentials(reached, kept, seats[kept])

    def _views(self, entries: slice) -> tuple[Tensor, Tensor]:
        return self.decisions.observations[entries], self.decisions.masks[entries]

    def _act(
        self, inference: Inference, rows: list[Array], observations: Tensor, masks: Tensor
    ) -> tuple[Array, Array, Array]:
        """Fill `observations` and `masks` from these rows. Give an action for each, its log-probability, and values."""
        sizes = [len(each) for each in rows]
        for seating, their_rows, seen, legal in zip(
            self.games.seatings, rows, observations.split(sizes), masks.split(sizes), strict=True
        ):
            copy_rows(seating.batch.masks, their_rows, legal)
            if self.observer.is_plain:
                copy_rows(seating.batch.observations, their_rows, seen)
            elif len(their_rows):
                states = seating.batch.states[their_rows]
                seen.copy_(torch.from_numpy(self.observer(states, states.to_move)))
        if recurrence := inference.network.recurrence:
            observations = self._remember(recurrence, rows, observations)
        outputs = inference(observations, masks)
        picks, log_probs = sample(outputs.logits, outputs.rows, self.games.rng.integers(2**63, size=len(masks)))
        if not np.isfinite(log_probs).all():
            raise Diverged(f"the logits of the policy `{self.kind}` are not finite")
        return outputs.actions[picks], log_probs, outputs.values

    def _remember(self, recurrence: Recurrence, rows: list[Array], observations: Tensor) -> Tensor:
        """Move the deciders' memories on by their observations, and give both together."""
        seats = [
            (memories, (own, seating.batch.to_move[own]))
            for (seating, memories), own in zip(self.memories.items(), rows, strict=True)
        ]
        before = np.concatenate([memories[own] for memories, own in seats])
        after = recurrence(observations, torch.from_numpy(before).to(self.device))
        for (memories, own), part in zip(seats, after.cpu().split([len(each) for each in rows]), strict=True):
            memories[own] = part.numpy()
        return appended(observations, after)

    def _values(self, observations: Array, memories: Array | None = None) -> Array:
        seen = torch.from_numpy(observations).to(self.device)
        if self.network.recurrence:
            seen = appended(seen, self.network.recurrence(seen, torch.from_numpy(memories).to(self.device)))
        return self.inference.values(seen)

    def _potentials(self, states: StateArray, rows: Array, seats: Array) -> Array:
        potentials = states[rows].potentials(seats) if self.shaping else np.zeros(len(rows), np.float32)
        return potentials * (self.shaping * self.reward_scale)

    def extend(self, seating: Seating, rows: Array, seats: Array) -> slice:
        """Add an entry to the trajectory of each of these seats."""
        decisions, latest, added = self.decisions, self.latest[seating], self.decisions.extend(len(rows))
        decisions.seats[added] = seating.seats
        if self.keeps_afterstates or self.judge:
            decisions.draws[added] = seating.batch.games.draws(rows)
        positions = np.arange(added.start, added.stop)
        earlier = latest[rows, seats]
        decisions.following[earlier[earlier != OPEN]] = positions[earlier != OPEN]
        latest[rows, seats] = positions
        return added

    def settle(self, seating: Seating, result: StepResult) -> None:
        """Close the trajectories of the seats that a step finished."""
        decisions, latest, batch = self.decisions, self.latest[seating], seating.batch
        rows, seats = seating.settle(result)
        if seating.reward:
            self._pay(seating)
        if not len(rows):
            return
        has_decided = latest[rows, seats] != OPEN
        rows, seats = rows[has_decided], seats[has_decided]
        last = latest[rows, seats]
        latest[rows, seats] = OPEN
        decisions.following[last] = CLOSED
        if not seating.reward:
            decisions.rewards[last] = seating.returns[rows, seats] * self.reward_scale
        decisions.final[last] = self._final_values(seating, rows, seats, result, decisions.values[last])
        if (stopped := result.truncated[rows, seats]).any():
            # A truncated seat bootstraps from its own last view.
            rows, seats = rows[stopped], seats[stopped]
            values = self._values(self.observer(batch.states[rows], seats), self.memories[seating][rows, seats])[:, 0]
            decisions.final[last[stopped], 0] = values + self._potentials(batch.states, rows, seats)
        self.memories[seating][seating.deal_again()] = 0

    def _pay(self, seating: Seating) -> None:
        """A step's rewards land on each seat's latest entry. What a seat's own action earns on the way is not luck."""
        rows, moving = seating.stepped, self.moving[seating]
        entries = self.latest[seating][rows]
        if self.keeps_afterstates:
            entries = np.where((moving[rows] == OPEN) | seating.finished[rows], entries, moving[rows])
            moving[rows] = OPEN
        is_due = (seating.paid != 0) & (entries != OPEN)
        self.decisions.rewards[entries[is_due]] += seating.paid[is_due]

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
        for theirs, seating in zip(saved["tables"], self.games.seatings, strict=True):
            theirs["latest"] = self.latest[seating].copy()
            if self.network.recurrence:
                theirs["memories"] = self.memories[seating].copy()
        return saved | {"decisions": self.decisions.saved()}

    def restore(self, saved: Mapping[str, Any]) -> None:
        self.games.restore(saved)
        self.decisions.restore(saved["decisions"])
        for theirs, seating in zip(saved["tables"], self.games.seatings, strict=True):
            self.latest[seating][:], self.memories[seating][:] = theirs["latest"], theirs.get("memories", 0)


def _first(parts: list[Array], count: int) -> list[Array]:
    """The first `count` items of the parts taken together."""
    kept = []
    for part in parts:
        kept.append(part[:count])
        count -= len(kept[-1])
    return kept
