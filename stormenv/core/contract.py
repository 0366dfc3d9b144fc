"""What a game supplies. The environments, the batch, search and the solver reach a game through this alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stormenv.core.blocks import Axis, Blocks
from stormenv.core.constants import MAX_BLOCKS, MAX_MOVES
from stormenv.core.encoding import View
from stormenv.core.fields import StateFields
from stormenv.core.options import Options
from stormenv.jit import Record, hook, kernel, record


@hook
def start(state: Record, rules: Record) -> None:
    """Turn a state of zeros into the first node."""


@hook
def legal_actions(state: Record, rules: Record, moves: Record) -> None:
    """At a decision, `allow` each legal action once."""


@hook
def chance_outcomes(state: Record, rules: Record, moves: Record) -> None:
    """At a chance node, say which stream to `draw_on` and `weigh` each outcome."""


@hook
def apply_action(state: Record, rules: Record, block: int, index: int) -> None:
    """Play a legal action and go on to the next node.

    Clear every field that no longer matters: the solver knows a position by its bytes.
    """


@hook
def apply_outcome(state: Record, rules: Record, block: int, index: int) -> None:
    """The same for an outcome of chance."""


@hook
def is_out(state: Record, rules: Record, seat: int) -> Any:
    """Whether the seat has left a game that goes on, so that its return is final."""


@hook
def final_return(state: Record, rules: Record, seat: int) -> Any:
    """The return of a seat that is out, or of any seat at the end."""


@hook
def observe(state: Record, rules: Record, seat: int, view: View) -> None:
    """`show` all that the seat may know of the position, at any node."""


@hook
def potential(state: Record, rules: Record, seat: int) -> Any:
    """A rough measure of how well the seat stands, on the scale of returns, for reward shaping."""


@hook
def resample(state: Record, rules: Record, seat: int, key: int) -> None:
    """Deal again all that the seat cannot see, as chance would, with numbers from `random_below` and this key.

    The result must follow from the key and from what the seat knows, and from nothing else.
    """


@hook
def prefetch_scenario(state: Record, rules: Record) -> None:
    """With `scenarios`: `prefetch` what the state's next step will read of its own. A batch calls it a row ahead."""


@kernel
def nothing_to_prefetch(state: Record, rules: Record) -> None:
    pass


@kernel
def nobody_is_out(state: Record, rules: Record, seat: int) -> bool:
    return False


@kernel
def nothing_is_hidden(state: Record, rules: Record, seat: int, key: int) -> None:
    pass


def rules_record(game_id: str, /, **fields: Any) -> np.dtype:
    """The record in which kernels read a game's options. The core fills in the fields that it adds here."""
    return record(
        f"{game_id} rules",
        num_players=np.int16,
        action_start=(np.int16, MAX_BLOCKS),
        action_block=(np.int16, MAX_MOVES),
        outcome_start=(np.int16, MAX_BLOCKS),
        outcome_block=(np.int16, MAX_MOVES),
        **fields,
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class Secrets:
    """A `Definition.secrets`: what a game in which some seats know more than others adds."""

    resample: Callable[..., None]
    """The kernel of the hook above."""
    disguise: Callable[[Any, str, int], str]
    """Given (the `State` before it, a move's name, a seat): the name that the seat is told, such as "card:hidden"."""
    in_use: Callable[[Any], bool] = lambda options: True
    """Whether these options hide anything."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Definition:
    """One version of one game. The kernels are those of the hooks above."""

    name: str
    version: int = 0
    cooperative: bool = False
    """Every seat gets the team's score. Otherwise returns are `share_of_win`."""

    options: type[Options]
    rules: np.dtype
    write_rules: Callable[[Any, Record], None]
    """Copy the options, and any tables worked out from them, into the rules record."""
    scenarios: Callable[[Any], Sequence[Any]] | None = None
    """For a game in which chance picks the scenario: given the options, those of each scenario.

    Each gets a rules record, and they lie side by side. Hooks are given the first, and reach another by `sibling`.
    """
    state: StateFields
    check: Callable[[Record, Record], None]
    """Given (state, rules) from a file, `require` whatever the kernels rely on beyond each field's range."""

    actions: type[Blocks]
    outcomes: type[Blocks]
    features: type[Blocks]
    axes: Callable[[Any], Mapping[str, Axis]]
    """The axes that the blocks' patterns name, for these options. They must not depend on the number of players."""
    left_out: Callable[[Any], Iterable[Blocks]] = lambda options: ()
    """The blocks of actions, outcomes and features that these options do without. They take no ids and no cells."""

    start: Callable[..., None]
    legal_actions: Callable[..., None]
    chance_outcomes: Callable[..., None]
    apply_action: Callable[..., None]
    apply_outcome: Callable[..., None]
    final_return: Callable[..., float]
    observe: Callable[..., None]
    is_out: Callable[..., bool] = nobody_is_out
    potential: Callable[..., float] | None = None
    prefetch_scenario: Callable[..., None] = nothing_to_prefetch

    most_moves: Callable[[Any], int] = lambda options: 10_000_000
    """No game with these options has more actions and outcomes in all. OpenSpiel asks for it, and for the next."""
    score_range: Callable[[Any], tuple[float, float]] = lambda options: (-10_000, 10_000)
    """The lowest and the highest return of a `cooperative` game."""

    secrets: Secrets | None = None
    """With it, `describe` and `draw` take the seat that looks as a second argument, which is None to show everything.

    `tell` is then given the move's name as that seat is told it.
    """

    planning: Any = None
    """A `Planning`, which helps value learning. As "module:name" it is imported only when that is used."""

    describe: Callable[..., str] | None = None
    """A `State` as text. Without it, the fields are listed."""
    tell: Callable[[Any, str], str] | None = None
    """A sentence for the named move, given the `State` before it."""
    explain: Callable[[Any, str, dict[str, Any]], str] | None = None
    """A sentence for each `report` that the rules make, given the `State` at that moment, its kind and its facts."""
    ending: Callable[[Any], str] | None = None
    """A few words on how a finished game ended, from a small fixed set."""
    draw: Callable[..., Any] | str | None = None
    """A `State` as a `Scene`. As "module:function" it is imported only when a picture is asked for."""

    def __post_init__(self) -> None:
        hooks = (start, legal_actions, chance_outcomes, apply_action, apply_outcome, final_return, observe, is_out)
        for each in (*hooks, prefetch_scenario, *[potential] * bool(self.potential)):
            each.register(self.state.dtype, getattr(self, each.__name__))
        resample.register(self.state.dtype, self.secrets.resample if self.secrets else nothing_is_hidden)

    @property
    def id(self) -> str:
        """The name with its version, such as "pig-v0"."""
        return f"{self.name}-v{self.version}"
