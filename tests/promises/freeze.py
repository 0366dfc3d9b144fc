"""Write what is missing from `stored/`, for a new format or game version. What is there must never be rewritten.

PYTHONPATH=tests python tests/promises/freeze.py
"""

import json
import os
import random
import shutil
from pathlib import Path

import numpy as np

import stormagents
import stormenv
from stormagents.baselines import scripts_for
from stormenv.io import write_atomically
from stormenv.replays import Replay
from tiny_runs import LEAGUE

STORED = Path(__file__).with_name("stored")
GAMES = {
    "royale-v0": {"num_players": 3, "max_hp": 8},
    "chasers-v0": {},
    "riders-v0": {"num_players": 3, "max_rounds": 12},
    "riders-v1": {"map_seeds": [0, 19], "max_rounds": 12},
}


def golden_game(game):
    """The heuristic's play, with a random move now and then."""
    batch, rng, actions = stormenv.Batch(game, 1, seed=1, autoreset=False), random.Random(0), []
    agent = stormagents.load("heuristic-v0", game)
    while batch.to_move[0] >= 0:
        legal = batch.state(0).legal_actions()
        actions.append(rng.choice(legal) if rng.random() < 0.15 else int(agent.act_batch(batch, [0])[0]))
        batch.step(actions[-1:])
    return Replay.from_actions(game, actions, seed=1, notes={"seed": 1})


def facts_of(replay):
    """What every later release must say of a game: each node's moves, and more about a few of its decisions."""
    game, states = replay.game, replay.states()
    decisions = [state for state in states if len(state.legal_actions()) > 1]
    players = {name: stormagents.load(name, game) for name in scripts_for(game) if name.endswith("-v0")}

    def about(state):
        views = {name: state.observation(state.to_move, name) for name in game.encoding_names if name.endswith("-v0")}
        return {
            "state": state.to_dict(),
            "views": {
                name: {str(i): float(view.flat[i]) for i in np.flatnonzero(view)} for name, view in views.items()
            },
        }

    return {
        "actions": list(game.action_names),
        "outcomes": list(game.outcome_names),
        "moves": [state.legal_actions() or [[o, round(p, 9)] for o, p in state.chance_outcomes()] for state in states],
        "choices": {name: [int(each.probabilities(s).argmax()) for s in decisions] for name, each in players.items()},
        "returns": states[-1].returns(),
        "positions": [about(state) for state in decisions[3 :: len(decisions) // 5]],
    }


def main():
    STORED.mkdir(exist_ok=True)
    os.chdir(STORED)
    for name, options in GAMES.items():
        if not Path(f"{name}.replay-1.yaml").exists():
            (replay := golden_game(stormenv.load(name, **options))).save(f"{name}.replay-1.yaml")
            write_atomically(f"{name}.json", json.dumps(facts_of(replay), separators=(",", ":")) + "\n")
    if not Path("batch-1.json").exists():
        batch = stormenv.Batch(stormenv.load("chasers-v0"), 2, seed=5)
        batch.step(batch.masks.argmax(1))
        write_atomically("batch-1.json", json.dumps(batch.to_dict()) + "\n")
    if not Path("run-1").exists():
        small = ["game=chasers", "rules={preset: mini}", "players=null", "policy.hidden=[4]", "policy.action_width=2"]
        settings = [*small, "ppo.n_envs=4", "total_steps=64", "league.snapshot_every=32", "precision=float32"]
        stormagents.train(LEAGUE, "run-1", settings=settings, quiet=True)
        shutil.rmtree("run-1/tensorboard")  # its file is named after the machine
        Path("run-1/.lock").unlink(missing_ok=True)
        result = stormagents.evaluate("run-1", opponents=["greedy"], games=20, exact=True, csv="games-1.csv")
        write_atomically("result-1.json", json.dumps(result) + "\n")
    freeze_judgements(stormenv.load("chasers-v0", preset="mini"))


def freeze_judgements(mini):
    if not Path("rating-1.json").exists():
        write_atomically("rating-1.json", json.dumps(stormagents.rate("greedy-v0", mini, 40)) + "\n")
    if not Path("review-1.json").exists():
        golden_game(mini).save("reviewed.replay-1.yaml")
        write_atomically("review-1.json", json.dumps(stormagents.review("reviewed.replay-1.yaml", "optimal")) + "\n")
    if not Path("transcript-2.jsonl").exists():
        agent = stormagents.from_text(lambda _: "Answer: pass", mini, transcript="transcript-2.jsonl")
        with agent.job():
            agent.act(stormenv.Batch(mini, 1).state(0))
    if not Path("decisions-2.parquet").exists():
        stormagents.record("greedy-v0", mini, games=2, out="decisions-2.parquet")


if __name__ == "__main__":
    main()
