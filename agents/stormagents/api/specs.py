"""Agents from the text that names them. To add a kind of spec, write its function and give it a line in KINDS."""

import copy
import itertools
import os
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import stormenv
from stormagents.agent import Agent, KeyedAgent
from stormagents.baselines import Scripted, scripts_for
from stormagents.imports import find_attribute
from stormagents.training.run_folder import RunFolder
from stormenv import Game, State
from stormenv.core.players import has_memory
from stormenv.core.registry import versioned
from stormenv.io import InputError, require, short_repr, suggest

if TYPE_CHECKING:
    from stormagents.nets.checkpoint import Checkpoint

Spec = str | os.PathLike[str]

PRETRAINED = Path(__file__).parents[1] / "pretrained"
"""Each file is `<game id>.<ppo or expert>-v<n>.<name of its config>.safetensors`."""

_BUNDLED = r"(?:ppo|expert)(?:-v\d+)?"
_WRAPPED = r"\s*(?:lookahead|deep)(?:-v0)?:(.*)"


class Request(NamedTuple):
    """The arguments of `load`."""

    spec: str
    game: Game
    seed: int
    deterministic: bool
    trust: bool


def load(spec: Spec, game: Game | str, seed: int = 0, *, deterministic: bool = False, trust: bool = False) -> Agent:
    """The agent that `spec` names, ready to play `game`.

    `deterministic` makes a network take its likeliest action. `trust` allows files that run code when they are loaded.
    """
    require(
        isinstance(spec, str | os.PathLike), f"expected a spec such as 'heuristic', or a path, not {short_repr(spec)}"
    )
    request = Request(os.fspath(spec), checked_game(game), seed, deterministic, trust)
    for pattern, make in KINDS:
        if (match := _match(pattern, request.spec)) and (agent := make(request, *match.groups(""))) is not None:
            warn_of_other_options(agent, request.game)
            return agent
    known = [*(each.removesuffix("-v0") for each in scripts_for(request.game)), *EXAMPLES]
    raise InputError(f"no agent or file is called {request.spec[:200]!r}; {suggest(request.spec, known)}")


def _scripted(request: Request) -> Agent | None:
    name = versioned(request.spec)
    return Scripted(name, request.game, request.seed) if name in scripts_for(request.game) else None


def _optimal(request: Request) -> Agent:
    from stormagents.search.solver import Optimal

    return Optimal(request.game, request.seed)


def _mcts(request: Request, simulations: str) -> Agent:
    from stormagents.search.mcts import Mcts

    return Mcts(request.game, _simulations(simulations), request.seed)


def _openspiel_mcts(request: Request, simulations: str) -> Agent:
    from stormagents.search.openspiel import OpenSpielMcts

    return OpenSpielMcts(request.game, _simulations(simulations), request.seed)


def _chat(request: Request, words: str) -> Agent | None:
    from stormagents.text.chat import chat_agent, is_users_function

    return None if is_users_function(request.spec) else chat_agent(words, request.game, request.seed)


def _sb3_model(request: Request) -> Agent | None:
    spec, game, seed, deterministic, trust = request
    if not os.path.isfile(spec):  # noqa: PTH113
        return None
    advice = "allow it with --trust, or in Python with `stormagents.load(..., trust=True)`"
    require(trust, f"{spec} is a Stable-Baselines3 file, and loading one can run any code; {advice}")
    from stormagents.sb3.agent import load_zip

    return load_zip(Path(spec), game, seed, deterministic)


def _network(request: Request) -> Agent | None:
    spec, game, seed, deterministic, trust = request
    if not (checkpoint := checkpoint_of(spec, game)):
        return None
    from stormagents.nets.agent import NetworkAgent
    from stormagents.nets.checkpoint import ValueMetadata
    from stormagents.nets.recurrent_agent import RecurrentAgent
    from stormagents.nets.value_agent import ValueAgent

    about = _about(checkpoint, spec, game)
    if isinstance(checkpoint.metadata, ValueMetadata):
        return ValueAgent(checkpoint.value_network(game), checkpoint.value, game, seed, **about)
    network = checkpoint.network(game, trust=trust)
    kind = RecurrentAgent if network.recurrence else NetworkAgent
    return kind(network, checkpoint.policy, game, seed, deterministic=deterministic, **about)


def _deep(request: Request, spec: str) -> Agent:
    if not (checkpoint := checkpoint_of(spec, request.game)):
        raise InputError(f"deep takes a td checkpoint or run, or expert, as in deep:expert, not {short_repr(spec)}")
    from stormagents.nets.value_agent import ValueAgent

    metadata = checkpoint.value.model_copy(update={"search": checkpoint.value.search.deeper()})
    about = _about(checkpoint, spec, request.game, "deep-v0:")
    return ValueAgent(checkpoint.value_network(request.game), metadata, request.game, request.seed, **about)


def _lookahead(request: Request, spec: str) -> Agent:
    _, game, seed, _, trust = request
    if not (checkpoint := checkpoint_of(spec, game)):
        raise InputError(
            f"lookahead takes a checkpoint, a run folder or ppo, as in lookahead:ppo, not {short_repr(spec)}"
        )
    from stormagents.nets.lookahead import LookaheadAgent

    require(checkpoint.policy.reward == "game", f"lookahead needs a critic of the game's returns, and {spec} has none")
    require(not checkpoint.policy.architecture.memory, f"lookahead takes no policy with memory, and {spec} is one")
    network, about = checkpoint.network(game, trust=trust), _about(checkpoint, spec, game, "lookahead-v0:")
    return LookaheadAgent(network, checkpoint.policy, game, seed, deterministic=True, **about)


def _users_agent(request: Request) -> Agent:
    reference, make = request.spec, find_attribute(request.spec)
    try:
        made = make(request.game, request.seed)
    except Exception as error:
        raise InputError(f"{reference}(game, seed) raised {type(error).__name__}: {error}") from error
    can_play = callable(getattr(made, "act", None)) or has_memory(made)
    require(can_play, f"{reference} returned {short_repr(made)}, which has no act(state)")
    made = made_deterministic(made, reference) if request.deterministic else made
    if not isinstance(made, Agent):
        return _Adopted(made, reference)
    if made.name == Agent.name:
        made.name = reference
    return made


KINDS: list[tuple[str, Callable[..., Agent | None]]] = [
    (r".*", _scripted),
    (r"\s*optimal(?:[-_]v0+)?\s*", _optimal),
    (r"\s*mcts(?:-v0)?(?::(.*))?\s*", _mcts),
    (r"\s*openspiel_mcts(?:-v0)?(?::(.*))?\s*", _openspiel_mcts),
    (r"\s*chat(?:-v0)?:(.*)", _chat),
    (r".*\.zip", _sb3_model),
    (r".*", _network),
    (r"\s*lookahead(?:-v0)?:(.*)", _lookahead),
    (r"\s*deep(?:-v0)?:(.*)", _deep),
    (r"[\w.]+:\w+", _users_agent),
]
"""Tried in order, in any letter case. A function is given its pattern's groups, and returns None to pass."""

EXAMPLES = ("mcts:1000", "optimal", "ppo", "expert")
"""Offered, with the game's scripted players, when a spec names nothing."""


def checked_game(game: Any) -> Game:
    """The game, or the one of that name."""
    require(
        isinstance(game, Game | str), f"game: expected a game from `stormenv.load`, or its name, not {short_repr(game)}"
    )
    return stormenv.load(game) if isinstance(game, str) else game


def made_deterministic(agent: Any, name: str) -> Any:
    """A copy of a network's agent that takes its likeliest action. No other agent can be told to."""
    if isinstance(agent, KeyedAgent) and hasattr(agent, "deterministic"):
        agent = copy.copy(agent)
        agent.deterministic = True
    else:
        warnings.warn(f"deterministic changes only our networks, so {name} plays as it always does", stacklevel=2)
    return agent


def other_options(about: Mapping[str, Any], game: Game) -> dict[str, Any]:
    """The options that an agent learnt under, according to its `about()`, where they are not this game's."""
    ours = game.options_dict()
    return {key: value for key, value in about.get("trained_options", {}).items() if value != ours.get(key, value)}


def warn_of_other_options(agent: Any, game: Game) -> None:
    if isinstance(agent, KeyedAgent) and (changes := game.changes_from(agent.about().get("trained_options", {}))):
        warnings.warn(f"{agent.name} plays under other options than it learnt: {changes}", stacklevel=3)


def checkpoint_of(spec: Spec, game: Game | None = None) -> "Checkpoint | None":
    """The checkpoint of a file, of a run folder (its best) or, given the game, of a bundled agent."""
    text = os.fspath(spec)
    path = Path(os.path.expanduser(text))  # noqa: PTH111
    if re.fullmatch(_BUNDLED, name := text.strip().lower()):
        return _bundled(name, game) if game else None
    if not text or not os.path.exists(path) or path.suffix.lower() == ".zip":  # noqa: PTH110
        return None
    if path.is_dir():
        path = RunFolder(path).best_so_far()
    from stormagents.nets.checkpoint import Checkpoint

    return Checkpoint.read(path)


def game_of(spec: Spec) -> Game | None:
    """The game and options that a checkpoint or a run was trained on."""
    match = _match(_WRAPPED, os.fspath(spec))
    checkpoint = checkpoint_of(match[1] if match else spec)
    return checkpoint.own_game() if checkpoint else None


def has_bundled(game: Game, name: str = "ppo") -> bool:
    """Whether that bundled agent can play the game with these options."""
    return any(_fitting_versions(name, game))


def bundled_versions(name: str, game: Game) -> Iterator[tuple[str, "Checkpoint"]]:
    """Those of a bundled agent that fit the game's map, deck and figures, newest first. There is at least one."""
    versions = _fitting_versions(name, game)
    if newest := next(versions, None):
        return itertools.chain([newest], versions)
    scripts = dict.fromkeys(each.removesuffix("-v0") for each in scripts_for(game))
    others = ", ".join([*scripts, "mcts:1000", *(each for each in ("ppo", "expert") if has_bundled(game, each))])
    options = " with these options" if _bundled_files(name, game) else ""
    raise InputError(f"there is no bundled agent {name} for {game.id}{options}; these can play it: {others}")


def _fitting_versions(name: str, game: Game) -> Iterator[tuple[str, "Checkpoint"]]:
    from stormagents.nets.checkpoint import Checkpoint

    for file in _bundled_files(name, game):
        if (checkpoint := Checkpoint.read(file)).metadata.fits(game):
            yield _bundled_name(file), checkpoint


def _bundled_files(name: str, game: Game) -> list[Path]:
    """Newest first."""
    files = [file for file in PRETRAINED.glob(f"{game.id}.*.safetensors") if name in _names_of(file)]
    return sorted(files, key=lambda file: -int(_bundled_name(file).partition("-v")[2]))


def _about(checkpoint: "Checkpoint", spec: str, game: Game, prefix: str = "") -> dict[str, Any]:
    name, options = spec, checkpoint.metadata.options_nearest(game)
    if checkpoint.path.parent == PRETRAINED:
        name = _bundled_name(checkpoint.path)
        if game.num_players not in (checkpoint.metadata.players or ()):
            del options["num_players"]  # the manual gives the numbers that each has met
    return {"name": prefix + name, "sha256": checkpoint.sha256(), "trained_options": options}


def _match(pattern: str, spec: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, spec, re.IGNORECASE | re.DOTALL)


def _bundled(name: str, game: Game) -> "Checkpoint":
    return next(bundled_versions(name, game))[1]


def _bundled_name(file: Path) -> str:
    return file.name.split(".")[1]


def _names_of(file: Path) -> tuple[str, str]:
    """With its version, and without."""
    return _bundled_name(file), _bundled_name(file).partition("-v")[0]


def _simulations(text: str) -> int:
    if not re.fullmatch(r"\s*\d(_?\d){0,11}\s*", text):
        raise InputError(f"mcts takes a whole number of simulations, as in mcts:1000, not {short_repr(text)}")
    return int(text)


class _Adopted(Agent):
    """Any object with `act`, as an Agent. Its other methods show through."""

    def __init__(self, inner: Any, name: str) -> None:
        self.inner = inner
        self.name = name
        for optional in ("act_batch", "probabilities", "begin"):
            if hasattr(inner, optional):
                setattr(self, optional, getattr(inner, optional))

    def act(self, state: State) -> int:
        return self.inner.act(state)
