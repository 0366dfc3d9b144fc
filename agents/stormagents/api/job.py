"""The set-up that `evaluate`, `rate`, `tournament`, `review`, `record` and `compare` share."""

import contextlib
import dataclasses
import json
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

from stormagents.api import outputs, specs
from stormagents.api.specs import is_spec
from stormagents.cluster import Cluster
from stormagents.console import Progress
from stormagents.evaluation import provenance
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.evaluator import ALONE, Evaluator
from stormagents.evaluation.files import Outputs, saving_faults
from stormagents.evaluation.result import Result
from stormenv.core.generator import seed_key
from stormenv.io import InputError, PathLike, check_outputs, require, short_repr


class Job(contextlib.ExitStack):
    """One job's game, agents, files and workers. It is a context manager, which is left once the result is saved.

    Unless `game` is a `Game`, the first trained agent among `agents` gives the options. `files` are the paths to write,
    by keyword. They are checked against each other, the agents and the other `inputs` before any work is done.
    """

    def __init__(
        self,
        agents: Sequence[Any],
        game: Any,
        seed: int = 0,
        deterministic: bool = False,
        trust: bool = False,
        workers: int = 1,
        progress: Progress | None = None,
        cluster: Cluster = ALONE,
        *,
        inputs: Iterable[Any] = (),
        replays: PathLike | None = None,
        **files: PathLike | None,
    ) -> None:
        super().__init__()
        seed_key(seed, "test")
        for name, flag in (("deterministic", deterministic), ("trust", trust)):
            require(not isinstance(flag, str), f"{name}: expected True or False, not {short_repr(flag)}")
        self.game, self.seed = specs.game_for([*agents], game), seed
        self.request = specs.Request(self.game, seed, bool(deterministic), bool(trust), is_remade=True)
        self.evaluator = Evaluator(workers, cluster, progress)
        self.files, self.outputs = files, Outputs()
        if cluster.leads:
            outputs.check(files, [*agents, *inputs], {"replays": replays})
            self.outputs = Outputs(files.get("json"), files.get("report"), files.get("csv"), replays)
        self._loaded: dict[str | int, Entrant] = {}
        self._objects: list[Any] = []

    def __enter__(self) -> Self:
        self.enter_context(saving_faults(self.outputs.replays, self.evaluator.cluster.leads))
        return self

    def entrant(self, given: Any, **request: Any) -> Entrant:
        """Load a spec or adapt an object, once, under a name that no other has. `request` may change `trust`."""
        key = os.fspath(given) if is_spec(given) else id(given)
        if key in self._loaded:
            return self._loaded[key]
        agent = specs.build(given, self.request._replace(**request))
        try:
            json.dumps(about := agent.about(), allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"{agent.name}: about() must give JSON's types: {error}") from None
        if agent.is_remote:
            refuse_torchrun("a language model")
            check_outputs(self.files, [*filter(None, [about.get("transcript")])])
        self.enter_context(agent.job())
        plain, taken = key if isinstance(key, str) else agent.name, {each.name for each in self._loaded.values()}
        names = (plain, *(f"{plain} ({copy})" for copy in range(2, len(taken) + 2)))
        self._loaded[key] = Entrant(next(name for name in names if name not in taken), agent)
        self._objects.append(given)  # so that its id is not used again
        return self._loaded[key]

    @contextlib.contextmanager
    def playing(self) -> Iterator[Evaluator]:
        """Give the evaluator whose games go into the CSV and the replays."""
        if self.request.deterministic and all(each.agent.deterministic is None for each in self._loaded.values()):
            warnings.warn("deterministic changes only networks, and none is playing", stacklevel=4)
        with self.outputs.recording(self.game):
            yield dataclasses.replace(self.evaluator, outputs=self.outputs)

    def about(self, entrants: Iterable[Entrant] | None = None, objects: Iterable[str] = ()) -> dict[str, Any]:
        """What a result records of its agents, which by default are all that were loaded."""
        agents = {name: agent.about() for name, agent in (self._loaded.values() if entrants is None else entrants)}
        for about in agents.values():
            if learnt := specs.other_options({"trained_options": about.pop("trained_options", {})}, self.game):
                about["trained_options"] = learnt
        unnamed = {*objects, *(each.name for key, each in self._loaded.items() if not isinstance(key, str))}
        return {
            "agents": agents,
            "python_objects": sorted(unnamed) + [self.game.id] * (provenance.source_of(self.game) is None),
            "deterministic": self.request.deterministic,
            "versions": provenance.versions(),
        }

    def pinned(self, spec: str) -> str:
        """A spec that will always name the agent that this one names today, as `ppo-v1` does for `ppo`."""
        name = self._loaded[spec].agent.name if spec in self._loaded else spec
        is_bundled = specs.parse(spec).innermost.kind == "bundled"
        return name if is_bundled and re.sub(r"-v\d+", "", name) == spec.strip().lower() else spec

    def command(self, name: str, agents: Sequence[str], **flags: Any) -> str:
        """The command that repeats this job."""
        inherited = [key for _, agent in self._loaded.values() for key in specs.other_options(agent.about(), self.game)]
        flags |= {"seed": self.seed, "deterministic": self.request.deterministic, "trust": self.request.trust}
        return provenance.command(name, [*map(self.pinned, agents)], self.game, inherited, **flags)

    def result(self, format: int, **figures: Any) -> Result:
        """The figures, with the game, the agents and the method. A figure of the same name replaces one of those."""
        heading = {"format": format, **provenance.heading(self.game, self.seed)}
        return Result(heading | figures | {"method": provenance.method(self.game), **self.about()} | figures)

    def save(self, result: Result, on_result: Callable[[dict[str, Any]], None] | None = None) -> None:
        self.outputs.save(result, on_result if self.evaluator.cluster.leads else None)

    def finish(self, result: Result, on_result: Callable[[dict[str, Any]], None] | None = None) -> Result:
        """Write the JSON, show the result and write the report. A file that fails costs nothing else."""
        self.save(result, on_result)
        self.outputs.finish(result)
        return result


def refuse_torchrun(what: str) -> None:
    require(os.environ.get("WORLD_SIZE", "1") == "1", f"{what} cannot be shared among ranks; start it without torchrun")


def listed(given: Any, name: str) -> list[Any]:
    items = list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    require(items, f"{name}: give at least one")
    return items
