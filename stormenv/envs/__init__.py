"""The faces that other libraries see, each written once for all games."""

import gymnasium
import pettingzoo

from stormenv.core import registry
from stormenv.core.contract import Definition
from stormenv.games import BUILT_IN
from stormenv.io import require_type


def register_faces(game_id: str) -> None:
    """Make `stormenv/<game_id>` known to PettingZoo's and Gymnasium's `make`."""
    name, game = f"stormenv/{game_id}", {"game": game_id}
    pettingzoo.register("aec", name, "stormenv.envs.aec:AllSeatsEnv", kwargs=game)
    gymnasium.register(
        name, "stormenv.envs.gym_env:SeatEnv", vector_entry_point="stormenv.envs.gym_vector:SeatVectorEnv", kwargs=game
    )


def register_game(definition: Definition) -> None:
    """Add a game from outside the package. `load`, the environments and the commands then know it by name."""
    require_type(definition, Definition, "a kit.Definition")
    is_new = definition.id not in registry.game_ids()
    registry.add_definition(definition)
    if is_new:
        register_faces(definition.id)


def register_openspiel() -> None:
    """Add every registered game to OpenSpiel as `stormenv_<name>`, with its options as parameters."""
    from stormenv.envs import openspiel

    openspiel.register_all()


for _game_id, _module in BUILT_IN.items():
    registry.add_module(_game_id, _module)
    register_faces(_game_id)
