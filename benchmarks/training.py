"""The trainer beside a bare torch loop and beside stock MaskablePPO, in one run. Each is timed from its first step.

python benchmarks/training.py
"""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any, cast

import gymnasium
import numpy as np
import torch
import typer
from sb3_contrib import MaskablePPO

from stormagents.api.configuring import prepare, read_config
from stormagents.cluster import Cluster
from stormagents.nets.networks import Choices, log_softmax, row_sums
from stormagents.ppo.learner import PpoLearner
from stormagents.training.trainer import Trainer
from stormenv import Batch, Game
from stormenv.jit import Array

GOAL = 0.55
GAMES = 2000
SEEDS = (0, 1, 2)
AIM = 20
SELF_PLAY = ["opponents={self: 1}"]
LEAGUE = ["opponents={self: 0.4, past: 0.3, heuristic: 0.3}", "league.snapshot_every=1"]


def quickstart(settings: Sequence[str] = ()) -> Trainer:
    trainer = Trainer(prepare(read_config("quickstart", settings)), Cluster())
    torch.set_num_threads(trainer.config.own_threads)
    return trainer


def speed(rollout: Callable[[], object], steps: int, seconds: float) -> float:
    start, done = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        rollout()
        done += steps
    return done / (time.perf_counter() - start)


def bare_loop(trainer: Trainer) -> Callable[[], None]:
    """The same network, epochs and minibatch on fixed positions: no environment, no buffer and no shuffling."""
    learner = cast(PpoLearner, trainer.learner)
    ppo, network, optimizer = learner.config.ppo, learner.network, learner.policy.optimizer
    decisions = learner.rollouts.decisions

    def positions(count: int) -> tuple[torch.Tensor, Choices]:
        rows = np.random.default_rng(0).choice(ppo.rollout, count)
        return decisions.observations[rows], Choices.of(decisions.masks[rows])

    acting, learning = positions(ppo.n_envs), positions(ppo.batch_size)

    def rollout() -> None:
        with torch.inference_mode():
            for _ in range(ppo.n_steps):
                log_softmax(network(*acting)[0], acting[1].rows, ppo.n_envs)
        for _ in range(ppo.n_epochs * ppo.rollout // ppo.batch_size):
            logits, values = network(*learning)
            log_chances = log_softmax(logits, learning[1].rows, ppo.batch_size)
            entropy = row_sums(log_chances.exp() * log_chances, learning[1].rows, ppo.batch_size)
            optimizer.zero_grad()
            (entropy.mean() + values.square().mean()).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), ppo.max_grad_norm, foreach=True)
            optimizer.step()

    return rollout


def win_rate(game: Game, act: Callable[[Array, Array], Array]) -> float:
    """Against three `random`, with the seat rotating."""
    batch, rng = Batch(game, GAMES, autoreset=False, purpose="test"), np.random.default_rng(0)
    rows, wins = np.arange(GAMES), 0.0
    while (batch.to_move >= 0).any():
        actions = (rng.random(batch.masks.shape, np.float32) + batch.masks).argmax(axis=1)
        if (ours := batch.to_move == rows % game.num_players).any():
            actions[ours] = act(batch.observations[ours], batch.masks[ours])
        wins += (batch.step(actions).rewards[rows, rows % game.num_players] == 1).sum()
    return wins / GAMES


def seconds_to_goal(model: Any, game: Game, learn: Callable[[], object], limit: float) -> float:
    """Training time alone. Past `limit` the answer is infinite."""
    spent = 0.0
    while spent < limit:
        start = time.perf_counter()
        learn()
        spent += time.perf_counter() - start
        if win_rate(game, lambda views, masks: _sampled(model, views, masks)) >= GOAL:
            return spent
    return float("inf")


def _sampled(model: Any, views: Array, masks: Array) -> Array:
    if not hasattr(model, "network"):
        return model.predict(views, action_masks=masks)[0]
    logits, choices = torch.full(masks.shape, -torch.inf), Choices.of(masks)
    with torch.no_grad():
        logits[choices] = model.network(torch.from_numpy(views), choices)[0]
    return torch.multinomial(logits.softmax(dim=1), 1)[:, 0].numpy()


def ours_to_goal(seed: int) -> float:
    trainer = quickstart([f"seed={seed}"])
    return seconds_to_goal(trainer.learner, trainer.setup.game, trainer.advance, 600)


def stock_to_goal(seed: int, limit: float) -> float:
    env = gymnasium.make("stormenv/royale-v0")
    model = MaskablePPO("MlpPolicy", env, seed=seed)
    game = env.get_wrapper_attr("game")
    return seconds_to_goal(model, game, lambda: model.learn(2 * model.n_steps, reset_num_timesteps=False), limit)


def main(seconds: float = 4.0, race: bool = True) -> None:
    self_play, league, bare = quickstart(SELF_PLAY), quickstart(LEAGUE), quickstart(SELF_PLAY)
    for _ in range(10):  # compile, fill the pool and leave the opening moves behind
        for trainer in (self_play, league, bare):
            trainer.advance()
    loops = {"bare torch loop": bare_loop(bare), "self-play": self_play.advance, "league": league.advance}
    rounds = [
        {name: speed(loop, bare.setup.config.ppo.rollout, seconds) for name, loop in loops.items()} for _ in range(3)
    ]
    speeds = {name: statistics.median(each[name] for each in rounds) for name in loops}
    for name, steps in speeds.items():
        print(f"{name:18} {steps:9,.0f} steps/s {steps / speeds['bare torch loop']:6.0%}")
    if race:
        ours = statistics.median(ours_to_goal(seed) for seed in SEEDS)
        stock = statistics.median(stock_to_goal(seed, AIM * ours) for seed in SEEDS)
        theirs = f"not within {AIM * ours:.0f} s" if stock == float("inf") else f"{stock:.1f} s ({stock / ours:.1f}x)"
        print(f"{GOAL:.0%} against three random: ours {ours:.1f} s, stock MaskablePPO {theirs}")


if __name__ == "__main__":
    typer.run(main)
