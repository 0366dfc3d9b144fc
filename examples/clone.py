"""Behaviour cloning: teach a small network to play as a recorded agent did.

stormenv record heuristic --game chasers --games 2000 --out heuristic.parquet
python examples/clone.py heuristic.parquet
"""

import json
import sys

import numpy as np
import pyarrow.parquet as pq
import torch
from torch import Tensor, nn

import stormagents
import stormenv

WIDTH, MINIBATCH, ROWS_IN_MEMORY = 128, 256, 65_536


def clone(path: str, epochs: int = 20) -> stormagents.Agent:
    data = pq.ParquetFile(path)
    about = json.loads(data.metadata.metadata[b"stormenv"])
    game = stormenv.load(about["game"], observation=about["observation"], **about["options"])
    torch.manual_seed(0)
    features = int(np.prod(about["observation_shape"]))
    layers = nn.Linear(features, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
    network = nn.Sequential(nn.Flatten(), *layers, nn.Linear(WIDTH, game.num_actions))
    optimiser = torch.optim.Adam(network.parameters(), 3e-3)

    def logits(observations: Tensor, masks: Tensor) -> Tensor:
        return network(observations).masked_fill(~masks, -torch.inf)

    for _ in range(epochs):
        for part in data.iter_batches(ROWS_IN_MEMORY, columns=["observation", "mask", "action"]):
            observations, masks = (
                torch.tensor(part[name].flatten().to_numpy(zero_copy_only=False)).reshape(len(part), -1)
                for name in ("observation", "mask")
            )
            actions = torch.tensor(part["action"].to_numpy()).long()
            for rows in torch.randperm(len(part)).split(MINIBATCH):
                optimiser.zero_grad()
                nn.functional.cross_entropy(logits(observations[rows], masks[rows]), actions[rows]).backward()
                optimiser.step()

    @torch.no_grad()
    def policy(observations: np.ndarray, masks: np.ndarray) -> Tensor:
        return logits(torch.from_numpy(observations), torch.from_numpy(masks)).argmax(dim=1)

    return stormagents.from_function(policy, game, batched=True, name="clone")


if __name__ == "__main__":
    teacher = json.loads(pq.read_metadata(sys.argv[1]).metadata[b"stormenv"])["agent"]
    for match in stormagents.evaluate(clone(sys.argv[1]), against=teacher)["results"]:
        print(
            f"With {match['opponent']}: {match['mean_return']:.2f}, and {teacher} {match['against']['mean_return']:.2f}"
        )
