"""The lineage of a network: every agent that had a part in its training, or in that of its ancestors."""

from collections.abc import Iterable
from typing import Self

from stormenv.io import Settings

PARENT, OPPONENT, TEACHER, JUDGE = "parent", "opponent", "teacher", "judge"


class Source(Settings):
    """An agent that a run started from, played against, imitated or was judged by."""

    role: str
    name: str
    sha256: str | None = None
    """The digest of its file, if it has one."""


class Lineage(Settings):
    parent: Source | None = None
    """The checkpoint that `init_from` named."""
    judge: Source | None = None
    """The judge of trades."""
    agents: tuple[Source, ...] = ()
    """The run's own sources, and those of each source in turn."""
    complete: bool = True
    """It is false if any of them was written before checkpoints recorded their parents and judges."""

    def including(self, sources: Iterable[tuple[Source, "Lineage"]]) -> Self:
        """Add these sources of a run, each with its own lineage."""
        fields = dict(self)
        for source, inherited in sources:
            fields["agents"] = tuple(dict.fromkeys((*fields["agents"], source, *inherited.agents)))
            fields["complete"] &= inherited.complete
            if source.role in (PARENT, JUDGE):
                fields[source.role] = source
        return type(self)(**fields)
