"""Playing an agent's matches against each opponent, and passing every chunk to whatever keeps it."""

import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from stormagents.cluster import Cluster
from stormagents.console import Progress
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.files import Outputs, ReplayKeeper
from stormagents.evaluation.matches import Match, games_per_deal
from stormagents.evaluation.tally import Difference, Tally
from stormagents.workers import MAX_WORKERS, across_ranks
from stormenv.io import checked_whole, require_type
from stormenv.jit import Array

Result = TypeVar("Result")

ALONE = Cluster()


@dataclass(frozen=True)
class Evaluator:
    workers: int = 1
    cluster: Cluster = ALONE
    progress: Progress | None = None
    outputs: Outputs = field(default_factory=Outputs)

    def __post_init__(self) -> None:
        checked_whole("workers", self.workers, 1, MAX_WORKERS)
        require_type(self.progress or print, Callable, "a function for progress")

    def chunks(
        self, title: str, work: Callable[[int], Result], firsts: range, entrants: Iterable[Entrant]
    ) -> Generator[Result, None, None]:
        """Every chunk's result, in order. This is the one place where work is shared out."""
        if self.progress:
            self.progress(title, 0, firsts.stop)
        agents = [entrant.agent for entrant in entrants]
        is_shared = all(agent.is_reproducible and not agent.is_remote for agent in agents)
        if self.workers > 1 and not all(agent.is_reproducible for agent in agents):
            advice = "name it as module:function to use more"
            warnings.warn(f"workers: an agent that is an object plays in one process; {advice}", stacklevel=1)
        workers, cluster = (self.workers, self.cluster) if is_shared else (1, ALONE)
        results = across_ranks(work, len(firsts), workers, cluster)
        for result, first in zip(results, firsts, strict=True):
            yield result
            if self.progress:
                self.progress(title, min(first + firsts.step, firsts.stop), firsts.stop)

    def deal_returns(self, title: str, matches: Sequence[Match]) -> list[Array]:
        """Each match's mean return in each of its deals. Workers share the chunks of all the matches at once."""
        tasks = [(index, chunk) for index, match in enumerate(matches) for chunk in range(len(match.chunks))]
        entrants = [entrant for match in matches for entrant in match.entrants]
        found: list[list[Array]] = [[] for _ in matches]
        chunks = self.chunks(title, lambda n: matches[tasks[n][0]].play_chunk(tasks[n][1]), range(len(tasks)), entrants)
        for (index, _), chunk in zip(tasks, chunks, strict=True):
            match = matches[index]
            found[index].append(chunk.returns.reshape(-1, games_per_deal(match.game)).mean(axis=1))
            self.outputs.add_rows(match.agent.name, match.opponents[0].name, chunk)
        return [*map(np.concatenate, found)]

    def run(self, opponent: str, matches: Sequence[Match]) -> dict[str, Any]:
        """The result of one match, or of two on the same games, with the first's lead over the second."""
        tallies, difference = [Tally(match) for match in matches], Difference(matches[0].game)
        keepers = [ReplayKeeper(self.outputs, match.agent.name, opponent) for match in matches]
        entrants = [entrant for match in matches for entrant in match.entrants]
        for chunks in self.chunks(opponent, lambda n: [m.play_chunk(n) for m in matches], matches[0].chunks, entrants):
            for match, chunk, tally, keeper in zip(matches, chunks, tallies, keepers, strict=True):
                endings = chunk.played.endings()
                tally.add(chunk, endings)
                self.outputs.add_rows(match.agent.name, opponent, chunk, endings)
                keeper.add(chunk)
            if len(chunks) > 1:
                difference.add(*chunks)
        ours, *others = (
            tally.result() | {"replays": keeper.result()} for tally, keeper in zip(tallies, keepers, strict=True)
        )
        result = {"opponent": opponent, **ours}
        if others:
            result |= {"against": others[0], "difference": difference.result(*tallies)}
        return result
