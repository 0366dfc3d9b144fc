"""From the specs and objects that a job is given to its entrants, and what a result records of them."""

import dataclasses
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Final, Literal, TypeAlias

from stormagents.agent import KeyedAgent
from stormagents.api import specs
from stormagents.evaluation import provenance
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.focus import Focused
from stormagents.evaluation.values import Borrowed, LookingAhead, Values
from stormagents.search.planner import PlanningAgent
from stormagents.search.solver import Optimal
from stormagents.text.agent import TextAgent
from stormenv import Game
from stormenv.core.generator import seed_key
from stormenv.core.players import has_memory
from stormenv.io import InputError, PathLike, check_outputs, require, short_repr

SELF = "self"
FITTED: Final = "fitted"

Correction: TypeAlias = Values | Literal["fitted"] | None


@dataclass
class Loader:
    """Turns specs and objects into entrants, each with a name of its own."""

    game: Game
    seed: int
    deterministic: bool
    trust: bool
    _loaded: dict[str | int, Entrant] = dataclasses.field(default_factory=dict)
    """By spec, or by an object's id."""

    def __post_init__(self) -> None:
        seed_key(self.seed, "test")
        for name, flag in (("deterministic", self.deterministic), ("trust", self.trust)):
            require(not isinstance(flag, str), f"{name}: expected True or False, not {short_repr(flag)}")

    def entrant(self, given: Any) -> Entrant:
        key = os.fspath(given) if is_spec(given) else id(given)
        if key not in self._loaded:
            entrant = self._of_spec(key) if isinstance(key, str) else self._of_object(given)
            taken, name, copies = {each.name for each in self._loaded.values()}, entrant.name, 1
            while name in taken:
                name = f"{entrant.name} ({(copies := copies + 1)})"
            self._loaded[key] = dataclasses.replace(entrant, name=name)
        return self._loaded[key]

    def _of_spec(self, spec: str) -> Entrant:
        make = partial(specs.load, spec, self.game, deterministic=self.deterministic, trust=self.trust)
        return Entrant(spec, make(self.seed), make)

    def _of_object(self, agent: Any) -> Entrant:
        if not (callable(getattr(agent, "act", None)) or has_memory(agent)) or isinstance(agent, type):
            raise InputError(
                f"expected a spec such as 'heuristic' or an object with `act(state)`, not {short_repr(agent)}"
            )
        if isinstance(agent, KeyedAgent):
            agent.check_game(self.game)
        specs.warn_of_other_options(agent, self.game)
        return Entrant.of(specs.made_deterministic(agent, Entrant.of(agent).name) if self.deterministic else agent)

    def warn_if_nobody_is_deterministic(self) -> None:
        if self.deterministic and not any(hasattr(each.agent, "deterministic") for each in self._loaded.values()):
            warnings.warn("deterministic changes only networks, and none is playing", stacklevel=3)

    def suited(self, evaluator: Evaluator, written: Mapping[str, PathLike | None]) -> Evaluator:
        """Language models play in this process, where their replies are kept and counted afresh for each job."""
        models = [each.agent for each in self._loaded.values() if isinstance(each.agent, TextAgent)]
        if not models:
            return evaluator
        refuse_torchrun("a language model")
        check_outputs(written, [model.transcript.path for model in models if model.transcript])
        for model in models:
            model.counts.clear()
        return dataclasses.replace(evaluator, workers=1)

    def values(self, luck: Any, own: Entrant) -> Correction:
        """What `luck` names. `own` is the agent whose critic "critic" means."""
        if luck is None or is_word(luck, "none"):
            return None
        if is_word(luck, FITTED):
            return FITTED
        if is_word(luck, "solver"):
            return Borrowed("solver", self.entrant("optimal").agent)
        try:
            source = own if is_word(luck, "critic") else self.entrant(luck) if is_spec(luck) else Entrant.of(luck)
        except InputError as error:
            raise InputError(f"luck: expected none, fitted, critic, solver or a checkpoint: {error}") from None
        if isinstance(source.agent, PlanningAgent):
            return Focused(source.name, source.agent.planner, self.game)
        values = Borrowed(source.name, source.agent)
        return values if isinstance(source.agent, Optimal) else LookingAhead(values)

    def about(self, entrants: Sequence[Entrant], objects: Sequence[str] = ()) -> dict[str, Any]:
        agents = {entrant.name: entrant.about() for entrant in entrants}
        for about in agents.values():
            if learnt := specs.other_options({"trained_options": about.pop("trained_options", {})}, self.game):
                about["trained_options"] = learnt
        unnamed = {*objects, *(entrant.name for entrant in entrants if entrant.make is None)}
        return {
            "agents": agents,
            "python_objects": sorted(unnamed) + [self.game.id] * (provenance.source_of(self.game) is None),
            "deterministic": bool(self.deterministic),
            "method": provenance.method(self.game),
            "versions": provenance.versions(),
        }

    def pinned(self, spec: str) -> str:
        """A spec that will always name the agent that this one names today, as `ppo-v1` does for `ppo`."""
        name = getattr(self._loaded[spec].agent, "name", spec) if spec in self._loaded else spec
        is_bundled = spec in self._loaded and "sha256" in self._loaded[spec].about()
        return name if is_bundled and re.sub(r"-v\d+", "", name) == spec.strip().lower() else spec

    def command(self, name: str, agents: Sequence[str], **flags: Any) -> str:
        inherited = [key for each in self._loaded.values() for key in specs.other_options(each.about(), self.game)]
        flags |= {"deterministic": bool(self.deterministic), "trust": bool(self.trust)}
        return provenance.command(name, [*map(self.pinned, agents)], self.game, inherited, **flags)


def refuse_torchrun(what: str) -> None:
    require(os.environ.get("WORLD_SIZE", "1") == "1", f"{what} cannot be shared among ranks; start it without torchrun")


def listed(given: Any, name: str) -> list[Any]:
    items = list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not items:
        raise InputError(f"{name}: give at least one")
    return items


def is_spec(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def is_word(given: Any, word: str) -> bool:
    return isinstance(given, str) and given.strip().lower() == word
