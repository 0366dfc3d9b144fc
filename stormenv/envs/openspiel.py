"""The OpenSpiel face. Importing this module needs the `openspiel` extra."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from stormenv.core import registry
from stormenv.core.constants import CHANCE, TERMINAL
from stormenv.core.contract import Definition
from stormenv.core.game import Game
from stormenv.core.histories import Past, resampled_history
from stormenv.core.loading import load
from stormenv.core.options import player_counts
from stormenv.io import Document, InputError, need, parse_yaml, require, validate

if TYPE_CHECKING:
    import pyspiel
else:
    pyspiel = need("pyspiel", "openspiel")

_NOT_SET = {int: -1, float: -1.0}
"""OpenSpiel fills in every parameter's default, which would hide those of a preset or a rules file."""

_classes: dict[str, type["SpielGame"]] = {}


class SpielGame(pyspiel.Game):
    definition: ClassVar[Definition]
    game_type: ClassVar[Any]

    def __init__(self, params: dict[str, Any] | None = None, game: Game | None = None) -> None:
        # A comma would end the parameter in the game's string, so lists are stored with semicolons.
        params = {
            name: value.replace(",", ";") if isinstance(value, str) and name != "rules" else value
            for name, value in (params or {}).items()
        }
        self.game = game = game or load(self.definition.id, **self._options(params))
        params |= {name: value for name, value in game.options_dict().items() if isinstance(value, bool)}
        scores = self.definition.score_range(game.options)
        lowest, highest = scores if game.cooperative else (game.share_to_return(0), 1)
        info = pyspiel.GameInfo(
            num_distinct_actions=game.num_actions,
            max_chance_outcomes=len(game.outcome_names),
            num_players=game.num_players,
            min_utility=lowest,
            max_utility=highest,
            utility_sum=None if game.cooperative else 0.0,
            max_game_length=self.definition.most_moves(game.options),  # OpenSpiel takes it for chance nodes too
        )
        super().__init__(_game_type(self.definition, game.has_secrets), info, params)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        if params:
            raise InputError(f"{self.game.id} takes no observation parameters")
        return _Observer(self.game, iig_obs_type)

    def _options(self, params: dict[str, Any]) -> dict[str, Any]:
        """The options that were asked for.

        A flag has no spare value to mean "not set". But OpenSpiel lists the parameters that it was given by name, and
        then the defaults that it filled in by name, so the given ones end where the order starts again.
        """
        names, unset = list(params), self.game_type.parameter_specification
        given = next((names[:at] for at in range(1, len(names)) if names[at] < names[at - 1]), names)
        options = {
            name: value
            for name, value in params.items()
            if value != unset[name] or (isinstance(value, bool) and name in given)
        }
        for name, value in options.items():
            if isinstance(value, str) and name != "rules":
                options[name] = parse_yaml(value.replace(";", ","), name, numbered=False).data
        if "players" in options and options.setdefault("num_players", options["players"]) != options.pop("players"):
            raise InputError("players and num_players are one option; give one of them")
        return options


class SpielState(pyspiel.State):
    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.position = game.game.new_state()
        """The stormenv State. Action and outcome ids are the same in both libraries."""
        self.past = Past() if game.game.has_secrets else None

    def current_player(self) -> int:
        seat = self.position.to_move
        return {CHANCE: pyspiel.PlayerId.CHANCE, TERMINAL: pyspiel.PlayerId.TERMINAL}.get(seat, seat)

    def is_terminal(self) -> bool:
        return self.position.to_move == TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.position.chance_outcomes()

    def returns(self) -> list[float]:
        """OpenSpiel pays everyone at the end, those who went out earlier too."""
        return self.position.returns() if self.is_terminal() else [0.0] * self.position.game.num_players

    def resample_from_infostate(self, player_id: int, probability_sampler: Callable[[], float]) -> "SpielState":
        """A game with another history, which the player cannot tell from this one."""
        seed, state = int(probability_sampler() * 2**53), SpielState(self.get_game())
        for move in resampled_history(self.position.game, tuple(self.history()), player_id, seed):
            state.apply_action(move)
        return state

    def _legal_actions(self, player: int) -> list[int]:
        return self.position.legal_actions()

    def _apply_action(self, action: int) -> None:
        before = self.position.clone() if self.past else self.position
        self.position.apply(action)
        self.past = self.past and Past(self.past, before, action)

    def _action_to_string(self, player: int, action: int) -> str:
        game = self.position.game
        return (game.outcome_names if player == pyspiel.PlayerId.CHANCE else game.action_names)[action]

    def __str__(self) -> str:
        return self.position.describe()


class _Observer:
    """An observation is the position, and an information state is the history, each as the player knows it."""

    def __init__(self, game: Game, kind: Any) -> None:
        if game.has_secrets and kind is not None:
            is_one_players = kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
            require(is_one_players, f"{game.id} is observed by one player at a time, public and private facts together")
        self.is_public = kind is None or kind.public_info
        self.recalls = kind is not None and kind.perfect_recall
        self.tensor = np.zeros(game.encoding.size if self.is_public and not self.recalls else 0, np.float32)
        self.dict = {"observation": self.tensor.reshape(game.encoding.shape)} if self.tensor.size else {}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor.size:
            self.tensor[:] = state.position.observation(player).ravel()

    def string_from(self, state: SpielState, player: int) -> str:
        if not self.recalls or not self.is_public:
            return state.position.describe(player) if self.is_public else ""
        return state.past.information_state(player, state.position) if state.past else state.history_str()


def register_all() -> None:
    for game_id in registry.game_ids():
        game_class(registry.find_definition(game_id))


def game_class(definition: Definition) -> type[SpielGame]:
    """The game's class, which is registered with OpenSpiel on first use."""
    if definition.id not in _classes:
        game_type = _game_type(definition, load(definition.id).has_secrets)
        members = {"definition": definition, "game_type": game_type, "__reduce__": _reduce}
        _classes[definition.id] = made = type(f"SpielGame_{definition.name}", (SpielGame,), members)
        pyspiel.register_game(made.game_type, made)  # type: ignore[attr-defined]
    return _classes[definition.id]


def _reduce(game: SpielGame) -> tuple[Any, ...]:
    return _unpickle, (game.game, game.get_parameters())


def _unpickle(game: Game, params: dict[str, Any]) -> SpielGame:
    return game_class(game.definition)(params, game)


@functools.cache
def _game_type(definition: Definition, has_secrets: bool) -> Any:
    kinds, defaults = pyspiel.GameType, validate(definition.options, Document({})).model_dump(mode="json")
    parameters = {name: v if isinstance(v, bool) else _NOT_SET.get(type(v), "") for name, v in defaults.items()}
    for name, field in definition.options.model_json_schema()["properties"].items():
        if [kind.get("type") for kind in field.get("anyOf", ())] == ["integer", "null"]:
            parameters[name] = _NOT_SET[int]
    counts = player_counts(definition.options, {})
    return pyspiel.GameType(
        short_name=f"stormenv_{definition.id.removesuffix('-v0').replace('-', '_')}",
        long_name=f"stormenv {definition.id}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION if has_secrets else kinds.Information.PERFECT_INFORMATION,
        utility=kinds.Utility.IDENTICAL if definition.cooperative else kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        min_num_players=min(counts),
        max_num_players=max(counts),
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=parameters | {"players": _NOT_SET[int], "rules": "", "observation": ""},
    )
