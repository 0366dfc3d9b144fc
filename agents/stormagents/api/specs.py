"""Agents from the text that names them."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stormagents.agent import Agent
from stormagents.baselines import scripted_player, scripts_for
from stormagents.imports import find_attribute
from stormagents.training.run_folder import RunFolder
from stormenv import Game, State
from stormenv.core.registry import versioned
from stormenv.io import InputError, shown, suggest

if TYPE_CHECKING:
    from stormagents.nets.checkpoint import Checkpoint

Spec = str | os.PathLike[str]

PRETRAINED = Path(__file__).parents[1] / "pretrained"
"""Each file is `<game id>.ppo-v<n>.<name of its config>.safetensors`."""

_LOOKAHEAD = re.compile(r"\s*lookahead(?:-v0)?:(.*)", re.IGNORECASE | re.DOTALL)


def load(spec: Spec, game: Game, seed: int = 0, *, deterministic: bool = False, trust: bool = False) -> Agent:
    """The agent that `spec` names, ready to play `game`.

    `deterministic` makes a network take its likeliest action. `trust` allows files that run code when they are loaded.
    """
    text = os.fspath(spec)
    name = versioned(text)
    if name in scripts_for(game):
        return scripted_player(name, game, seed)
    if name == "optimal-v0":
        from stormagents.search.optimal import Optimal

        return Optimal(game, seed)
    if match := re.fullmatch(r"mcts(?:-v0)?(?::(.*))?", text.strip().lower()):
        from stormagents.search.mcts import Mcts

        return Mcts(game, _simulations(match[1] or ""), seed)
    if match := re.fullmatch(r"openspiel_mcts(?:-v0)?(?::(.*))?", text.strip().lower()):
        from stormagents.search.openspiel import OpenSpielMcts

        return OpenSpielMcts(game, _simulations(match[1] or ""), seed)
    if text.lower().endswith(".zip") and os.path.isfile(text):  # noqa: PTH113
        if not trust:
            raise InputError(
                f"{text} is a Stable-Baselines3 file, and loading one can run any code; allow it with --trust"
            )
        from stormagents.sb3.agent import load_zip

        return load_zip(Path(text), game, seed, deterministic)
    if checkpoint := checkpoint_of(text, game):
        from stormagents.nets.agent import NetworkAgent

        network, about = checkpoint.network(game, trust=trust), _about(checkpoint, text)
        return NetworkAgent(network, checkpoint.facts, game, seed, deterministic=deterministic, **about)
    if match := _LOOKAHEAD.fullmatch(text):
        return _looking_ahead(match[1], game, seed, trust)
    if re.fullmatch(r"[\w.]+:\w+", text):
        return _users_agent(text, game, seed)
    known = [*(each.removesuffix("-v0") for each in scripts_for(game)), "mcts:1000", "optimal", "ppo"]
    raise InputError(f"no agent or file is called {text[:200]!r}; {suggest(text, known)}")


def checkpoint_of(spec: Spec, game: Game | None = None) -> "Checkpoint | None":
    """The checkpoint of a file, of a run folder (its best) or, given the game, of `ppo`."""
    text = os.fspath(spec)
    path = Path(os.path.expanduser(text))  # noqa: PTH111
    if re.fullmatch(r"ppo(-v\d+)?", name := text.strip().lower()):
        return _bundled(name, game) if game else None
    if not text or not os.path.exists(path) or path.suffix.lower() == ".zip":  # noqa: PTH110
        return None
    if path.is_dir():
        path = RunFolder(path).best_so_far()
    from stormagents.nets.checkpoint import Checkpoint

    return Checkpoint.read(path)


def game_of(spec: Spec) -> Game | None:
    """The game and options that a checkpoint or a run was trained on."""
    match = _LOOKAHEAD.fullmatch(os.fspath(spec))
    checkpoint = checkpoint_of(match[1] if match else spec)
    return checkpoint.own_game() if checkpoint else None


def checkpoints_of(run_folder: Spec) -> list[tuple[int, Path]]:
    return RunFolder(Path(run_folder).expanduser()).checkpoints()


def has_bundled(game: Game) -> bool:
    """Whether `ppo` can play the game with these options."""
    try:
        return bool(_bundled("ppo", game))
    except InputError:
        return False


def _about(checkpoint: "Checkpoint", spec: str, prefix: str = "") -> dict[str, Any]:
    name = _bundled_name(checkpoint.path) if checkpoint.path.parent == PRETRAINED else spec
    return {"name": prefix + name, "sha256": checkpoint.sha256()}


def _looking_ahead(spec: str, game: Game, seed: int, trust: bool) -> Agent:
    checkpoint = checkpoint_of(spec, game)
    if checkpoint is None:
        raise InputError(f"lookahead takes a checkpoint, a run folder or ppo, as in lookahead:ppo, not {shown(spec)}")
    from stormagents.nets.lookahead import LookaheadAgent

    network, about = checkpoint.network(game, trust=trust), _about(checkpoint, spec, "lookahead-v0:")
    return LookaheadAgent(network, checkpoint.facts, game, seed, deterministic=True, **about)


def _bundled(name: str, game: Game) -> "Checkpoint":
    """The newest of that name that fits the game's map, deck and figures."""
    from stormagents.nets.checkpoint import Checkpoint

    files = [file for file in PRETRAINED.glob(f"{game.id}.*.safetensors") if name in ("ppo", _bundled_name(file))]
    for file in sorted(files, key=lambda file: -int(_bundled_name(file).removeprefix("ppo-v"))):
        if (checkpoint := Checkpoint.read(file)).facts.fits(game):
            return checkpoint
    raise InputError(f"there is no bundled agent {name} for {game.id}{' with these options' if files else ''}")


def _bundled_name(file: Path) -> str:
    return file.name.split(".")[1]


def _simulations(text: str) -> int:
    if not re.fullmatch(r"\s*\d(_?\d){0,11}\s*", text):
        raise InputError(f"mcts takes a whole number of simulations, as in mcts:1000, not {shown(text)}")
    return int(text)


def _users_agent(reference: str, game: Game, seed: int) -> Agent:
    make = find_attribute(reference)
    try:
        made = make(game, seed)
    except Exception as error:
        raise InputError(f"{reference}(game, seed) raised {type(error).__name__}: {error}") from error
    if not callable(getattr(made, "act", None)):
        raise InputError(f"{reference} returned {shown(made)}, which has no act(state)")
    if not isinstance(made, Agent):
        return _Adopted(made, reference)
    if made.name == Agent.name:
        made.name = reference
    return made


class _Adopted(Agent):
    """Any object with `act`, as an Agent. Its other methods show through."""

    def __init__(self, inner: Any, name: str) -> None:
        self.inner = inner
        self.name = name
        for optional in ("act_batch", "probabilities"):
            if hasattr(inner, optional):
                setattr(self, optional, getattr(inner, optional))

    def act(self, state: State) -> int:
        return self.inner.act(state)
