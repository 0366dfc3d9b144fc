"""A value network as an agent."""

from typing import Any

from stormagents.nets.checkpoint import ValueMetadata
from stormagents.nets.value import NetworkValue, ValueNetwork
from stormagents.nets.value_inputs import ValueInputs
from stormagents.search.planner import Planner, PlanningAgent
from stormenv import Game, StateArray
from stormenv.io import InputError
from stormenv.jit import Array


class ValueAgent(PlanningAgent):
    def __init__(self, network: ValueNetwork, metadata: ValueMetadata, game: Game, seed: int = 0, **about: Any) -> None:
        inputs = ValueInputs(metadata.home(game) or game, metadata.encoding, metadata.shown_options)
        self.value = NetworkValue(network, inputs)
        super().__init__(Planner(self.value, metadata.search), game, seed)
        self.metadata = metadata
        self.name = about.get("name", "value network")
        self._about = about

    def about(self) -> dict[str, Any]:
        metadata = self.metadata.about("search")
        return {"name": self.name, **self._about, **metadata}

    def features(self, states: StateArray) -> tuple[Array, Array]:
        """What its network reads, and an exported one takes: `features` and `playing`."""
        self.check_game(states.game)
        return self.value.inputs(states)

    def check_game(self, game: Game) -> None:
        super().check_game(game)
        if game is not self.game:
            if not self.metadata.fits(game):
                raise InputError(f"{self.name} was trained with other features than these options give")
            self.game = game

    def __reduce__(self) -> tuple[Any, ...]:
        own = {name: vars(self)[name] for name in ("name", "key", "_about", "_calls")}
        return ValueAgent, (self.value.network, self.metadata, self.game), own
