"""Keeping a benchmark's test opponents out of training."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from stormagents.agent import Agent
from stormagents.nets.lineage import Lineage
from stormagents.training.learner import Setup
from stormenv.io import Document

_DEPTH = 3
"""How far inside a user's agent we look for agents that it wraps."""


def refuse_leaks(setup: Setup, document: Document, held_out: Sequence[str]) -> None:
    """Refuse a config whose opponents, teacher, judge or start are held out, or descend from an agent that is."""
    sources = [(key, spec, *ancestry(setup.agents[spec])) for spec, key in setup.config.agent_specs().items()]
    if setup.init_from:
        start, lineage = str(setup.config.init_from), setup.init_from.metadata.lineage
        sources.append((("init_from",), start, [start, *(each.name for each in lineage.agents)], lineage.complete))
    for key, spec, names, is_complete in sources:
        if reason := leak(spec, names, held_out):
            raise document.error(key, reason)
        if not is_complete:
            reason = "does not record all that it learnt from, so it may descend from a test opponent"
            raise document.error(key, f"{spec} {reason}, which are held out of training")


def leak(spec: str, names: Sequence[str], held_out: Sequence[str]) -> str | None:
    """Say why an agent with these ancestors is refused, if it is. Every version of a held-out agent counts."""
    bare = "|".join(re.escape(re.sub(r"-v\d+$", "", each)) for each in held_out)
    for name in names:
        if found := re.search(rf"(?:^|[:\s])((?:{bare})(?:-v\d+)?)(?:$|\s)", name, re.IGNORECASE):
            rule = f"every version of the test opponents ({', '.join(held_out)}) is held out of training"
            return f"{spec} is or descends from {found[1]}, and {rule}"
    return None


def ancestry(agent: Agent) -> tuple[list[str], bool]:
    """Give the names of an agent, of those that it wraps and of all their ancestors, and whether none is missing."""
    agents = list(_agents_in(agent, _DEPTH))
    lineages = [Lineage(**each.about().get("lineage", {})) for each in agents]
    names = [each.name for each in agents] + [source.name for each in lineages for source in each.agents]
    return names, all(each.complete for each in lineages)


def _agents_in(value: Any, depth: int) -> Iterator[Agent]:
    if isinstance(value, Agent):
        yield value
    if depth:
        parts = value if isinstance(value, list | tuple | dict) else getattr(value, "__dict__", {})
        for part in parts.values() if isinstance(parts, dict) else parts:
            yield from _agents_in(part, depth - 1)
