"""A checkpoint in other tools' formats."""

import io
import json
import logging
import warnings

import torch
from sb3_contrib import MaskablePPO
from torch import Tensor, nn

from stormagents.nets.checkpoint import Metadata
from stormagents.nets.networks import Network
from stormagents.ppo.policy import EveryAction, Policy, give_spaces
from stormenv import Game
from stormenv.io import need


class _Masked(nn.Module):
    def __init__(self, network: Network, game: Game) -> None:
        super().__init__()
        self.every_action = EveryAction(network, game.num_actions)

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        return self.every_action(observation)[0].masked_fill(action_mask == 0, -1e9).softmax(dim=1)


def as_onnx(network: Network, metadata: Metadata, game: Game) -> bytes:
    """From `observation` (float32) and `action_mask` (int8) to `probabilities`, each with a batch axis first."""
    need("onnxscript", "export")
    examples = torch.zeros(2, *game.encoding.shape), torch.ones(2, game.num_actions, dtype=torch.int8)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Masked(network, game).eval(),
            examples,
            input_names=["observation", "action_mask"],
            output_names=["probabilities"],
            dynamic_shapes=({0: "batch"}, {0: "batch"}),
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    program.model.metadata_props["stormenv"] = metadata.model_dump_json()
    program.model.metadata_props["action_names"] = json.dumps(game.action_names)
    return program.model_proto.SerializeToString()


def as_sb3_zip(network: Network, metadata: Metadata, game: Game) -> bytes:
    arguments = Policy.arguments(game, metadata.architecture, seed=0)
    model = MaskablePPO(Policy, None, gamma=1.0, policy_kwargs=arguments, device="cpu", _init_setup_model=False)  # type: ignore[arg-type]
    give_spaces(model, game)
    model._setup_model()
    assert isinstance(model.policy, Policy)
    model.policy.network.load_state_dict(network.state_dict())
    model.num_timesteps = metadata.step
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()
