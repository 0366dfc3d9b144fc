"""Who may take a seat. A page picks from these names, and so can never name a file or a module of its own."""

import functools
import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from stormagents.agent import Agent
from stormagents.api import specs
from stormagents.baselines import scripts_for
from stormagents.search.solver import Limits, Unsolvable, solve
from stormenv import Game
from stormenv.io import InputError, short_repr, suggest

PERSON = "person"
OPTIMAL = "optimal"
EXPERT = "expert"
BUNDLED = ("ppo", EXPERT)
SEARCHERS = ("mcts:100", "mcts:1000")
SOLVER_LIMITS = Limits(states=1_000_000, megabytes=250)
_GAMES_KEPT = 8


@dataclass
class _Agents:
    """The agents for one game with one set of options."""

    names: list[str] = field(default_factory=list)
    untrained: list[str] = field(default_factory=list)
    loaded: dict[str, Agent] = field(default_factory=dict)
    lock: threading.RLock = field(default_factory=threading.RLock)


class Roster:
    """The baselines, the bundled agents, and the specs that were named on the command line."""

    def __init__(self, named: Sequence[str] = (), *, deterministic: bool = False, trust: bool = False) -> None:
        self.named = list(dict.fromkeys(named))
        self._load = functools.partial(specs.load, deterministic=deterministic, trust=trust)
        self._by_game = functools.lru_cache(_GAMES_KEPT)(lambda game_id, options: _Agents())

    def names(self, game: Game) -> list[str]:
        """The agents that can play this game, with the default opponent first."""
        agents = self._agents_for(game)
        with agents.lock:
            if not agents.names:
                named = [name for name in self.named if self._can_play(name, game)]
                scripts = [name.removesuffix("-v0") for name in reversed(scripts_for(game))]
                bundled = [name for name in BUNDLED if specs.has_bundled(game, name)]
                solver = [OPTIMAL] * _is_small(game)
                agents.untrained = [name for name in named if _learnt_other_rules(self._loaded(name, game), game)]
                agents.untrained += [name for name in bundled if name not in named and not specs.has_learnt(game, name)]
                agents.names = list(dict.fromkeys([*named, *bundled, *scripts, *solver, *SEARCHERS]))
            return agents.names

    def judge(self, game: Game) -> str | None:
        """The agent whose values can be believed in this game: the exact solver, or an expert that learnt its rules."""
        if OPTIMAL in self.names(game):
            return OPTIMAL
        return EXPERT if EXPERT in self.names(game) and EXPERT not in self.untrained(game) else None

    def adviser(self, game: Game) -> str:
        """The agent that gives hints unless another is chosen."""
        named = [name for name in self.named if name in self.names(game)]
        return named[0] if named else self.judge(game) or best_script(game)

    def untrained(self, game: Game) -> list[str]:
        """The networks that can play this game, but learnt under other options."""
        self.names(game)
        return self._agents_for(game).untrained

    def misfits(self, game: Game) -> list[str]:
        """The named and bundled agents that cannot play this game."""
        return [name for name in dict.fromkeys([*self.named, *BUNDLED]) if name not in self.names(game)]

    def nearest(self, name: str, game: Game) -> str:
        """The agent that a replay names, if it is here, and otherwise the default opponent."""
        known, short = self.names(game), name.removesuffix("-v0") if name in scripts_for(game) else name
        return next((each for each in (name, short) if each in known), known[0])

    def check_named(self, game: Game) -> None:
        """Load each named agent now, for its own game if it has another, so that a wrong name is told at once."""
        for name in self.named:
            own = specs.game_of(name)
            self._loaded(name, own if own and own.id != game.id else game)

    def default_seats(self, game: Game) -> list[str]:
        return [PERSON, *self.names(game)[:1] * (game.num_players - 1)]

    def checked_seats(self, game: Game, seats: Sequence[str]) -> list[str]:
        if len(seats) != game.num_players:
            raise InputError(f"the game has {game.num_players} seats, and {len(seats)} were named")
        for name in set(seats) - {PERSON}:
            self.agent(name, game)
        return list(seats)

    def agent(self, name: str, game: Game) -> Agent:
        if name not in (known := self.names(game)):
            fault = "cannot play this game with these options" if name in self.named else "is not an agent here"
            raise InputError(f"{short_repr(name)} {fault}; {suggest(name, known)}")
        return self._loaded(name, game)

    def _can_play(self, name: str, game: Game) -> bool:
        if name.strip().lower().removesuffix("-v0") == OPTIMAL and name not in self._agents_for(game).loaded:
            return _is_small(game)  # only the command line may ask for a large game to be solved
        try:
            self._loaded(name, game)
        except InputError:
            return False
        return True

    def _loaded(self, name: str, game: Game) -> Agent:
        agents = self._agents_for(game)
        with agents.lock:
            if name not in agents.loaded:
                agents.loaded[name] = self._load(name, game)
            return agents.loaded[name]

    def _agents_for(self, game: Game) -> _Agents:
        return self._by_game(game.id, json.dumps(game.options_dict()))


def best_script(game: Game) -> str:
    return scripts_for(game)[-1].removesuffix("-v0")


def _learnt_other_rules(agent: Agent, game: Game) -> bool:
    return bool(game.changes_from(agent.about().get("trained_options", {})))


def _is_small(game: Game) -> bool:
    if not game.cooperative:
        return False
    try:
        solve(game, SOLVER_LIMITS)
    except Unsolvable:
        return False
    return True
