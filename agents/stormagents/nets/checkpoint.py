"""A checkpoint: one network, a policy or a value, and all that is needed to play it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import torch
from torch import Tensor, nn

from stormagents.nets.architecture import Architecture, Hidden
from stormagents.nets.networks import Network, build_network
from stormagents.nets.observer import Observer, is_function
from stormagents.nets.tensorfile import read_tensors, write_tensors
from stormagents.nets.value import ValueNetwork, new_value_network
from stormagents.nets.value_inputs import ValueInputs
from stormagents.quantities import MOST_STEPS, Size
from stormagents.search.planner import Search
from stormenv import Game
from stormenv.core.registry import find_definition
from stormenv.io import Document, InputError, Settings, between, validate

_KIND = "checkpoint"
NEWEST_FORMAT = 3
"""A checkpoint has it only if it uses what formats 1 and 2 lack. The rest stay readable by earlier releases."""


class _Provenance(Settings):
    game: str
    options: dict[str, Any]
    encoding: str
    layout: str
    """A digest of the names of what the network reads and scores, which options such as a map or a deck can change."""
    step: Annotated[int, between(0, MOST_STEPS)]
    reward_scale: Annotated[float, between(1e-6, 1e6)]
    trained_against: tuple[str, ...]
    written_by: str
    players: tuple[int, ...] = ()
    """The player counts that training mixed, if it did."""
    reward: str = "game"
    vary: dict[str, tuple[Any, ...]] = {}  # noqa: RUF012

    def about(self, *keys: str) -> dict[str, Any]:
        """For an agent's `about()`: how it was trained, and these keys."""
        about = self.model_dump(
            mode="json", include={"step", "encoding", "trained_against", *keys, *["vary"] * bool(self.vary)}
        )
        return about | ({} if self.reward == "game" else {"trained_reward": self.reward})

    def options_nearest(self, game: Game) -> dict[str, Any]:
        """Options that it learnt under. Of those that training mixed, they are this game's wherever it met them."""
        options, theirs = dict(self.options), game.options_dict()
        for name, values in (self.vary | ({"num_players": self.players} if self.players else {})).items():
            options[name] = next(each for each in (theirs.get(name), options.get(name), *values) if each in values)
        return options


_LATER_KEYS = [key for key, field in _Provenance.model_fields.items() if not field.is_required()]


class Metadata(_Provenance):
    """Of a policy."""

    format: ClassVar[int] = 1
    architecture: Architecture
    shaping: Size
    """The critic predicts `reward_scale` x (return - `shaping` x potential)."""
    imitated: str | None

    @property
    def game_encoding(self) -> str:
        return "vector" if is_function(self.encoding) else self.encoding

    def fits(self, game: Game) -> bool:
        return layout_digest(game, self.encoding) == self.layout


class ValueMetadata(_Provenance):
    format: ClassVar[int] = 2
    hidden: Hidden
    search: Search

    def fits(self, game: Game) -> bool:
        return ValueInputs(game, self.encoding).digest == self.layout


def layout_digest(game: Game, encoding: str) -> str:
    names = [game.action_names, encoding if is_function(encoding) else game.encoding_named(encoding).layout.names]
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:16]


def save_checkpoint(path: Path, metadata: Metadata | ValueMetadata, network: nn.Module) -> None:
    header = metadata.model_dump(mode="json")
    unused = [key for key in _LATER_KEYS if getattr(metadata, key) == _Provenance.model_fields[key].default]
    is_new = len(unused) < len(_LATER_KEYS) or header.get("architecture", {}).keys() & {"memory", "settings"}
    version = NEWEST_FORMAT if is_new or is_function(metadata.encoding) else metadata.format
    write_tensors(path, _KIND, version, {key: header[key] for key in header if key not in unused}, network.state_dict())


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    metadata: Metadata | ValueMetadata
    weights: dict[str, Tensor]

    @classmethod
    def read(cls, path: Path) -> Self:
        metadata, weights = read_tensors(path, _KIND, NEWEST_FORMAT)
        if not all(weight.float().isfinite().all() for weight in weights.values()):
            raise InputError(f"{path} is damaged: some weights are not finite")
        model: Any = ValueMetadata if "search" in metadata else Metadata
        return cls(path, validate(model, Document(metadata, {(): f"{path}: metadata"})), weights)

    @property
    def policy(self) -> Metadata:
        """Its metadata, where only a policy will do."""
        if not isinstance(self.metadata, Metadata):
            raise InputError(f"{self.path} is a value network from `algorithm: td`, and this needs a policy")
        return self.metadata

    @property
    def value(self) -> ValueMetadata:
        if not isinstance(self.metadata, ValueMetadata):
            raise InputError(f"{self.path} is a policy, and this needs a value network from `algorithm: td`")
        return self.metadata

    def own_game(self) -> Game:
        """The game that it was trained on."""
        definition = find_definition(self.metadata.game)
        options = validate(definition.options, Document(self.metadata.options, {(): f"{self.path}: options"}))
        return Game(
            definition, options, self.metadata.game_encoding if isinstance(self.metadata, Metadata) else "vector"
        )

    def seen_as(self, game: Game) -> Game:
        """`game` in this policy's encoding, if the policy can play it."""
        self._check(game)
        return Game(game.definition, game.options, self.policy.game_encoding)

    def network(self, game: Game, *, trust: bool = False) -> Network:
        policy, game = self.policy, self.seen_as(game)
        if (code := self._users_code()) and not trust:
            raise InputError(f"{self.path} would import and run {code}; allow that with --trust")
        network = build_network(Observer(game, policy.encoding, policy.vary).seen_as(game), policy.architecture)
        self._load_into(network)
        return network

    def value_network(self, game: Game) -> ValueNetwork:
        self._check(game)
        value = self.value
        inputs = ValueInputs(game, value.encoding, value.vary)
        network = new_value_network(inputs, game, value.hidden, value.reward_scale, seed=0)
        self._load_into(network)
        return network

    def _users_code(self) -> str:
        kind = self.metadata.architecture.kind if isinstance(self.metadata, Metadata) else ""
        return " and ".join(name for name in (kind, self.metadata.encoding) if is_function(name))

    def _check(self, game: Game) -> None:
        if game.id != self.metadata.game:
            raise InputError(f"{self.path} was trained on {self.metadata.game}, and cannot play {game.id}")
        if not self.metadata.fits(game):
            raise InputError(
                f"{self.path} was trained on {game.id} with other actions or observations than these options give; "
                "use the preset or rules file that it was trained with"
            )

    def _load_into(self, network: nn.Module) -> None:
        try:
            network.load_state_dict(self.weights)
        except RuntimeError:
            if code := self._users_code():
                raise InputError(f"the weights of {self.path} do not fit {code} as it is now") from None
            raise InputError(f"{self.path} is damaged: its weights do not fit its architecture") from None
        network.eval().requires_grad_(False).to(torch.float32)

    def sha256(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
