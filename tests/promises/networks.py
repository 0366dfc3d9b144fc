"""What the released networks, their encodings and `heuristic-v1` give.

`networks.json` is this script's output under release 652c606, and is never rewritten.
"""

import json
import zlib

import numpy as np

import stormagents
import stormenv
from promises.players import positions
from stormagents.nets.value_inputs import ValueInputs

SETTINGS = {
    "chasers, mini": ("chasers-v0", {"preset": "mini"}, ["ppo-v0"]),
    "chasers, standard": ("chasers-v0", {}, ["ppo-v0"]),
    "royale, 4": ("royale-v0", {"num_players": 4}, ["ppo-v0", "ppo-v1", "ppo-v2"]),
    "riders, crossroads": ("riders-v0", {}, ["ppo-v0"]),
    "riders, arena": ("riders-v0", {"preset": "arena"}, ["ppo-v0"]),
}


def projected(values):
    """One number that changes with any of the values, and with their order."""
    flat = np.asarray(values, np.float64).ravel()
    return round(float(flat @ np.cos(np.arange(len(flat)))), 5)


def facts_of(setting):
    """Choices, which must be equal, and numbers, which may differ by rounding, in up to 40 positions."""
    name, options, policies = SETTINGS[setting]
    game = stormenv.load(name, **options)
    networks = {each: stormagents.load(each, game) for each in policies}
    expert, inputs = stormagents.load("expert-v0", game), ValueInputs(game, "value-v0")
    script = stormagents.load("heuristic-v1", game) if name == "riders-v0" else None
    choices = {"expert-v0": [], "heuristic-v1": 0, "value-v0 layout": inputs.digest}
    numbers = {each: [] for each in (*policies, "value-v0", "outlook-v0")}
    for step, (batch, rows) in enumerate(positions(game)):
        if script:
            choices["heuristic-v1"] = zlib.crc32(
                script.act_batch(batch, rows).astype("<i8").tobytes(), choices["heuristic-v1"]
            )
        if (step < 10 or step % 6 == 0) and len(choices["expert-v0"]) < 40:
            state = batch.state(row := rows[step % len(rows)])
            choices["expert-v0"].append(int(expert.act_batch(batch, [row])[0]))
            numbers["value-v0"].append(projected(inputs(batch.states[rows]).features))
            if name == "royale-v0":
                numbers["outlook-v0"].append(projected([state.observation(seat, "outlook-v0") for seat in range(4)]))
            for each, network in networks.items():
                numbers[each].append(projected(network.probabilities(state)))
    return {"choices": choices, "numbers": numbers}


if __name__ == "__main__":
    print(json.dumps({setting: facts_of(setting) for setting in SETTINGS}, separators=(",", ":")))
