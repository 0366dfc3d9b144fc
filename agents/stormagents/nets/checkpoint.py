"""A checkpoint: one network, a policy or a value, and all that is needed to play it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import torch
from torch import Tensor, nn

from stormagents.nets.architecture import Architecture, Hidden
from stormagents.nets.lineage import OPPONENT, TEACHER, Lineage, Source
from stormagents.nets.networks import Network, build_network
from stormagents.nets.observer import Observer, Varied, is_function
from stormagents.nets.reordering import has_same_names
from stormagents.nets.successors import new_successor_head
from stormagents.nets.tensorfile import read_tensors, write_tensors
from stormagents.nets.value import ValueNetwork, new_value_network
from stormagents.nets.value_inputs import ValueInputs
from stormagents.quantities import MOST_STEPS, Size
from stormagents.search.planner import Search
from stormenv import Game
from stormenv.core.registry import find_definition
from stormenv.io import Document, InputError, Settings, between, require, validate

_KIND = "checkpoint"
CHECKPOINT_FORMAT = 4
_MOST_BYTES = 2**31


class _Provenance(Settings):
    game: str
    options: dict[str, Any]
    encoding: str
    layout: str
    """A digest of the names of what the network reads and scores, which options such as a map or a deck can change."""
    step: Annotated[int, between(0, MOST_STEPS)]
    reward_scale: Annotated[float, between(1e-6, 1e6)]
    trained_against: tuple[str, ...]
    lineage: Lineage
    written_by: str
    players: tuple[int, ...] = ()
    """The player counts that training mixed, if it did."""
    reward: str = "game"
    vary: dict[str, tuple[Any, ...]] = {}  # noqa: RUF012
    show_variant: bool = True
    """Formats 1 to 3 lack this key, and their networks read what varied."""

    @property
    def shown_options(self) -> dict[str, tuple[Any, ...]]:
        return self.vary if self.show_variant else {}

    def keys_to_show(self, shown: Varied) -> str:
        """For a message: the keys that a config which shows these options lacks to go on from this network."""
        if shown == self.shown_options:
            return ""
        return (
            f" and `vary: {json.dumps(self.vary)}` with `show_variant: true`"
            if self.shown_options
            else " and `show_variant: false`"
        )

    def own_game(self, origin: str = "a checkpoint") -> Game:
        definition = find_definition(self.game)
        return Game(definition, validate(definition.options, Document(self.options, {(): f"{origin}: options"})))

    def home(self, game: Game) -> Game | None:
        """A game whose actions and features are these, in the network's own order. None if it cannot play `game`."""
        if self.is_laid_out_as(game):
            return game
        own = self.own_game()
        return own if self.is_laid_out_as(own) and self._has_same_names(own, game) else None

    def fits(self, game: Game) -> bool:
        return self.home(game) is not None

    def is_laid_out_as(self, game: Game) -> bool:
        raise NotImplementedError

    def _has_same_names(self, own: Game, game: Game) -> bool:
        raise NotImplementedError

    def about(self, *keys: str) -> dict[str, Any]:
        """For an agent's `about()`: how it was trained, and these keys."""
        shown = {"step", "encoding", "trained_against", "lineage", *keys, *["vary", "show_variant"] * bool(self.vary)}
        about = self.model_dump(mode="json", include=shown)
        return about | ({} if self.reward == "game" else {"trained_reward": self.reward})

    def options_nearest(self, game: Game) -> dict[str, Any]:
        """Options that it learnt under. Of those that training mixed, they are this game's wherever it met them."""
        options, theirs = dict(self.options), game.options_dict()
        for name, values in (self.vary | ({"num_players": self.players} if self.players else {})).items():
            options[name] = next(each for each in (theirs.get(name), options.get(name), *values) if each in values)
        return options


class CriticMetadata(Settings):
    """The critic by which a policy values its successors."""

    encoding: str
    layout: str
    hidden: Hidden


class Metadata(_Provenance):
    """The metadata of a policy."""

    architecture: Architecture
    shaping: Size
    """The value head predicts `reward_scale` x (return - `shaping` x potential)."""
    imitated: str | None
    successors: CriticMetadata | None = None

    @property
    def game_encoding(self) -> str:
        return "vector" if is_function(self.encoding) else self.encoding

    def _has_same_names(self, own: Game, game: Game) -> bool:
        layouts = [(each.actions, each.encoding_named(self.game_encoding).layout) for each in (own, game)]
        is_valued = self.successors is None or ValueInputs(own, self.successors.encoding).can_read(game)
        return is_valued and all(map(has_same_names, *layouts))

    def is_laid_out_as(self, game: Game) -> bool:
        critic = self.successors
        is_valued = critic is None or ValueInputs(game, critic.encoding).digest == critic.layout
        return is_valued and layout_digest(game, self.encoding) == self.layout

    def new_network(self, game: Game, seed: int = 0) -> Network:
        """Build the network that this describes, with untrained weights."""
        shown = Observer(game, self.encoding, self.shown_options).seen_as(game)
        network = build_network(shown, self.architecture, seed)
        if critic := self.successors:
            inputs = ValueInputs(game, critic.encoding, self.shown_options)
            network.successors = new_successor_head(game, inputs, critic.hidden, self.reward_scale, seed)
        return network


class ValueMetadata(_Provenance):
    """The metadata of a value network."""

    hidden: Hidden
    search: Search

    def _has_same_names(self, own: Game, game: Game) -> bool:
        return ValueInputs(own, self.encoding).can_read(game)

    def is_laid_out_as(self, game: Game) -> bool:
        return ValueInputs(game, self.encoding).digest == self.layout


def layout_digest(game: Game, encoding: str) -> str:
    names = [game.action_names, encoding if is_function(encoding) else game.encoding_named(encoding).layout.names]
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:16]


def save_checkpoint(path: Path, metadata: Metadata | ValueMetadata, network: nn.Module) -> None:
    write_tensors(path, _KIND, CHECKPOINT_FORMAT, metadata.model_dump(mode="json"), network.state_dict())


def _with_partial_lineage(metadata: Metadata | ValueMetadata) -> Metadata | ValueMetadata:
    """Formats 1 to 3 name only the opponents and the teacher of the last run."""
    agents = [Source(role=OPPONENT, name=name) for name in metadata.trained_against if name not in ("self", "past")]
    if isinstance(metadata, Metadata) and metadata.imitated:
        agents.append(Source(role=TEACHER, name=metadata.imitated))
    return metadata.model_copy(update={"lineage": Lineage(agents=tuple(agents), complete=False)})


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    metadata: Metadata | ValueMetadata
    weights: dict[str, Tensor]

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.is_file() and path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path} is larger than the limit of {_MOST_BYTES >> 30} GiB")
        metadata, weights = read_tensors(path, _KIND, CHECKPOINT_FORMAT)
        if not all(weight.float().isfinite().all() for weight in weights.values()):
            raise InputError(f"{path} is damaged: some weights are not finite")
        model: Any = ValueMetadata if "search" in metadata else Metadata
        known = validate(model, Document({"lineage": {}} | metadata, {(): f"{path}: metadata"}))
        return cls(path, known if "lineage" in metadata else _with_partial_lineage(known), weights)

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
        own = self.metadata.own_game(str(self.path))
        return (
            Game(own.definition, own.options, self.metadata.game_encoding)
            if isinstance(self.metadata, Metadata)
            else own
        )

    def require_own_order(self, game: Game) -> None:
        """For a use of the bare weights, with nothing to reorder what they read."""
        reason = (
            "learnt these features and actions in another order. It can play these options, but not train or export"
        )
        require(self._home(game) is game, f"{self.path} {reason} under them")

    def seen_as(self, game: Game) -> Game:
        """`game` in this policy's encoding, if its weights fit that as they are."""
        self.require_own_order(game)
        return Game(game.definition, game.options, self.policy.game_encoding)

    def network(self, game: Game, *, trust: bool = False) -> Network:
        policy, game = self.policy, self._home(game)
        if (code := self._users_code()) and not trust:
            raise InputError(f"{self.path} would import and run {code}; allow that with --trust")
        network = policy.new_network(game)
        self._load_into(network)
        return network

    def value_network(self, game: Game) -> ValueNetwork:
        game, value = self._home(game), self.value
        inputs = ValueInputs(game, value.encoding, value.shown_options)
        network = new_value_network(inputs, game, value.hidden, value.reward_scale, seed=0)
        self._load_into(network)
        return network

    def _users_code(self) -> str:
        kind = self.metadata.architecture.kind if isinstance(self.metadata, Metadata) else ""
        return " and ".join(name for name in (kind, self.metadata.encoding) if is_function(name))

    def _home(self, game: Game) -> Game:
        if game.id != self.metadata.game:
            raise InputError(f"{self.path} was trained on {self.metadata.game}, and cannot play {game.id}")
        if (home := self.metadata.home(game)) is None:
            raise InputError(
                f"{self.path} was trained on {game.id} with other actions or observations than these options give; "
                "use the preset or rules file that it was trained with"
            )
        return home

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
