"""Agents with memory. Such an agent has `begin(seat)`, which gives the object that plays one seat of one game."""

from collections.abc import Iterable, Iterator
from typing import Any

from stormenv.core.asking import trusted
from stormenv.core.batch import Batch
from stormenv.core.game import State
from stormenv.io import require, short_repr
from stormenv.jit import Array


def has_memory(agent: Any) -> bool:
    return callable(getattr(agent, "begin", None))


def begun(agent: Any, seat: int) -> Any:
    player = agent.begin(seat)
    require(callable(getattr(player, "act", None)), f"begin(seat) gave {short_repr(player)}, which has no act(state)")
    return player


def end(players: Iterable[Any], state: State) -> None:
    """Tell players that their game was left in this position."""
    for player in players:
        if hasattr(player, "end"):
            player.end(state.returns())


class Players:
    """The players in a batch's games. Each is begun at its seat's first decision."""

    def __init__(self) -> None:
        self.by_row: dict[int, dict[int, Any]] = {}

    def of(self, agent: Any, batch: Batch, rows: Array) -> Any:
        """What to `ask` about these rows, once: the agent itself, unless it has memory."""
        if not has_memory(agent):
            return agent
        return _Together(self, agent) if hasattr(agent, "act_together") else _InTurn(self.each(agent, batch, rows))

    def each(self, agent: Any, batch: Batch, rows: Array) -> Iterator[Any]:
        for row, seat in zip(rows.tolist(), batch.to_move[rows].tolist(), strict=True):
            seated = self.by_row.setdefault(row, {})
            if seat not in seated:
                seated[seat] = begun(agent, seat)
            yield seated[seat]

    def end(self, batch: Batch, rows: Array) -> None:
        """These games are over, or are about to be dealt again."""
        for row in rows.tolist() if self.by_row else ():
            if row in self.by_row:
                end(self.by_row.pop(row).values(), batch.states[row])


class _InTurn:
    def __init__(self, players: Iterator[Any]) -> None:
        self.players = players

    def act(self, state: State) -> Any:
        return next(self.players).act(state)


class _Together:
    """For our own networks, which decide for many players in one call."""

    def __init__(self, players: Players, agent: Any) -> None:
        self.players, self.agent = players, agent

    @trusted
    def act_batch(self, batch: Batch, rows: Array) -> Array:
        players = list(self.players.each(self.agent, batch, rows))
        return self.agent.act_together(players, batch.states[rows], batch.noise_keys(rows, self.agent.key))
