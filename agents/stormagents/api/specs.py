"""Specs, the text that names an agent. `parse` says what a spec names, and `load` builds that agent."""

import copy
import itertools
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import stormenv
from stormagents.agent import Agent, as_agent
from stormagents.baselines import Scripted, scripts_for
from stormagents.imports import REFERENCE, find_attribute
from stormagents.sb3 import archive
from stormagents.training.pinning import BUNDLED
from stormagents.training.run_folder import RunFolder
from stormenv import Game
from stormenv.core.registry import find_definition, versioned
from stormenv.io import Document, InputError, PathLike, printable, require, short_repr, suggest, validate

if TYPE_CHECKING:
    from stormagents.nets.checkpoint import Checkpoint

PRETRAINED = Path(__file__).parents[1] / "pretrained"
"""Each file is `<game id>.<name>-v<n>.<name of its config>.safetensors`."""

_BEFORE_FILES = {
    "self": r"self()",
    "script": r"((?:random|greedy|heuristic)(?:[-_]v\d+)?)",
    "optimal": r"optimal(?:[-_]v0+)?()",
    "bundled": rf"((?:{BUNDLED})(?:-v\d+)?)",
    "mcts": r"mcts(?:-v0)?(?::(.*))?",
    "openspiel_mcts": r"openspiel_mcts(?:-v0)?(?::(.*))?",
    "chat": r"chat(?:-v0)?:(.*)",
}
_AFTER_FILES = {"lookahead": r"lookahead(?:-v0)?:(.*)", "deep": r"deep(?:-v0)?:(.*)", "code": f"({REFERENCE})"}

FILES = ("checkpoint", "run", "zip")

_NO_STRONGER = {("royale-v0", "ppo-v3", 2), ("chasers-v0", "ppo-v1", 1), ("chasers-v0", "ppo-v1", 2)}
_EXAMPLES = ("mcts:1000", "optimal", "ppo", "expert")


class Spec(NamedTuple):
    text: str
    kind: str
    """A key of `KINDS`, or "self", or "unknown"."""
    argument: str
    """A path, a name, or what follows the colon."""

    @property
    def innermost(self) -> "Spec":
        return parse(self.argument) if self.kind in ("lookahead", "deep") else self

    def files(self) -> list[Path]:
        """Every file that loading it may read."""
        _, kind, argument = self.innermost
        if kind == "code":
            return [Path(folder, f"{argument.partition(':')[0].replace('.', '/')}.py") for folder in ("", *sys.path)]
        path = RunFolder(Path(argument)).best if kind == "run" else Path(argument)
        return [path, *(archive.statistics_files(path) if kind == "zip" else ())] if kind in FILES else []


def parse(given: PathLike, game: Game | None = None) -> Spec:
    """Say what a spec names, in any letter case. A built-in name wins over a file, and a file over a module."""
    text = os.fspath(given)
    if game and versioned(text) in scripts_for(game):
        return Spec(text, "script", text)
    spec = _matched(text, _BEFORE_FILES)
    if spec and spec.kind == "chat":
        from stormagents.text.chat import is_users_function

        spec = None if is_users_function(text) else spec
    if not spec and text and os.path.exists(path := os.path.expanduser(text)):  # noqa: PTH110, PTH111
        kind = "run" if Path(path).is_dir() else "zip" if path.lower().endswith(".zip") else "checkpoint"
        spec = Spec(text, kind, path)
    return spec or _matched(text, _AFTER_FILES) or Spec(text, "unknown", text)


def _matched(text: str, patterns: Mapping[str, str]) -> Spec | None:
    for kind, pattern in patterns.items():
        if match := re.fullmatch(pattern, text.strip(), re.IGNORECASE | re.DOTALL):
            return Spec(text, kind, match[1] or "")
    return None


def is_spec(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def kind_of(given: Any) -> str:
    """The kind of a spec, or "object" for anything else."""
    return parse(given).kind if is_spec(given) else "object"


class Request(NamedTuple):
    game: Game
    seed: int
    deterministic: bool
    trust: bool
    is_remade: bool = False
    """Whether a user's agent is made anew for each chunk of games, so that workers can share them."""


def load(spec: Any, game: Game | str, seed: int = 0, *, deterministic: bool = False, trust: bool = False) -> Agent:
    """Load the agent that `spec` names, such as "heuristic", "mcts:100" or a run's folder.

    If `game` is a name, a trained agent gets the options that it was trained with. `deterministic` makes a network take
    its likeliest action. `trust` allows files that run code when they are loaded. `spec` may also be your own object
    with `act(state)`, which is then wrapped as an `Agent`.
    """
    return build(spec, Request(game_for([spec], game), seed, deterministic, trust))


def build(given: Any, request: Request) -> Agent:
    game = request.game
    if is_spec(given):
        spec = parse(given, game)
        agent = KINDS.get(spec.kind, _unknown)(spec, request)
    else:
        agent = as_agent(given)
    agent.check_game(game)
    if request.deterministic and agent.deterministic is False:
        agent = copy.copy(agent)
        agent.deterministic = True
    elif request.deterministic and agent.deterministic is None and kind_of(given) in ("object", "code"):
        warnings.warn(printable(f"deterministic changes only our networks, and not {agent.name}"), stacklevel=3)
    if changes := game.changes_from(agent.about().get("trained_options", {})):
        warnings.warn(printable(f"{agent.name} plays under other options than it learnt: {changes}"), stacklevel=3)
    return agent


def _unknown(spec: Spec, request: Request) -> Agent:
    known = [*(each.removesuffix("-v0") for each in scripts_for(request.game)), *_EXAMPLES]
    raise InputError(f"no agent or file is called {spec.text[:200]!r}; {suggest(spec.text, known)}")


def _script(spec: Spec, request: Request) -> Agent:
    name = versioned(spec.argument)
    return Scripted(name, request.game, request.seed) if name in scripts_for(request.game) else _unknown(spec, request)


def _optimal(spec: Spec, request: Request) -> Agent:
    from stormagents.search.solver import Optimal

    return Optimal(request.game, request.seed)


def _mcts(spec: Spec, request: Request) -> Agent:
    from stormagents.search.mcts import Mcts, OpenSpielMcts

    is_number = re.fullmatch(r"\s*\d(_?\d){0,11}", spec.argument)
    require(is_number, f"mcts takes a whole number of simulations, as in mcts:1000, not {short_repr(spec.argument)}")
    return (Mcts if spec.kind == "mcts" else OpenSpielMcts)(request.game, int(spec.argument), request.seed)


def _chat(spec: Spec, request: Request) -> Agent:
    from stormagents.text.chat import chat_agent

    return chat_agent(spec.argument, request.game, request.seed)


def _sb3_model(spec: Spec, request: Request) -> Agent:
    advice = "allow it with --trust, or in Python with `stormagents.load(..., trust=True)`"
    require(request.trust, f"{spec.text} is a Stable-Baselines3 file, and loading one can run any code; {advice}")
    from stormagents.sb3.agent import load_zip

    return load_zip(Path(spec.argument), request.game, request.seed)


def _network(spec: Spec, request: Request) -> Agent:
    from stormagents.nets.agent import NetworkAgent
    from stormagents.nets.checkpoint import ValueMetadata
    from stormagents.nets.lookahead import LookaheadAgent
    from stormagents.nets.value_agent import ValueAgent

    game, seed, name = request.game, request.seed, spec.innermost.text
    checkpoint = checkpoint_of(name, game)
    if checkpoint is None:
        example = "deep:expert" if spec.kind == "deep" else "lookahead:ppo-v2"
        raise InputError(f"{spec.kind} takes a checkpoint or a run, as in {example}, not {short_repr(name)}")
    about = _about(checkpoint, spec, game)
    if spec.kind == "deep":
        metadata = checkpoint.value.model_copy(update={"search": checkpoint.value.search.deeper()})
        return ValueAgent(checkpoint.value_network(game), metadata, game, seed, **about)
    if spec.kind == "lookahead":
        LookaheadAgent.check_fit(name, checkpoint.policy)
        network = checkpoint.network(game, trust=request.trust)
        return LookaheadAgent(network, checkpoint.policy, game, seed, deterministic=True, **about)
    if isinstance(checkpoint.metadata, ValueMetadata):
        return ValueAgent(checkpoint.value_network(game), checkpoint.value, game, seed, **about)
    return NetworkAgent(checkpoint.network(game, trust=request.trust), checkpoint.policy, game, seed, **about)


def _users_agent(spec: Spec, request: Request) -> Agent:
    reference, factory = spec.argument, find_attribute(spec.argument)

    def make(seed: int) -> Agent:
        try:
            made = factory(request.game, seed)
        except Exception as error:
            raise InputError(f"{reference}(game, seed) raised {type(error).__name__}: {error}") from error
        can_play = hasattr(made, "act") or hasattr(made, "begin")
        require(can_play, f"{reference} returned {short_repr(made)}, which has no act(state)")
        return as_agent(made, reference)

    agent = make(request.seed)
    if request.is_remade and not agent.is_reproducible:
        agent.remake, agent.is_reproducible = make, True
    if agent.name == Agent.name:
        agent.name = reference
    return agent


KINDS: dict[str, Callable[[Spec, Request], Agent]] = {
    "script": _script,
    "optimal": _optimal,
    "chat": _chat,
    "zip": _sb3_model,
    "code": _users_agent,
    **dict.fromkeys(("mcts", "openspiel_mcts"), _mcts),
    **dict.fromkeys(("bundled", "checkpoint", "run", "lookahead", "deep"), _network),
}
"""To add a kind of spec, give it a pattern above and a function here."""


def game_for(agents: list[Any], game: Any) -> Game:
    """A `Game` is taken as it is. Otherwise the first trained agent gives the options."""
    if isinstance(game, Game):
        return game
    if game is None:
        own = (game_of(each) if is_spec(each) else getattr(each, "game", None) for each in agents)
        if found := next((each for each in own if isinstance(each, Game)), None):
            return found
    require(isinstance(game, str), f"game: expected a game from `stormenv.load`, or its name, not {short_repr(game)}")
    trained = next(trained_games(agents, game), None)
    return Game(trained.definition, trained.options) if trained else stormenv.load(game)


def trained_games(agents: list[Any], name: str | None = None) -> Iterator[Game]:
    """The game and options that each trained agent learnt, if it is the game of that name."""
    for given in agents:
        game = game_of(given) if is_spec(given) else _trained_game(as_agent(given))
        if game and (name is None or game.id == find_definition(name).id):
            yield game


def _trained_game(agent: Agent) -> Game | None:
    return agent.game if "trained_options" in agent.about() else None


def game_of(given: PathLike) -> Game | None:
    """The game and options that a checkpoint, a run or a Stable-Baselines3 model was trained on."""
    spec = parse(given).innermost
    if spec.kind == "zip" and (label := archive.trained_on(Path(spec.argument))):
        definition = find_definition(label["game"])
        return Game(definition, validate(definition.options, Document(label["options"], {(): f"{spec.text}: options"})))
    checkpoint = checkpoint_of(spec.text)
    return checkpoint.own_game() if checkpoint else None


def checkpoint_of(given: PathLike, game: Game | None = None) -> "Checkpoint | None":
    """The checkpoint of a file, of a run folder (its best) or, given the game, of a bundled agent."""
    _, kind, argument = parse(given)
    if kind == "bundled" and game:
        return next(bundled_versions(argument.lower(), game))[1]
    if kind not in ("checkpoint", "run"):
        return None
    from stormagents.nets.checkpoint import Checkpoint

    return Checkpoint.read(RunFolder(Path(argument)).best_so_far() if kind == "run" else Path(argument))


def other_options(about: Mapping[str, Any], game: Game) -> dict[str, Any]:
    """The options that an agent learnt under, according to its `about()`, where they are not this game's."""
    ours = game.options_dict()
    return {key: value for key, value in about.get("trained_options", {}).items() if value != ours.get(key, value)}


def has_bundled(game: Game, name: str = "ppo") -> bool:
    """Whether that bundled agent can play the game with these options."""
    return any(_fitting_versions(name, game))


def has_learnt(game: Game, name: str) -> bool:
    """Whether that bundled agent was trained under these very options, so that its values hold."""
    newest = next(_fitting_versions(name, game), None)
    return newest is not None and not game.changes_from(_trained_options(newest[1], game))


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
    """Newest first. A bare name passes over a version that is no stronger at this table than the one before it."""
    files = PRETRAINED.glob(f"{game.id}.{name}{'' if '-v' in name else '-v*'}.*.safetensors")
    kept = (
        file for file in files if "-v" in name or (game.id, _bundled_name(file), game.num_players) not in _NO_STRONGER
    )
    return sorted(kept, key=lambda file: -int(_bundled_name(file).partition("-v")[2]))


def _bundled_name(file: Path) -> str:
    return file.name.split(".")[1]


def _trained_options(checkpoint: "Checkpoint", game: Game) -> dict[str, Any]:
    options = checkpoint.metadata.options_nearest(game)
    if checkpoint.path.parent == PRETRAINED:  # each was trained on a mix of the player counts that its preset allows
        options["num_players"] = game.num_players
        for key in game.options._alternatives if game.definition.scenarios else ():  # and for any map that is drawn
            options.pop(key, None)
    return options


def _about(checkpoint: "Checkpoint", spec: Spec, game: Game) -> dict[str, Any]:
    name = _bundled_name(checkpoint.path) if checkpoint.path.parent == PRETRAINED else spec.innermost.text
    prefix = f"{spec.kind}-v0:" if spec.innermost != spec else ""
    return {"name": prefix + name, "sha256": checkpoint.sha256(), "trained_options": _trained_options(checkpoint, game)}
