"""How `stored/successors` was written: a checkpoint of format 4 with successors, a resume file of format 2, a summary.

It records where the samples came from. What it wrote must never be rewritten.
"""

import json
import shutil
from pathlib import Path

import stormagents
import stormenv
from stormenv.replays import read_replay

STORED = Path(__file__).with_name("stored") / "successors"

CONFIG = {
    "game": "royale",
    "total_steps": 32,
    "threads": 1,
    "offers_from": 0,
    "policy": {"hidden": [2], "action_width": 1},
    "ppo": {"n_envs": 2, "n_steps": 16, "batch_size": 16, "learning_rate": 0.01},
    "critic": {"hidden": [4, 2], "batch_size": 16, "learning_rate": 0.01},
    "evaluation": {"games": 4, "opponents": ["random"]},
}


def opinions(run):
    """The agent's probabilities and values at some decisions of the golden game of royale."""
    replay = read_replay(STORED.parent / "royale-v0.replay-1.yaml")
    states = stormenv.StateArray(replay.game, [state for state in replay.states() if state.legal_actions()[1:]][:60:3])
    agent = stormagents.load(run, replay.game)
    probabilities, values = agent.distributions(states)[states.masks()], agent.values(states).ravel()
    return {"probabilities": probabilities.round(7).tolist(), "values": values.round(7).tolist()}


def main():
    run = stormagents.train(CONFIG, STORED / "run", quiet=True)
    (STORED / "opinions.json").write_text(json.dumps(opinions(run)) + "\n")
    shutil.rmtree(run / "tensorboard")
    (run / ".lock").unlink(missing_ok=True)
    versions = run / "versions.json"
    versions.write_text(versions.read_text().replace(str(Path.cwd()), "/a/folder/that/is/gone"))


if __name__ == "__main__":
    main()
