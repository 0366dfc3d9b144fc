"""How release 652c606 wrote `stored/652c606`: run folders, studies and the results of each command.

It records where the samples came from, and runs only under that release. What it wrote must never be rewritten.
"""

import json
import os
import re
import shutil
from pathlib import Path

import stormagents
import stormenv
from stormagents.cli import main as run_command

STORED = Path(__file__).with_name("stored") / "652c606"

SMALL = {"total_steps": 64, "checkpoint_every": 32, "threads": 1, "evaluation": {"games": 6, "opponents": ["random"]}}
MINI = SMALL | {"game": "chasers", "rules": {"preset": "mini"}}
POLICY = {
    "precision": "float32",
    "policy": {"hidden": [4], "action_width": 2},
    "ppo": {"n_envs": 4, "n_steps": 8, "batch_size": 16, "n_epochs": 1},
}
LEAGUE = {"opponents": {"self": 1, "past": 2, "random": 1}, "league": {"snapshot_every": 32, "size": 1}}
TEACHERS = {
    "game": "royale",
    "rules": {"num_players": 3, "max_hp": 4},
    "observation": "outlook",
    "players": [2, 3],
    "reward": "place",
    "imitation": {"teacher": "stormagents.api.teachers:Trader", "weight": {"start": 1, "end": 0}},
    "trades": {"judge": "expert", "weight": 30},
    "luck_weight": 0.3,
    "policy": {"hidden": [2], "action_width": 1},
}
RUNS = {
    "ppo": MINI | POLICY,
    "ppo-memory": MINI | POLICY | {"policy": {"hidden": [4], "action_width": 2, "memory": 2}},
    "ppo-teachers": SMALL | POLICY | LEAGUE | TEACHERS,
    "td": MINI | LEAGUE | {"algorithm": "td", "value": {"hidden": [4]}, "td": {"n_envs": 4, "n_steps": 8, "window": 1}},
}
SWEEP = {"config": "short.yaml", "space": {"ppo.n_epochs": [1, 2, 3]}, "seeds": [0], "trials": 2}
COMMANDS = [
    "compare short.yaml long.yaml --out comparison --seeds 2 --games 8 --workers 1 --json comparison.json",
    "sweep sweep.yaml --out sweep",
    "export runs/ppo --sb3 exported.zip",
    *(f"evaluate runs/{n} --opponents greedy --games 6 --workers 1 --json {n}.json --csv {n}.csv" for n in RUNS),
    "tournament runs/ppo greedy random --games 8 --workers 1 --json tournament.json",
    "rate greedy --game chasers --set preset=mini --games 120 --workers 1 --json rating.json",
    "review ../reviewed.replay-1.yaml --judge expert --workers 1 --json review.json",
    "record runs/ppo --opponents greedy --games 2 --workers 1 --out decisions.parquet",
    "solve --game chasers --set preset=mini --json solution.json",
]


def last_legal(prompt):
    return "Answer: " + re.findall(r"^- (\S+) \(", prompt.partition("Legal moves")[2], re.MULTILINE)[-1]


def main():
    STORED.mkdir(exist_ok=True)
    os.chdir(STORED)
    for name, config in RUNS.items():
        if not Path("runs", name).exists():
            stormagents.train(config, f"runs/{name}", quiet=True)
    short = RUNS["ppo"] | {"total_steps": 32}
    for name, content in {"short": short, "long": RUNS["ppo"], "sweep": SWEEP}.items():
        Path(f"{name}.yaml").write_text(json.dumps(content) + "\n")
    for command in COMMANDS:
        try:
            run_command(command.split())
        except SystemExit as stop:
            assert not stop.code, command
    mini = stormenv.load("chasers-v0", preset="mini")
    stormagents.evaluate(stormagents.from_text(last_legal, mini, transcript="transcript.jsonl"), mini, ["greedy"], 2)
    forget_the_machine()


def forget_the_machine():
    """TensorBoard's files are named after the machine, and `started_in` is one of its folders."""
    for folder in list(STORED.rglob("tensorboard")):
        shutil.rmtree(folder)
    for lock in STORED.rglob(".lock"):
        lock.unlink()
    for file in STORED.rglob("versions.json"):
        file.write_text(file.read_text().replace(str(STORED), "/a/folder/that/is/gone"))


if __name__ == "__main__":
    main()
