"""The interface that all code uses to call an agent, and `as_agent`, which gives that interface to a user's object."""

import contextlib
import functools
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from stormagents.imports import raised
from stormenv import Batch, Game, State, StateArray
from stormenv.core.blocks import move_array
from stormenv.core.generator import mix, seed_key
from stormenv.core.players import Fault
from stormenv.io import InputError, as_id, require, short_repr
from stormenv.jit import Array

Value = Callable[[StateArray], Array]
"""A value function. It gives each seat's expected return in each position, in shape (len(states), num_players)."""

_TOLERANCE = 1e-4


class Agent:
    """A player of one game, as `stormagents.load` returns it.

    `act` and `probabilities` take one position, and `act_batch` takes rows of a batch. In a game with secrets, each of
    them first resamples the position for the deciding seat, so the agent never reads what that seat cannot see.

    Your own agent needs only `act(state)`, and need not inherit from this class. The built-in agents implement
    `decide`, and where they can also `distributions`, `values` and `begin`.
    """

    name = "agent"
    """The full spec, with its version."""
    deterministic: bool | None = None
    """Whether it takes its likeliest action in place of a sample, or None if it has no such setting."""
    is_reproducible = True
    """Whether it plays a game in the same way whatever it played before, so that workers can share its games."""
    remake: Callable[[int], "Agent"] | None = None
    """Builds another such agent from a seed. A job uses it to give each chunk of games an agent of its own."""
    is_remote = False
    """Whether each decision is a request to a model. Such an agent plays in the job's own process."""
    values_chance_nodes = False
    """Whether its `values` also hold at chance nodes. A critic's hold only at decisions."""
    planner: Any = None
    """The `Planner` that chooses its moves, if it has one."""

    if TYPE_CHECKING:  # only scripts have weights, and only `optimal` has action values
        weights: Any

        def action_values(self, state: State) -> dict[int, float]: ...

    def __init__(self, game: Any = None, seed: int = 0) -> None:
        self.game: Game = game
        self.key = seed_key(seed, "agent")
        self._calls = 0

    def act(self, state: State) -> int:
        """Return the id of a legal action."""
        self._calls += 1
        return int(self.decide(self.alone(state), np.array([mix(self.key, self._calls)]))[0])

    def act_batch(self, batch: Batch, rows: ArrayLike) -> Array:
        """Return an action for each of these rows. The choice in one game does not depend on the other games."""
        self.check_game(batch.game)
        keys = batch.noise_keys(rows, self.key)  # which checks the rows
        return self.decide(batch.seen(rows), keys)

    def probabilities(self, state: State) -> Array:
        """Return the probability with which `act` takes each action id."""
        return self.distributions(self.alone(state))[0]

    def about(self) -> dict[str, Any]:
        """Return what a result must record about this agent, in JSON's types."""
        return {"name": self.name}

    def decide(self, states: StateArray, keys: Array) -> Array:
        """Choose an action in each of `states`, which have been resampled. A row's key is all of its randomness."""
        raise NotImplementedError(f"{type(self).__name__} has no act(state)")

    def distributions(self, states: StateArray) -> Array:
        """Return the probabilities with which `decide` chooses, in shape (len(states), num_actions)."""
        raise InputError(f"{self.name} has no probabilities(state)")

    def values(self, states: StateArray) -> Array:
        """Return each seat's expected return, in shape (len(states), num_players). This method is a `Value`."""
        raise InputError(f"{self.name} has no values(states)")

    def begin(self, seat: int) -> "Agent":
        """Return the player of one seat in one game. An agent without memory is its own player."""
        return self

    def act_together(self, players: Sequence[Any], states: StateArray, keys: Array) -> Array:
        """Take one decision for each of the players that `begin` gave."""
        return one_by_one(states, lambda row: players[row].act(states[row]))

    def end(self, returns: Any) -> None:
        """Tell a player that its game is over."""

    @functools.cached_property
    def has_probabilities(self) -> bool:
        return type(self).distributions is not Agent.distributions

    @functools.cached_property
    def has_values(self) -> bool:
        return type(self).values is not Agent.values

    @functools.cached_property
    def has_memory(self) -> bool:
        return type(self).begin is not Agent.begin

    @functools.cached_property
    def is_native(self) -> bool:
        """Whether it implements `decide`. A user's subclass that implements `act` goes through `as_agent`."""
        return type(self).decide is not Agent.decide and type(self).act is Agent.act

    def job(self) -> contextlib.AbstractContextManager[Any]:
        """Return a context that a job enters before its games, and leaves once its result is saved."""
        return contextlib.nullcontext()

    def for_games(self, batch: Batch) -> "Agent":
        """Return the agent that plays a batch which has just been dealt. It is told of each step through `follow`."""
        return self

    def follow(self, rows: Array, actions: Array) -> None:
        """Hear the actions that are about to be played, by any seat."""

    def check_game(self, game: Game) -> None:
        """Refuse a game that this agent cannot play, since compiled code would misread it."""
        if game.id != self.game.id:
            raise InputError(f"{self.name} was loaded for {self.game.id}, and cannot play {game.id}")

    def alone(self, state: State) -> StateArray:
        """Check one decision and resample it. The sample depends only on what the deciding seat sees."""
        self.check_game(state.game)
        require(state.to_move >= 0, f"{self.name} can only act when a seat is to move")
        if state.game.has_secrets:
            state = state.resample(state.to_move, zlib.crc32(state.observation(state.to_move).tobytes()))
        return StateArray(state.game, [state])


def as_agent(given: Any, name: str | None = None, methods: Sequence[str] = ("act", "begin")) -> Agent:
    """Wrap your own object as an `Agent`. It needs one of `methods`, and gets `name` if it has none of its own."""
    if isinstance(given, Agent) and given.is_native:
        return given
    if isinstance(given, type) or not any(_method(given, each) for each in methods):
        raise InputError(f"expected a spec such as 'heuristic' or an object with `act(state)`, not {short_repr(given)}")
    return _Adapter(given, name or type(given).__name__)


def _method(given: Any, name: str) -> Any:
    """The object's method of that name, or None if it has none or has only the default of `Agent`."""
    method = getattr(given, name, None)
    owner = getattr(method, "__self__", None)
    if isinstance(owner, Agent) and getattr(method, "__func__", None) is getattr(Agent, name):
        is_real = owner.has_probabilities if name == "probabilities" else name in ("act", "act_batch", "about")
        return method if is_real and owner is not given else None  # it may be borrowed from an agent of ours
    return method if callable(method) else None


class _Adapter(Agent):
    """A user's object. It is handed only copies, with dice of their own, and whatever it returns is checked."""

    is_native = True
    is_reproducible = False  # it may keep a generator

    def __init__(self, inner: Any, name: str) -> None:
        super().__init__(game if isinstance(game := getattr(inner, "game", None), Game) else None)
        own_name = getattr(inner, "name", None)
        self.name = own_name if isinstance(own_name, str) and own_name != Agent.name else name
        self.has_memory, self.has_values = (bool(_method(inner, each)) for each in ("begin", "values"))
        self.has_probabilities = bool(_method(inner, "probabilities")) and not self.has_memory
        self.inner = inner

    def act(self, state: State) -> int:
        return self.inner.act(state)

    def act_batch(self, batch: Batch, rows: ArrayLike) -> Array:
        rows = batch.deciding_rows(rows)
        if not _method(self.inner, "act_batch"):
            return self.decide(batch.seen(rows), rows)
        return all_at_once(batch.seen(rows), lambda part: self.inner.act_batch(batch.for_agent(rows[part]), rows[part]))

    def decide(self, states: StateArray, keys: Array) -> Array:
        positions = list(states)
        return one_by_one(states, lambda row: self.inner.act(positions[row]))

    def probabilities(self, state: State) -> Array:
        return self.inner.probabilities(state)

    def distributions(self, states: StateArray) -> Array:
        given = np.empty((len(states), size := states.game.num_actions))
        for row, state in enumerate(states):
            with blaming(row):
                answer = self.inner.probabilities(state)
            try:
                given[row] = np.array(answer, float).reshape(size)
            except (TypeError, ValueError):
                raise Fault(row, f"gave probabilities that are not an array of {size} numbers, by action id") from None
        return _normalised(states, given)

    def values(self, states: StateArray) -> Array:
        values = np.asarray(self.inner.values(states), float)
        is_sound = values.shape == (len(states), states.game.num_players) and np.isfinite(values).all()
        require(is_sound, f"{self.name} must give a finite value for each position and seat")
        return values

    def begin(self, seat: int) -> Agent:
        if not self.has_memory:
            return self
        with blaming(0):
            player = self.inner.begin(seat)
        require(hasattr(player, "act"), f"begin(seat) gave {short_repr(player)}, which has no act(state)")
        return as_agent(player, self.name)

    def end(self, returns: Any) -> None:
        if end := _method(self.inner, "end"):
            end(returns)

    def about(self) -> dict[str, Any]:
        return {"name": self.name, **(_method(self.inner, "about") or dict)()}

    def check_game(self, game: Game) -> None:
        """A user's object may play any game."""

    def __getattr__(self, name: str) -> Any:
        """The object's other attributes can still be read and set."""
        if name == "inner" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.inner, name)

    def __setattr__(self, name: str, value: Any) -> None:
        is_ours = "inner" not in vars(self) or name in vars(self) or name in ("remake", "is_reproducible")
        (super().__setattr__ if is_ours else self.inner.__setattr__)(name, value)


@contextlib.contextmanager
def blaming(row: int) -> Iterator[None]:
    """Turn whatever a user's code raises into a `Fault` in this row."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise Fault(row, raised(error)) from error


def one_by_one(states: StateArray, answer: Callable[[int], Any]) -> Array:
    """Ask a user's code for each row's action, by id or by name. It is asked no more after its first fault."""
    masks, actions = states.masks(), np.empty(len(states), np.int64)
    for row in range(len(states)):
        with blaming(row):
            given = answer(row)
        actions[row] = states.game.actions.id_of(given)
        if actions[row] < 0 or not masks[row, actions[row]]:
            raise _illegal(states, row, given)
    return actions


def all_at_once(states: StateArray, answer: Callable[[Array], Any], rows: Array | None = None) -> Array:
    """Ask a user's code for the actions of many rows in one call. If it raises, halve them to find the cause."""
    rows = np.arange(len(states)) if rows is None else rows
    try:
        with blaming(int(rows[0]) if len(rows) else 0):
            given = move_array(answer(rows))
    except Fault:
        for half in np.array_split(rows, 2) if len(rows) > 1 else ():
            all_at_once(states, answer, half)
        raise
    if given.shape != rows.shape:
        raise Fault(0, f"gave an array of shape {given.shape} for {len(rows)} games")
    actions = states.game.actions.ids_of(given)
    is_action = (actions >= 0) & (actions < states.game.num_actions)
    if not (is_legal := is_action & states.masks()[rows, actions * is_action]).all():
        raise _illegal(states, int(rows[is_legal.argmin()]), given[is_legal.argmin()])
    return actions


def _illegal(states: StateArray, row: int, given: Any) -> Fault:
    is_move = isinstance(given, str) or as_id(given) is not None
    kind = "played an illegal move" if is_move else "gave something that is not an action's id or name"
    return Fault(row, f"{kind}: {states[row].refusal(given)}")


def _normalised(states: StateArray, given: Array) -> Array:
    """Check that each row is a distribution over its legal actions, and remove its rounding error."""
    kept = np.where(states.masks(), given, 0.0)
    totals = kept.sum(axis=1)
    sound = (abs(totals - 1) <= _TOLERANCE) & (abs(given - kept).sum(axis=1) <= _TOLERANCE) & (kept >= 0).all(axis=1)
    if not sound.all():
        row = int(sound.argmin())
        listed = ", ".join(f"{name} {p:.4g}" for name, p in zip(states.game.action_names, given[row], strict=True) if p)
        rule = "must be 0 or more and sum to 1 over the legal actions"
        raise Fault(row, f"gave probabilities that are not a distribution ({listed or 'only zeros'}); they {rule}")
    return kept / totals[:, None]
