"""Playing an agent's matches against each opponent, and passing every chunk to whatever keeps it."""

import warnings
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from stormagents.cluster import Cluster
from stormagents.console import Progress
from stormagents.evaluation.files import Outputs, ReplayKeeper
from stormagents.evaluation.matches import Chunk, Match
from stormagents.evaluation.tally import Difference, Tally
from stormagents.evaluation.workers import MAX_WORKERS, across_ranks
from stormenv.io import checked_whole, require_type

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
        self, title: str, work: Callable[[int], Result], firsts: range, any_order: bool
    ) -> Generator[Result, None, None]:
        """Every chunk's result, in order. This is the one place where work is shared out."""
        if self.progress:
            self.progress(title, 0, firsts.stop)
        if self.workers > 1 and not any_order:
            warnings.warn(
                "workers: an agent that is an object plays in one process; name it as module:function to use more",
                stacklevel=1,
            )
        hands = (self.workers, self.cluster) if any_order else (1, ALONE)
        results = across_ranks(work, len(firsts), *hands)
        for result, first in zip(results, firsts, strict=True):
            yield result
            if self.progress:
                self.progress(title, min(first + firsts.step, firsts.stop), firsts.stop)

    def run(self, opponent: str, matches: Sequence[Match]) -> dict[str, Any]:
        """The result of one match, or of two on the same games, with the first's lead over the second."""
        tallies, difference = [Tally(match) for match in matches], Difference(matches[0].game)
        keepers = [ReplayKeeper(self.outputs, match.agent.name, opponent) for match in matches]
        any_order = all(match.plays_in_any_order for match in matches)
        for chunks in self.chunks(opponent, partial(_play_all, matches), matches[0].chunks, any_order):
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


def _play_all(matches: Sequence[Match], number: int) -> list[Chunk]:
    return [match.play_chunk(number) for match in matches]
