"""What a game may tell the turn planner, a value network and a policy that sees successors.

Every part is optional.
"""

import functools
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from stormenv.core.blocks import Axis, Blocks
from stormenv.jit import Record, hook, kernel


@hook
def is_valued(state: Record, rules: Record) -> Any:
    """Whether a value is learnt for this chance node. If not, the planner averages over its outcomes."""


@hook
def has_open_offer(state: Record, rules: Record) -> Any:
    """Whether one seat is building an offer, or another is about to answer it."""


@hook
def fill_offer(state: Record, rules: Record) -> Any:
    """If the open offer asks for nothing yet, make it ask for all that the partner could give. Say whether it did."""


@hook
def close_offer(state: Record, rules: Record, accepted: bool) -> Any:
    """End the open offer as it stands, as if it were accepted or rejected, and return the seat that it was made to."""


@hook
def worth_trying(state: Record, rules: Record, root: Record, block: int, index: int) -> Any:
    """Whether a plan that began at `root` should try this legal action. Some action must be."""


@kernel
def always(state: Record, rules: Record) -> bool:
    return True


@kernel
def never(state: Record, rules: Record) -> bool:
    return False


@kernel
def leave_open(state: Record, rules: Record, accepted: bool) -> int:
    return state.to_move


@kernel
def any_action(state: Record, rules: Record, root: Record, block: int, index: int) -> bool:
    return True


@dataclass(frozen=True, kw_only=True, eq=False)
class ValueEncoding:
    """How one seat stands, for a network that compares the seats. It may leave out what a policy would need."""

    name: str
    features: type[Blocks]
    axes: Callable[[Any], Mapping[str, Axis]]
    observe: Callable[..., None]
    """A kernel like the game's own `observe`. It is asked only about seats that are still playing."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Planning:
    """A game's `Definition.planning`. The kernels are those of the hooks above."""

    encodings: tuple[ValueEncoding, ...] = ()
    """Oldest first. Without any, a value network reads each seat's ordinary observation."""
    is_valued: Callable[..., bool] = always
    has_open_offer: Callable[..., bool] = never
    fill_offer: Callable[..., bool] = never
    close_offer: Callable[..., int] = leave_open
    worth_trying: Callable[..., bool] = any_action


@functools.cache
def planning_of(definition: Any) -> Planning:
    """A game's `Planning`, whose kernels from now on answer the hooks."""
    given = definition.planning
    planning = pkgutil.resolve_name(given) if isinstance(given, str) else given or Planning()
    for each in (is_valued, has_open_offer, fill_offer, close_offer, worth_trying):
        each.register(definition.state.dtype, getattr(planning, each.__name__))
    return planning
