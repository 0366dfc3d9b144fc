"""What the run loop needs of an algorithm, and what it gives one."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import stormenv
from stormagents.agent import Agent
from stormagents.cluster import Cluster
from stormagents.training.config import PAST, SELF, RunConfig
from stormagents.training.league import League, Weights
from stormagents.training.seating import Games
from stormenv import Game
from stormenv.io import InputError, SettingError

if TYPE_CHECKING:
    from stormagents.nets.checkpoint import Checkpoint

Tree = dict[str, Any]
"""JSON's values, arrays and tensors."""


class Diverged(FloatingPointError):
    """A learner's numbers are no longer finite."""


@dataclass(frozen=True)
class Setup:
    """A checked config, with the games, agents and learner that it names."""

    config: Any
    """The algorithm's own subclass of `RunConfig`."""
    learner: "type[Learner]"
    game: Game
    player_counts: list[Game]
    """The game at each of `players`. A count that is listed twice gets twice the games."""
    agents: dict[str, Agent]
    """One for each of `config.agent_specs()`."""
    init_from: "Checkpoint | None"
    """None also on a resume, which has weights of its own."""

    def provenance(self, step: int) -> dict[str, Any]:
        """The part of a checkpoint's metadata that does not depend on the algorithm."""
        from stormagents.nets.checkpoint import layout_digest

        game, seated = self.game, [spec for spec, weight in self.config.opponents.items() if weight]
        return {
            "game": game.id,
            "options": game.options_dict(),
            "encoding": game.encoding.name,
            "layout": layout_digest(game, game.encoding.name),
            "step": step,
            "players": tuple(sorted(set(self.config.players or ()))),
            "reward": self.config.reward,
            "trained_against": tuple(spec if spec in (SELF, PAST) else self.agents[spec].name for spec in seated),
            "written_by": f"stormenv {stormenv.__version__}",
        }


class Learner(Protocol):
    """An algorithm on one rank. The loop owns the step count, the league, evaluation, curves and files."""

    games: Games

    @classmethod
    def prepare(cls, setup: Setup) -> RunConfig:
        """The config with its automatic values filled in. A `SettingError` refuses it, before any folder is made."""
        return setup.config

    @classmethod
    def can_start_from(cls, setup: Setup) -> bool:
        """Whether `init_from` fits the config's network. The newest bundled agent that does is taken."""
        return True

    def __init__(self, setup: Setup, league: League, cluster: Cluster) -> None: ...

    def advance(self, progress: float) -> tuple[int, dict[str, float]]:
        """One round of play and learning, at this share of `total_steps`. Give this rank's steps, and the curves."""

    def agent(self) -> Agent:
        """The agent that a checkpoint written now would give, on the CPU."""

    def weights(self) -> Weights:
        """All that `snapshot` needs to play as the learner does now."""

    def snapshot(self, weights: Weights) -> Agent:
        """An opponent for the league, which keeps these weights."""

    def write_checkpoint(self, path: Path, step: int) -> None: ...

    def saved(self) -> tuple[Tree, Tree]:
        """What all ranks have in common, and what is this rank's own, `games.saved()` included."""

    def restore(self, shared: Mapping[str, Any], own: Mapping[str, Any]) -> None: ...


@contextlib.contextmanager
def blaming(*key: str | int) -> Iterator[None]:
    """Report an `InputError` at this key of the config."""
    try:
        yield
    except InputError as error:
        raise SettingError(key, str(error).removeprefix(f"{key[-1]}: ")) from None
