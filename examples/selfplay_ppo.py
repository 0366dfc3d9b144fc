"""Self-play PPO for royale in one file, on stormenv's public interface alone. Copy it and change anything.

    python examples/selfplay_ppo.py

One network plays most seats. The rest play at random, since pure self-play never meets a rival who takes a bad trade.
"""

import argparse
import time
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

import stormagents
import stormenv

GAMES = 512  # played side by side
ROLLOUT = 32  # steps of each between updates
RANDOM_SEATS = 0.5
EPOCHS = 2
MINIBATCH = 512
LEARNING_RATE = 2e-3
GAE_LAMBDA = 0.8
CLIP = 0.2
VALUE_WEIGHT = 2.0
ENTROPY_WEIGHT = 0.01
SHAPING = 1.0
WIDTH = 64


class ActorCritic(nn.Module):
    def __init__(self, game: stormenv.Game) -> None:
        super().__init__()
        features = len(game.new_state().observation(0))
        self.body = nn.Sequential(nn.Linear(features, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.actor, self.critic = nn.Linear(WIDTH, game.num_actions), nn.Linear(WIDTH, 1)
        nn.init.zeros_(self.actor.weight)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of each action, and the deciding seat's value."""
        hidden = self.body(observations)
        return self.actor(hidden).masked_fill(~masks, -30.0).log_softmax(dim=1), self.critic(hidden)[:, 0]


class Samples(NamedTuple):
    observations: Tensor
    masks: Tensor
    actions: Tensor
    log_probs: Tensor
    advantages: Tensor
    targets: Tensor


def sample(probabilities: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """One column of each row, in proportion to its weight."""
    totals = probabilities.cumsum(axis=1, dtype=np.float32)
    return (totals > generator.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1)


class Table:
    """A batch of games, and which of their seats the network plays."""

    def __init__(self, game: stormenv.Game, seed: int) -> None:
        self.batch = stormenv.Batch(game, GAMES, seed, purpose="train", threads=1)
        self.generator = np.random.default_rng(seed)
        self.learns = self.draw_seats(GAMES)

    def draw_seats(self, games: int) -> np.ndarray:
        return self.generator.random((games, self.batch.game.num_players)) >= RANDOM_SEATS

    @torch.no_grad()
    def collect(self, network: ActorCritic) -> Samples:
        batch, decisions, steps = self.batch, [], []
        for _ in range(ROLLOUT):
            ours = self.learns[np.arange(GAMES), batch.to_move]
            seats = np.where(ours, batch.to_move, -1)  # -1 keeps a decision out of every trajectory
            observations, masks = torch.from_numpy(batch.observations[ours]), torch.from_numpy(batch.masks[ours])
            log_probs, own_values = network(observations, masks)

            weights = batch.masks.astype(np.float32)
            weights[ours] *= log_probs.exp().numpy()
            actions = sample(weights, self.generator)

            # The critic learns only what the game's own rough estimate of a seat's prospects leaves out.
            prior, values = np.zeros((2, GAMES), np.float32)
            prior[ours] = SHAPING * batch.potentials(ours, seats[ours])
            values[ours] = prior[ours] + own_values.numpy()

            result = batch.step(actions)
            self.learns[result.done] = self.draw_seats(result.done.sum())
            taken = torch.from_numpy(actions[ours])
            decisions.append((observations, masks, taken, log_probs.gather(1, taken[:, None])[:, 0], own_values))
            steps.append((seats, values, result.rewards, result.terminated | result.truncated))

        # Each seat of each game is a trajectory of its own, and a reward may reach it on another seat's move.
        seats, values, rewards, ended = map(np.stack, zip(*steps, strict=True))
        advantages, known = stormagents.seat_advantages(seats, values, rewards, ended, gae_lambda=GAE_LAMBDA)
        kept, gains = torch.from_numpy(known[seats >= 0]), torch.from_numpy(advantages[known])
        observations, masks, taken, log_probs, own_values = (
            torch.cat(part)[kept] for part in zip(*decisions, strict=True)
        )
        return Samples(observations, masks, taken, log_probs, gains / (gains.std() + 1e-8), own_values + gains)


def update(network: ActorCritic, optimiser: torch.optim.Optimizer, samples: Samples) -> None:
    count = len(samples.actions)
    for _ in range(EPOCHS):
        for rows in torch.randperm(count).tensor_split(max(count // MINIBATCH, 1)):
            part = Samples(*(column[rows] for column in samples))
            log_probs, values = network(part.observations, part.masks)
            ratio = (log_probs.gather(1, part.actions[:, None])[:, 0] - part.log_probs).exp()
            gain = torch.min(ratio * part.advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * part.advantages)
            entropy = -(log_probs.exp() * log_probs).sum(dim=1)
            loss = (VALUE_WEIGHT * (values - part.targets) ** 2 - gain - ENTROPY_WEIGHT * entropy).mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()


def as_agent(network: ActorCritic, game: stormenv.Game) -> stormagents.Agent:
    @torch.no_grad()
    def likeliest(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        log_probs, _ = network(torch.from_numpy(observations), torch.from_numpy(masks))
        return np.where(masks, log_probs.numpy(), -np.inf).argmax(axis=1)

    return stormagents.from_function(likeliest, game, batched=True, name="selfplay_ppo")


def train(game: stormenv.Game, updates: int, seed: int) -> ActorCritic:
    torch.manual_seed(seed)
    network, table = ActorCritic(game), Table(game, seed)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, updates)
    for done in range(1, updates + 1):
        update(network, optimiser, table.collect(network))
        schedule.step()
        if done % 10 == 0:
            print(f"{done * ROLLOUT * GAMES:,} steps, {time.process_time():.0f} s of CPU time")
    return network


def main(arguments: list[str] | None = None) -> float:
    parser = argparse.ArgumentParser(description="Train by self-play, and then play against three random players.")
    parser.add_argument("--updates", type=int, default=40)
    parser.add_argument("--games", type=int, default=2000, help="for the evaluation")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)

    game = stormenv.load("royale", num_players=4)
    agent = as_agent(train(game, options.updates, options.seed), game)
    match = stormagents.evaluate(agent, game, ["random"], options.games)["results"][0]
    low, high = match["win_rate_ci95"]
    print(f"Win rate against three random players: {match['win_rate']:.1%} [{low:.1%}, {high:.1%}]")
    return match["win_rate"]


if __name__ == "__main__":
    torch.set_num_threads(1)  # the network is too small to gain from more
    main()
