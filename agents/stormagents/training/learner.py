"""What the run loop needs of an algorithm, and what it gives one."""

import abc
import contextlib
import copy
import functools
import math
import numbers
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import stormenv
from stormagents.agent import Agent
from stormagents.cluster import Cluster
from stormagents.nets.lineage import OPPONENT, PARENT, Lineage, Source
from stormagents.training.config import PAST, SELF, RunConfig
from stormagents.training.league import League, Weights
from stormagents.training.seating import Games
from stormenv import Game
from stormenv.io import InputError, SettingError, short_repr

if TYPE_CHECKING:
    from stormagents.nets.checkpoint import Checkpoint

Tree = dict[str, Any]
"""JSON's values, arrays and tensors."""

_SEATING_KEYS = ("opponents", "evaluation")


class Diverged(FloatingPointError):
    """A learner's numbers are no longer finite."""


@dataclass(frozen=True)
class Setup:
    """A checked config, with the games, agents and learner that it names."""

    config: Any
    """The algorithm's own subclass of `RunConfig`."""
    learner: "type[Learner]"
    game: Game
    variants: list[Game]
    """The game at each combination of `players` and `vary`. One that is listed twice gets twice the games."""
    agents: dict[str, Agent]
    """One for each of `config.agent_specs()`."""
    init_from: "Checkpoint | None"
    """None also on a resume, which has weights of its own."""
    earlier: Lineage | None = None
    """On a resume, the lineage of the run so far."""

    @functools.cached_property
    def lineage(self) -> Lineage:
        """Give every agent that the run learns from. Those that only evaluate it are left out."""
        config, sources = self.config, []
        if parent := self.init_from:
            sources.append(
                (Source(role=PARENT, name=config.init_from, sha256=parent.sha256()), parent.metadata.lineage)
            )
        roles = [(spec, OPPONENT) for spec, weight in config.opponents.items() if weight and spec in self.agents]
        roles += [(spec, key[-1]) for spec, key in config.agent_specs().items() if key[0] not in _SEATING_KEYS]
        for spec, role in roles:
            about = self.agents[spec].about()
            source = Source(role=role, name=self.agents[spec].name, sha256=about.get("sha256"))
            sources.append((source, Lineage(**about.get("lineage", {}))))
        return (self.earlier or Lineage()).including(sources)

    def check_size(self, section: str, games: int, size: int, limit: int) -> None:
        """Refuse the `n_envs` and `n_steps` of this section of the config, if the games or their data do not fit."""
        if games < len(self.variants):
            raise SettingError((section, "n_envs"), "there must be at least one game for each of `players` and `vary`")
        if size > limit:
            message = f"the data to learn from would take {size / 2**30:.1f} GiB, over the limit of {limit >> 30}"
            raise SettingError((section, "n_steps"), f"{message}; lower n_steps or n_envs")

    def provenance(self, step: int) -> dict[str, Any]:
        """Give the part of a checkpoint's metadata that does not depend on the algorithm."""
        from stormagents.nets.checkpoint import layout_digest

        game, seated = self.game, [spec for spec, weight in self.config.opponents.items() if weight]
        return {
            "game": game.id,
            "options": game.options_dict(),
            "encoding": self.config.observation,
            "layout": layout_digest(game, self.config.observation),
            "step": step,
            "players": tuple(sorted(set(self.config.players or ()))),
            "vary": self.config.vary,
            "show_variant": self.config.show_variant,
            "reward": self.config.reward,
            "trained_against": tuple(spec if spec in (SELF, PAST) else self.agents[spec].name for spec in seated),
            "lineage": self.lineage,
            "written_by": f"stormenv {stormenv.__version__}",
        }


class Learner(abc.ABC):
    """The base class of a learning algorithm. Under torchrun, each rank has an instance of its own.

    The run loop calls `advance` for each round. It sees to the step count, the league, evaluation, curves and files.
    """

    Config: ClassVar[type[RunConfig]] = RunConfig
    """The Pydantic model of the config. Subclass it to add the algorithm's own keys."""
    simulated = 0
    """Add to this each position that you look ahead to, on this rank. The run records the total beside its steps."""

    @classmethod
    def prepare(cls, setup: Setup) -> RunConfig:
        """Return the config with its automatic values filled in, or raise a `SettingError` to refuse it."""
        return setup.config

    @classmethod
    def can_start_from(cls, setup: Setup) -> bool:
        """Say whether `init_from` fits the config's network. Of a bundled agent, the newest that fits is taken."""
        return True

    @classmethod
    def new_league(cls, setup: Setup) -> League:
        """Make the league that this learner will be given."""
        config = setup.config
        seated = {spec: setup.agents[spec] for spec in config.opponents if spec not in (SELF, PAST)}
        return League(config.opponents, seated, config.league.size)

    def __init__(self, setup: Setup, league: League, cluster: Cluster, games: int = 256) -> None:
        """`games` is the number of games that each rank plays at once."""
        self.setup = setup
        self.config = setup.config
        self.cluster = cluster
        self.games = Games(setup.config, setup.variants, games, league, cluster)

    @abc.abstractmethod
    def advance(self, progress: float) -> tuple[int, dict[str, float]]:
        """Play and learn for one round. Return the number of this rank's decisions, and a point for each curve.

        `progress` is the share of `total_steps` that has passed.
        """

    @abc.abstractmethod
    def agent(self) -> Agent:
        """Return the agent that a checkpoint written now would give, on the CPU."""

    @abc.abstractmethod
    def weights(self) -> Weights:
        """Return all that `snapshot` needs to play as the learner does now."""

    @abc.abstractmethod
    def snapshot(self, weights: Weights) -> Agent:
        """Return an opponent for the league that plays with these weights."""

    @abc.abstractmethod
    def write_checkpoint(self, path: Path, step: int) -> None:
        """Write a file from which the agent can be loaded."""

    def check_saving(self, path: Path) -> None:
        """Try what would otherwise fail only after some training. `path` is a scratch file for a checkpoint."""
        self.snapshot(copy.deepcopy(self.weights()))
        self.agent()
        self.write_checkpoint(path, 0)

    @abc.abstractmethod
    def saved(self) -> tuple[Tree, Tree]:
        """Return the state that all ranks share, and this rank's own, which includes `games.saved()`."""

    @abc.abstractmethod
    def restore(self, shared: Mapping[str, Any], own: Mapping[str, Any]) -> None:
        """Go back to the state that `saved` returned."""


def finite_number(name: str, value: Any) -> float:
    """Check a point of a user's curve."""
    number = value.item() if getattr(value, "shape", None) == () else value
    if not (isinstance(number, numbers.Real) and math.isfinite(number)):
        raise InputError(f"the curve {name} must be one finite number, not {short_repr(value)}")
    return float(number)


@contextlib.contextmanager
def blaming(*key: str | int) -> Iterator[None]:
    """Report an `InputError` at this key of the config."""
    try:
        yield
    except InputError as error:
        raise SettingError(key, str(error).removeprefix(f"{key[-1]}: ")) from None
