"""Agents as the evaluator holds them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stormagents.agent import KeyedAgent
from stormenv.core.generator import seed_key


@dataclass(frozen=True)
class Entrant:
    """An agent, with the name that the user gave it.

    A keyed agent plays a game the same way wherever and whenever it is played. Any other may keep a generator, so it
    is made anew for each chunk of games, or else, if there is no way to make it, plays all the chunks in order.
    """

    name: str
    agent: Any
    make: Callable[[int], Any] | None = None
    """Another agent like this one, from a seed."""

    @classmethod
    def of(cls, agent: Any) -> "Entrant":
        name = getattr(agent, "name", None)
        return cls(name if isinstance(name, str) and name != "agent" else type(agent).__name__, agent)

    @property
    def plays_in_any_order(self) -> bool:
        return isinstance(self.agent, KeyedAgent) or self.make is not None

    def for_chunk(self, seed: int, chunk: str) -> Any:
        if self.make is None or isinstance(self.agent, KeyedAgent):
            return self.agent
        return self.make(seed_key(seed, chunk) % 2**31)

    def about(self) -> dict[str, Any]:
        about = getattr(self.agent, "about", None)
        return dict(about()) if callable(about) else {"name": self.name}
