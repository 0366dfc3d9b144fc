"""A checkpoint: one network, and all that is needed to play it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import torch
from torch import Tensor

from stormagents.nets.architecture import Architecture
from stormagents.nets.networks import Network, build_network
from stormagents.nets.tensorfile import read_tensors, write_tensors
from stormagents.quantities import MOST_STEPS, Size
from stormenv import Game
from stormenv.core.registry import find_definition
from stormenv.io import Document, InputError, Settings, between, validate

CHECKPOINT_FORMAT = 1
_KIND = "checkpoint"


class Metadata(Settings):
    game: str
    options: dict[str, Any]
    encoding: str
    layout: str
    """A digest of the names of the actions and features, which options such as a map or a deck can change."""
    architecture: Architecture
    step: Annotated[int, between(0, MOST_STEPS)]
    reward_scale: Annotated[float, between(1e-6, 1e6)]
    shaping: Size
    """The critic predicts `reward_scale` x (return - `shaping` x potential)."""
    trained_against: tuple[str, ...]
    imitated: str | None
    written_by: str

    def fits(self, game: Game) -> bool:
        return layout_digest(game, self.encoding) == self.layout


def layout_digest(game: Game, encoding: str) -> str:
    names = [game.action_names, game.encoding_named(encoding).layout.names]
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:16]


def save_checkpoint(path: Path, metadata: Metadata, network: Network) -> None:
    write_tensors(path, _KIND, CHECKPOINT_FORMAT, metadata.model_dump(mode="json"), network.state_dict())


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    metadata: Metadata
    weights: dict[str, Tensor]

    @classmethod
    def read(cls, path: Path) -> Self:
        metadata, weights = read_tensors(path, _KIND, CHECKPOINT_FORMAT)
        if not all(weight.float().isfinite().all() for weight in weights.values()):
            raise InputError(f"{path} is damaged: some weights are not finite")
        return cls(path, validate(Metadata, Document(metadata, {(): f"{path}: metadata"})), weights)

    def own_game(self) -> Game:
        """The game that it was trained on."""
        definition = find_definition(self.metadata.game)
        options = validate(definition.options, Document(self.metadata.options, {(): f"{self.path}: options"}))
        return Game(definition, options, self.metadata.encoding)

    def seen_as(self, game: Game) -> Game:
        """`game` in this checkpoint's encoding, if the network can play it."""
        if game.id != self.metadata.game:
            raise InputError(f"{self.path} was trained on {self.metadata.game}, and cannot play {game.id}")
        if not self.metadata.fits(game):
            raise InputError(
                f"{self.path} was trained on {game.id} with other actions or observations than these options give; "
                "use the preset or rules file that it was trained with"
            )
        return Game(game.definition, game.options, self.metadata.encoding)

    def network(self, game: Game, *, trust: bool = False) -> Network:
        architecture = self.metadata.architecture
        if not (architecture.is_built_in or trust):
            raise InputError(f"{self.path} would import and run {architecture.kind}; allow that with --trust")
        network = build_network(self.seen_as(game), architecture)
        try:
            network.load_state_dict(self.weights)
        except RuntimeError:
            raise InputError(f"{self.path} is damaged: its weights do not fit its architecture") from None
        return network.eval().requires_grad_(False).to(torch.float32)

    def sha256(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
