"""The first half of a PPO step: play, and have the critic value every position that was met."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stormagents.nets.actor import Actor
from stormagents.nets.sampling import sample
from stormagents.ppo.critic import Critic
from stormagents.search.successors import afterstates, masks_without_offers, without_offers
from stormagents.threads import Threads
from stormagents.training.learner import Diverged
from stormagents.training.seating import Seating
from stormenv import CHANCE, StateArray
from stormenv.jit import Array

STEP_LAMBDA = 0.97
"""How the critic's TD(lambda) trace decays at a move that throws no dice. It damps the noise of exploration."""


@dataclass
class Rollout:
    """`n_steps` moves in each game of one batch, by the learner and its opponents alike.

    Arrays have the shape (steps, games), or (steps, games, players) where each seat has a number. A value is the sum of
    the rewards that are still to come, which is 0 for a seat that has finished.
    """

    states: StateArray
    """The position before each move, by step and then by game."""
    seats: Array
    """The seat that moved."""
    is_learner: Array
    """Whether the learner holds that seat. Only these moves train the policy."""
    actions: Array
    rewards: Array
    """What the move paid each seat, scaled and shaped."""
    ended: Array
    """Whether the game was left after the move, so that the row's next step is of another game."""
    discounts: Array
    """Gamma for the seat that decides next, and 1 for the others: a seat's steps are its own decisions."""
    values: Array
    next_values: Array
    """The values after the move and its dice. They are 0 at a game's end, but not where it was truncated."""
    leaves_offer: Array
    """Whether the move left an offer open. The critic values such a position as if the offer had been rejected."""
    throws_dice: Array
    """Whether dice lie between the move's afterstate and the next decision."""
    afterstate_values: Array
    """The reward and value that the move leads to before those dice."""
    action_values: Array
    """The same, averaged exactly over any dice on the way to the afterstate, where the policy has listed them."""
    returns: Array
    """The critic's targets, by TD(lambda)."""
    decisions: dict[str, Array]
    """What the policy saw and did, with a row for each move that `is_learner`. `features` has one a legal action."""

    def own(self, array: Array) -> Array:
        """Pick the mover's column of an array with a number for each seat."""
        return np.take_along_axis(array, self.seats[:, :, None], 2)[:, :, 0]


@dataclass
class Collector:
    """Plays one round with the present weights."""

    actor: Actor
    critic: Critic
    threads: Threads
    td_lambda: float
    may_offer: bool
    simulated: int = 0

    def collect(self, seating: Seating, memories: Array, steps: int) -> tuple[Rollout, tuple[StateArray, Array]]:
        """Give the rollout, and the critic's examples: positions, and what each seat should expect in them.

        `memories` has each seat's recurrent state in each game, and is updated in place.
        """
        moves, positions, decisions = zip(*(self._move(seating, memories) for _ in range(steps)), strict=True)
        seats, is_learner, actions, rewards, ended, exact = map(np.stack, zip(*moves, strict=True))
        before, after, left = map(StateArray.concatenate, zip(*positions, strict=True))
        shape, critic = rewards.shape, self.critic

        valued, in_offer = without_offers(StateArray.concatenate([before, seating.batch.states]))
        values = critic.values(valued).reshape(steps + 1, *shape[1:])
        next_values, next_seats = values[1:].copy(), np.vstack([seats[1:], seating.batch.to_move])
        next_values[ended] = critic.values(without_offers(left)[0])
        is_next = (next_seats[:, :, None] == np.arange(shape[2])) | ended[:, :, None]
        discounts = np.where(is_next, seating.discount, 1.0)
        leaves_offer = in_offer.reshape(-1, shape[1])[1:]

        throws_dice = (after.to_move == CHANCE).reshape(shape[:2])
        at_dice = after[throws_dice.ravel()]
        earned = critic.earned(before[throws_dice.ravel()], at_dice, rewards[throws_dice])
        afterstate_values = rewards + discounts * next_values
        afterstate_values[throws_dice] = earned + critic.values(at_dice)
        action_values = np.where(np.isnan(exact), afterstate_values, exact)

        # A return is cleared of the luck of dice that were averaged exactly.
        traces = ~ended * np.where(leaves_offer, 1.0, np.where(throws_dice, self.td_lambda, STEP_LAMBDA))
        returns, error = np.zeros(shape), np.zeros(shape[1:])
        for step in reversed(range(steps)):
            returns[step] = rewards[step] + discounts[step] * (next_values[step] + traces[step, :, None] * error)
            error = returns[step] + action_values[step] - afterstate_values[step] - values[step]

        known = np.flatnonzero(~in_offer[: len(before)])
        targets = (returns + action_values - afterstate_values).reshape(-1, shape[2])[known]
        examples = StateArray.concatenate([valued[known], at_dice]), np.vstack([targets, returns[throws_dice] - earned])
        rollout = Rollout(
            *(before, seats, is_learner, actions, rewards, ended, discounts, values[:-1], next_values, leaves_offer),
            *(throws_dice, afterstate_values, action_values, returns, joined(decisions)),
        )
        return rollout, examples

    def _move(
        self, seating: Seating, memories: Array
    ) -> tuple[tuple[Array, ...], tuple[StateArray, ...], dict[str, Array]]:
        batch, is_learner = seating.batch, seating.learner_seats() >= 0
        states, seats, rows = batch.states, batch.to_move.copy(), np.flatnonzero(is_learner)
        seen, keys = batch.seen(rows), seating.rng.integers(2**63, size=len(rows))
        own_memories = memories[rows, seats[rows]]
        parts = self.threads.map(lambda part: self._decide(seen[part], own_memories[part], keys[part]), len(rows), 64)
        decisions = joined(parts)
        memories[rows, seats[rows]] = decisions.pop("next_memories")
        self.simulated += int(decisions.pop("simulated").sum())

        actions, exact = np.full(batch.size, -1), np.full(seating.players.shape, np.nan)
        actions[rows], exact[rows] = decisions["actions"], decisions.pop("action_values")
        exact = (exact - states.returns()) * seating.scale
        deals = batch.games.deals.take(seating.rows)
        rewards, _ = seating.play(actions)
        ended = np.zeros(batch.size, bool)
        ended[seating.left[0]], memories[seating.left[0]] = True, 0
        positions = states, afterstates(states, seating.actions, deals), seating.left[1]
        return (seats, is_learner, seating.actions, rewards, ended, exact), positions, decisions

    def _decide(self, states: StateArray, memories: Array, keys: Array) -> dict[str, Array]:
        masks = states.masks() if self.may_offer else masks_without_offers(states)
        outputs = self.actor(states, masks, memories)
        picks, log_probs = sample(outputs.logits, outputs.rows, keys)
        if not np.isfinite(log_probs).all():
            raise Diverged("the logits of the policy are not finite")
        # With secrets the successors are those of a sample, and say nothing exact about the real game.
        successors = outputs.successors
        is_exact = successors is not None and not states.game.has_secrets
        unknown = np.full((len(states), states.game.num_players), np.nan)
        return {
            "observations": outputs.observations,
            "masks": masks,
            "memories": memories,
            "features": successors.features if successors else np.zeros((len(outputs.rows), 0), np.float32),
            "actions": outputs.actions[picks],
            "old_log_probs": log_probs,
            "old_values": outputs.values,
            "next_memories": outputs.memories,
            "action_values": successors.action_values[picks] if successors and is_exact else unknown,
            "simulated": np.array([successors.simulated if successors else 0]),
        }


def joined(tables: Sequence[dict[str, Array]]) -> dict[str, Array]:
    """Put tables with the same columns end to end."""
    if len(tables) == 1:
        return tables[0]
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
