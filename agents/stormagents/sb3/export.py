"""A policy as a model for `MaskablePPO.load`."""

import io

from sb3_contrib import MaskablePPO

from stormagents.nets.checkpoint import Metadata
from stormagents.nets.networks import Network
from stormagents.sb3.policy import give_spaces, network_in, policy_arguments
from stormenv import Game


def as_sb3_zip(network: Network, metadata: Metadata, game: Game) -> bytes:
    arguments = policy_arguments(game, metadata.architecture, game.encoding.name, {}, seed=0)
    model = MaskablePPO(env=None, gamma=1.0, device="cpu", _init_setup_model=False, **arguments)  # type: ignore[arg-type]
    give_spaces(model, game)
    model._setup_model()
    network_in(model.policy).load_state_dict(network.state_dict())
    model.num_timesteps = metadata.step
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()
