"""Agents under the names that a job's result gives them."""

from typing import Any, NamedTuple

from stormagents.agent import Agent, as_agent
from stormenv.core.generator import seed_key


class Entrant(NamedTuple):
    name: str
    """The spec as the user typed it, or an object's own name."""
    agent: Agent

    @classmethod
    def of(cls, given: Any) -> "Entrant":
        agent = as_agent(given)
        return cls(agent.name, agent)

    def for_chunk(self, seed: int, chunk: str) -> "Entrant":
        """An agent that may keep a generator is made anew, so that it plays this chunk alike in any process."""
        remake = self.agent.remake
        return Entrant(self.name, remake(seed_key(seed, chunk) % 2**31)) if remake else self
