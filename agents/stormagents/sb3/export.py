"""A policy as a model for `MaskablePPO.load`."""

import io

from sb3_contrib import MaskablePPO

from stormagents.nets.checkpoint import Metadata
from stormagents.nets.networks import Network
from stormagents.ppo.policy import Policy, give_spaces
from stormenv import Game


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
