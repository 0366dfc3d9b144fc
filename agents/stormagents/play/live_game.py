"""One game that people play or watch, with every position that it has passed through."""

import secrets
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import platformdirs

from stormagents.agent import Agent
from stormagents.play.nodes import Node
from stormagents.play.roster import PERSON, Roster
from stormagents.text import story
from stormenv import CHANCE, TERMINAL, Game, State
from stormenv.core import engine
from stormenv.core.generator import seed_key
from stormenv.drawing import scene_of
from stormenv.io import IllegalAction, InputError, require
from stormenv.jit import new_record
from stormenv.replays import Replay

_UNKNOWN = "unknown"
_WARNINGS = {
    "undo": "You will keep what you have seen since that move: cards that were drawn or shown, and the dice.",
    "save": "The file holds every player's secrets, and the seed of the dice to come.",
    "take_over": "You will be shown the secrets of any seat that you take, and keep what you have seen so far.",
}


def state_folder() -> Path:
    """The folder in which games are kept after every move."""
    return platformdirs.user_state_path("stormenv")


class LiveGame:
    """The dice are those of `env.reset(seed=seed)`. Chance and forced decisions play themselves."""

    def __init__(self, roster: Roster, game: Game, seats: Sequence[str], seed: int | None = None) -> None:
        self.roster, self.game, self.seats = roster, game, list(seats)
        self.seed = secrets.randbelow(2**60 if game.has_secrets else 1_000_000) if seed is None else seed
        self.only_watched = False
        """It is a record of others' play, which goes on only in a copy that someone takes over."""
        self.own_seats = [seat for seat, name in enumerate(seats) if name == PERSON]
        """The people's seats or, in an evaluation's replay, that of the agent which was evaluated."""
        self.viewer = self.own_seats[0] if game.has_secrets and self.own_seats else None
        """The seat whose view is on show, if anything must be kept from it."""
        self.is_shared = game.has_secrets and len(self.own_seats) > 1
        """People keep secrets from each other, so nothing may be shown until one of them claims the screen."""
        self.revision = 0
        """It rises with each change, so that a move meant for an older position can be refused."""
        self.branch = 0
        """The revision of the last undo. Since then the log has only grown."""
        self.origin = ""
        """The id of the page's game of which this one is a taken-over copy."""
        self._notes: dict[str, Any] = {}
        deal = new_record(engine.DEAL)
        engine.shuffle(deal, seed_key(self.seed, "play"), 0)
        self.nodes = [Node(game.new_state(), deal, "")]
        self.guide = story.guide_of(game)
        self._told: dict[tuple[int, int | None], story.Told] = {}
        self._players: dict[int, Agent] = {}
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
        for seat in range(game.num_players):
            if not live.own_seats and seat == replay.notes.get("agent_seat"):
                live.own_seats, live._notes = [seat], {"agent_seat": seat}
        for move in replay.moves:
            live.nodes.append(live._after(live.nodes[-1], move))
        if set(live.seats) <= {PERSON, *roster.names(game)}:
            live._settle()
        else:
            live.only_watched = True
        return live

    @property
    def state(self) -> State:
        return self.nodes[-1].state

    @property
    def is_over(self) -> bool:
        return self.state.to_move == TERMINAL

    @property
    def stops(self) -> list[int]:
        """The nodes that a viewer steps through: every decision, and the last."""
        last = len(self.nodes) - 1
        return [index for index, node in enumerate(self.nodes) if node.state.to_move != CHANCE or index == last]

    @property
    def waits_for_person(self) -> bool:
        return not self.only_watched and self._is_a_persons(self.nodes[-1])

    @property
    def waits_for_agent(self) -> bool:
        return not self.only_watched and self.state.to_move >= 0 and not self.waits_for_person

    @property
    def waits_for_handover(self) -> bool:
        """Another person is to move than the one whose secrets are on show."""
        return self.waits_for_person and self.viewer not in (None, self.state.to_move)

    @property
    def claimants(self) -> list[int]:
        """The seats that may claim the screen: that of the person to move, or else any person's."""
        return [self.state.to_move] if self.waits_for_person else self.own_seats

    @property
    def can_undo(self) -> bool:
        return not self.only_watched and self.last_choice(len(self.nodes) - 1) is not None

    @property
    def shown_seed(self) -> str:
        """It gives every card, so in a game with secrets it is told only at the end."""
        return str(self.seed) if self.viewer is None or self.is_over else "hidden"

    @property
    def warnings(self) -> dict[str, str]:
        """What a person must be told before each deed that could show it a secret."""
        return {} if self.viewer is None else _WARNINGS

    @property
    def seats_to_review(self) -> list[int]:
        return [self.viewer] if self.viewer is not None else self.own_seats or [*range(self.game.num_players)]

    def node_at(self, stop: int) -> int:
        stops = self.stops
        if not 0 <= stop < len(stops):
            raise InputError(f"there is no position {stop}: this game has positions 0 to {len(stops) - 1}")
        return stops[stop]

    def last_choice(self, before: int, seat: int | None = None) -> int | None:
        """The last node before this one at which a person, or that one, had a choice. A whole form is one choice."""
        for index in reversed(range(before if PERSON in self.seats else 0)):
            node = self.nodes[index]
            if self._is_a_persons(node) and seat in (None, node.state.to_move) and not node.form and node.is_choice:
                return index
        return None

    def play(self, moves: Sequence[int | str]) -> None:
        """Play a person's actions in a row: all of them, or if one is illegal, none."""
        if self.only_watched:
            raise IllegalAction("this is a replay; take over to play on from it")
        if self.waits_for_agent or self.waits_for_handover:
            who = "an agent" if self.waits_for_agent else "not yet at the screen"
            raise IllegalAction(f"it is the move of player {self.state.to_move}, who is {who}")
        node, added = self.nodes[-1], []
        for count, move in enumerate(moves):
            if node.state.to_move != self.state.to_move:
                raise IllegalAction(f"only the first {count} of these moves are player {self.state.to_move}'s")
            added.append(node := self._after(node, move) if len(moves) > 1 or node.form else node.after(move))
        self.nodes += added
        self._settle()

    def hand_over(self, seat: int | None = None) -> None:
        """Show the view of one of the `claimants`, by default the first."""
        require(self.is_shared, "nobody shares the screen in this game")
        require(seat is None or seat in self.claimants, f"it is not player {seat}'s turn at the screen")
        self.viewer = self.claimants[0] if seat is None else seat

    def let_agents_play(self, seconds: float = 0.0) -> None:
        """Let agents move until a person must, or the time is up. At least one does."""
        deadline = time.monotonic() + seconds
        while self.waits_for_agent:
            name, node = self.seats[self.state.to_move], self.nodes[-1]
            try:
                self.nodes.append(node.after(node.answer_of(self._player(name)) if node.is_choice else None))
            except Exception as error:  # an agent from the command line is anyone's code, and the game must outlive it
                cause = error if self.viewer is None else f"{type(error).__name__}, whose words could tell a secret"
                raise InputError(f"{name} could not move: {cause}") from error
            self._settle()
            if time.monotonic() >= deadline:
                return

    def undo(self) -> None:
        """Go back to a person's last choice."""
        if self.only_watched or (index := self.last_choice(len(self.nodes) - 1)) is None:
            raise InputError("there is no move to undo")
        del self.nodes[index + 1 :]
        self._told = {key: told for key, told in self._told.items() if key[0] <= index}
        self._players.clear()
        self.revision += 1
        self.branch = self.revision

    def seats_to_take_over(self, stop: int) -> list[str]:
        """People in `own_seats`, or else in the seat to move, and the same agents as before where they are here."""
        state = self.nodes[self.node_at(stop)].state
        playing = [seat for seat in self.own_seats if not engine.has_finished(state.record, self.game.rules, seat)]
        return self.seats_with(playing or [max(0, state.to_move)])

    def seats_with(self, people: Sequence[int]) -> list[str]:
        agents = (self.roster.nearest(name, self.game) for name in self.seats)
        return [PERSON if seat in people else name for seat, name in enumerate(agents)]

    def taken_over(self, stop: int, seats: Sequence[str]) -> "LiveGame":
        """A new game that goes on from one of this one's positions."""
        live = LiveGame(self.roster, self.game, self.roster.checked_seats(self.game, seats), self.seed)
        if self.is_shared and not self.is_over:
            require(live.own_seats, "with no person in a seat, everyone's secrets would be shown; keep at least one")
            live.is_shared = True
        live.nodes = self.nodes[: self.node_at(stop) + 1]
        live._settle()
        return live

    def told(self, node: int) -> story.Told:
        """The move that led to a node, and what came of it, as the viewer is told them."""
        if (key := (node, self.viewer)) not in self._told:
            self._told[key] = story.told(self.nodes[node - 1].state, self.nodes[node].move, self.viewer)
        return self._told[key]

    def replay(self, **notes: Any) -> Replay:
        moves = tuple(node.move for node in self.nodes[1:])
        return Replay(self.game, moves, {"seed": self.seed, "seats": self.seats, **self._notes, **notes})

    def _is_a_persons(self, node: Node) -> bool:
        return node.state.to_move >= 0 and self.seats[node.state.to_move] == PERSON

    def _after(self, node: Node, move: int | str | None) -> Node:
        """`Node.after`, noting whether a person is then inside a form."""
        after = node.after(move)
        form = node.form or (scene_of(node.state).forms.get(after.move) if self._is_a_persons(node) else None)
        goes_on = form and after.move != form.last and after.state.to_move == node.state.to_move
        return after._replace(form=form) if goes_on else after

    def _player(self, name: str) -> Agent:
        agent = self.roster.agent(name, self.game)
        if agent.has_memory and self.state.to_move not in self._players:
            self._players[self.state.to_move] = self.nodes[-1].player_of(agent)
        return self._players.get(self.state.to_move, agent)

    def _plays_itself(self) -> bool:
        """Whether a move was forced is a secret too, so only a lone viewer's own forced moves are passed over."""
        if self.state.to_move < 0 or self.nodes[-1].is_choice:
            return self.state.to_move == CHANCE
        return self.viewer is None or self.own_seats == [self.state.to_move]

    def _settle(self) -> None:
        while self._plays_itself():
            node = self.nodes[-1]
            self.nodes.append(self._after(node, None) if node.form else node.after(None))
        self.revision += 1
        if self.is_over:
            for player in self._players.values():
                player.end(self.state.returns())


def _is_seed(seed: Any) -> bool:
    return type(seed) is int and 0 <= seed < 2**128
