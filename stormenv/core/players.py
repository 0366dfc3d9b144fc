"""Asking agents for their actions in a batch. An agent here is a `stormagents.Agent`."""

from collections.abc import Iterator
from typing import Any

from stormenv.core.batch import Batch
from stormenv.io import IllegalAction
from stormenv.jit import Array


class Fault(IllegalAction):
    """A user's agent raised an error or broke the rules. `row` is the position that it was asked about."""

    def __init__(self, row: int, what: str) -> None:
        super().__init__(what)
        self.row = int(row)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, (self.row, str(self))


class Players:
    """The players in a batch's games. An agent with memory has one for each seat, begun at its first decision."""

    def __init__(self) -> None:
        self.by_row: dict[int, dict[int, Any]] = {}

    def ask(self, agent: Any, batch: Batch, rows: Array) -> Array:
        """Return the agent's action in each of these rows. A `Fault` names its row of the batch."""
        try:
            if not agent.has_memory:
                return agent.act_batch(batch, rows)
            players = list(self._each(agent, batch, rows))
            return agent.act_together(players, batch.seen(rows), batch.noise_keys(rows, agent.key))
        except Fault as fault:
            fault.row = int(rows[fault.row])
            raise

    def end(self, batch: Batch, rows: Array) -> None:
        """Tell the players of these games that they are over, or are about to be dealt again."""
        for row in rows.tolist() if self.by_row else ():
            for player in self.by_row.pop(row, {}).values():
                player.end(batch.state(row).returns())

    def _each(self, agent: Any, batch: Batch, rows: Array) -> Iterator[Any]:
        for row, seat in zip(rows.tolist(), batch.to_move[rows].tolist(), strict=True):
            seated = self.by_row.setdefault(row, {})
            if seat not in seated:
                seated[seat] = agent.begin(seat)
            yield seated[seat]
