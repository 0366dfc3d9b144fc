"""Networks as ONNX models. Every input and output has a batch axis first."""

import json
import logging
import warnings
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from stormagents.nets.checkpoint import Metadata, ValueMetadata
from stormagents.nets.networks import Network
from stormagents.nets.observer import Observer, appended, option_features
from stormagents.nets.value import ValueNetwork
from stormagents.nets.value_inputs import ValueInputs
from stormagents.sb3.policy import EveryAction
from stormenv import Game
from stormenv.io import need

OPSET = 18


class _Masked(nn.Module):
    def __init__(self, network: Network, observer: Observer, game: Game) -> None:
        super().__init__()
        self.every_action = EveryAction(network, game.num_actions)
        self.options = torch.tensor(option_features(game, observer.vary))

    def forward(self, observation: Tensor, action_mask: Tensor, memory: Tensor | None = None) -> Any:
        if len(self.options):
            observation = appended(observation, self.options.expand(observation.shape[0], -1))
        if recurrence := self.every_action.network.recurrence:
            memory = recurrence(observation, memory)
            observation = appended(observation, memory)
        probabilities = self.every_action(observation)[0].masked_fill(action_mask == 0, -1e9).softmax(dim=1)
        return probabilities if memory is None else (probabilities, memory)


class _Values(nn.Module):
    def __init__(self, network: ValueNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor, playing: Tensor) -> Tensor:
        outputs = self.network(features, playing)
        return outputs if self.network.cooperative else outputs.softmax(dim=1)


def policy_as_onnx(network: Network, metadata: Metadata, game: Game) -> bytes:
    """From `observation` (float32) and `action_mask` (int8) to `probabilities`, and from `memory` to `next_memory`."""
    observer, outputs = Observer(game, metadata.encoding, metadata.shown_options), ["probabilities"]
    masks = torch.ones(2, game.num_actions, dtype=torch.int8)
    examples = {"observation": torch.zeros(2, *observer.own_shape), "action_mask": masks}
    if width := metadata.architecture.memory:
        examples["memory"] = torch.zeros(2, width)
        outputs.append("next_memory")
    notes = {"stormenv": metadata.model_dump_json(), "action_names": json.dumps(game.action_names)}
    return _exported(_Masked(network, observer, game), examples, {0: "batch"}, outputs, notes)


def value_as_onnx(network: ValueNetwork, metadata: ValueMetadata, game: Game) -> bytes:
    """From `features` and `playing`, for any number of seats, to `values`: chances of winning, or a team's score."""
    inputs, seats = ValueInputs(game, metadata.encoding, metadata.shown_options), 1 if game.cooperative else 3
    examples = {"features": torch.zeros(2, seats, inputs.size), "playing": torch.ones(2, seats)}
    options = [f"option:{place}" for place in range(inputs.size - inputs.encoding.size - 1)]
    names = [*inputs.encoding.layout.names, *options, "potential"]
    notes = {"stormenv": metadata.model_dump_json(), "feature_names": json.dumps(names)}
    axes = {0: "batch"} if game.cooperative else {0: "batch", 1: "seats"}
    return _exported(_Values(network), examples, axes, ["values"], notes)


def _exported(
    module: nn.Module,
    examples: Mapping[str, Tensor],
    axes: dict[int, str],
    outputs: list[str],
    notes: Mapping[str, Any],
) -> bytes:
    need("onnxscript", "export")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            tuple(examples.values()),
            input_names=list(examples),
            output_names=outputs,
            dynamic_shapes=(axes,) * len(examples),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    program.model.metadata_props.update(notes)
    return program.model_proto.SerializeToString()
