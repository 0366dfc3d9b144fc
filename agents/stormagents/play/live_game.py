"""One game that people play or watch, with every position that it has passed through."""

import secrets
import time
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from stormagents.agent import KeyedAgent
from stormagents.play.roster import PERSON, Roster
from stormagents.text.story import guide_of, told
from stormenv import CHANCE, TERMINAL, Game, State
from stormenv.core import engine
from stormenv.core.generator import seed_key
from stormenv.core.players import begun, end, has_memory
from stormenv.io import IllegalAction, InputError
from stormenv.jit import Record, new_record
from stormenv.replays import Replay

_UNKNOWN = "unknown"


class Node(NamedTuple):
    state: State
    deal: Record
    """How many dice have been used. It is kept with each position, so undoing a move does not change the dice."""
    move: str
    """The move that led here."""
    midway: bool = False
    """It is inside a run of actions that a person made at once."""
    previous: "Node | None" = None

    def after(self, move: int | str | None, *, midway: bool = False) -> "Node":
        """The next node. With no move, chance plays or the only legal action is taken."""
        state, deal = self.state.clone(), self.deal.copy()
        if (due := engine.automatic_move(state.record, state.game.rules, deal)) >= 0:
            move = due if move is None else move
        elif state.to_move != TERMINAL:
            deal.decisions[state.to_move] += 1
        state.apply(move)  # type: ignore[arg-type]
        return Node(state, deal, move if isinstance(move, str) else self.state.move_names[move], midway, self)  # type: ignore[index]

    def player_of(self, agent: Any) -> Any:
        """The agent or, if it has memory, a new player that has been asked about this seat's earlier decisions."""
        if not has_memory(agent):
            return agent
        seat, node, earlier = self.state.to_move, self.previous, []
        while node is not None:
            if node.state.to_move == seat and len(node.state.legal_actions()) > 1:
                earlier.append(node)
            node = node.previous
        player = begun(agent, seat)
        for node in reversed(earlier):
            node._answer(player)
        return player

    def choice_of(self, agent: Any) -> int:
        """What the agent plays here."""
        return self._answer(self.player_of(agent))

    def _answer(self, agent: Any) -> int:
        """A keyed agent draws its noise as in a batch, so it repeats after an undo."""
        if not isinstance(agent, KeyedAgent):
            choice = agent.act(self.state.clone())
            if (action := self.state.game.actions.id_of(choice)) not in self.state.legal_actions():
                raise self.state.refusal(choice)
            return action
        key = engine.noise_key(self.deal, self.state.to_move, agent.key)
        return int(agent.decide(agent.alone(self.state), np.array([key]))[0])


class LiveGame:
    """The dice are those of `env.reset(seed=seed)`. Chance and forced decisions play themselves."""

    def __init__(self, roster: Roster, game: Game, seats: Sequence[str], seed: int | None = None) -> None:
        self.roster, self.game, self.seats = roster, game, list(seats)
        self.seed = secrets.randbelow(1_000_000) if seed is None else seed
        self.only_watched = False
        """It is a record of others' play, which goes on only in a copy that someone takes over."""
        self.revision = 0
        """It rises with each change, so that a move meant for an older position can be refused."""
        deal = new_record(engine.DEAL)
        engine.shuffle(deal, seed_key(self.seed, "play"), 0)
        self.nodes = [Node(game.new_state(), deal, "")]
        self.guide = guide_of(game)
        self._told: dict[int, str] = {}
        self._players: dict[int, Any] = {}
        """By seat, for agents with memory. An undo forgets them."""

    @classmethod
    def start(cls, roster: Roster, game: Game, seats: Sequence[str], seed: int | None = None) -> Self:
        live = cls(roster, game, roster.checked_seats(game, seats), seed)
        live._settle()
        return live

    @classmethod
    def of_replay(cls, roster: Roster, replay: Replay) -> Self:
        """A saved game goes on if all its players are here. Its notes are only compared with the roster's names."""
        game, seed, seats = replay.game, replay.notes.get("seed"), replay.notes.get("seats")
        if not isinstance(seats, list) or len(seats) != game.num_players:
            seats = [_UNKNOWN] * game.num_players
        live = cls(roster, game, [str(name)[:200] for name in seats], seed if _is_seed(seed) else 0)
        for move in replay.moves:
            live.nodes.append(live.nodes[-1].after(move))
        if set(live.seats) <= {PERSON, *roster.names(game)}:
            live._settle()
        else:
            live.only_watched = True
        return live

    @property
    def state(self) -> State:
        return self.nodes[-1].state

    @property
    def stops(self) -> list[int]:
        """The nodes that a viewer steps through: every decision, and the last."""
        last = len(self.nodes) - 1
        return [index for index, node in enumerate(self.nodes) if node.state.to_move != CHANCE or index == last]

    @property
    def waits_for_person(self) -> bool:
        return not self.only_watched and self.state.to_move >= 0 and self.seats[self.state.to_move] == PERSON

    @property
    def waits_for_agent(self) -> bool:
        return not self.only_watched and self.state.to_move >= 0 and not self.waits_for_person

    @property
    def can_undo(self) -> bool:
        return self._last_choice() is not None

    def node_at(self, stop: int) -> int:
        stops = self.stops
        if not 0 <= stop < len(stops):
            raise InputError(f"there is no position {stop}: this game has positions 0 to {len(stops) - 1}")
        return stops[stop]

    def play(self, moves: Sequence[int | str]) -> None:
        """Play a person's actions in a row: all of them, or if one is illegal, none."""
        if self.only_watched:
            raise IllegalAction("this is a replay; take over to play on from it")
        if self.waits_for_agent:
            raise IllegalAction(f"it is the move of player {self.state.to_move}, who is an agent")
        node, added = self.nodes[-1], []
        for count, move in enumerate(moves, 1):
            if node.state.to_move != self.state.to_move:
                raise IllegalAction(f"only the first {count - 1} of these moves are player {self.state.to_move}'s")
            added.append(node := node.after(move, midway=count < len(moves)))
        self.nodes += added
        self._settle()

    def let_agents_play(self, seconds: float = 0.0) -> None:
        """Let agents move until a person must, or the time is up. At least one does."""
        deadline = time.monotonic() + seconds
        while self.waits_for_agent:
            name, node = self.seats[self.state.to_move], self.nodes[-1]
            try:
                self.nodes.append(node.after(node._answer(self._player(self.roster.agent(name, self.game)))))
            except Exception as error:  # an agent from the command line is anyone's code, and the game must outlive it
                raise InputError(f"{name} could not move: {error}") from error
            self._settle()
            if time.monotonic() >= deadline:
                return

    def undo(self) -> None:
        """Go back to a person's last choice."""
        if (index := self._last_choice()) is None:
            raise InputError("there is no move to undo")
        del self.nodes[index + 1 :]
        self._told.clear()
        self._players.clear()
        self.revision += 1

    def taken_over(self, stop: int, seats: Sequence[str]) -> "LiveGame":
        """A new game that goes on from one of this one's positions."""
        live = LiveGame(self.roster, self.game, self.roster.checked_seats(self.game, seats), self.seed)
        live.nodes = self.nodes[: self.node_at(stop) + 1]
        live._settle()
        return live

    def told(self, node: int) -> str:
        """The move that led to a node, and what came of it, in words."""
        if node not in self._told:
            self._told[node] = str(told(self.nodes[node - 1].state, self.nodes[node].move))
        return self._told[node]

    def replay(self) -> Replay:
        return Replay(self.game, tuple(node.move for node in self.nodes[1:]), {"seed": self.seed, "seats": self.seats})

    def _player(self, agent: Any) -> Any:
        if has_memory(agent) and self.state.to_move not in self._players:
            self._players[self.state.to_move] = self.nodes[-1].player_of(agent)
        return self._players.get(self.state.to_move, agent)

    def _settle(self) -> None:
        while self.state.to_move == CHANCE or len(self.state.legal_actions()) == 1:
            self.nodes.append(self.nodes[-1].after(None))
        self.revision += 1
        if self.state.to_move == TERMINAL:
            end(self._players.values(), self.state)

    def _last_choice(self) -> int | None:
        if self.only_watched or PERSON not in self.seats:
            return None
        for index in reversed(range(len(self.nodes) - 1)):
            state, midway = self.nodes[index].state, self.nodes[index].midway
            if not midway and len(state.legal_actions()) > 1 and self.seats[state.to_move] == PERSON:
                return index
        return None


def _is_seed(seed: Any) -> bool:
    return type(seed) is int and 0 <= seed < 2**128
