"""Play in a terminal: the same games, hints and replays, with numbered moves."""

import contextlib
import functools
import os
import shlex
import textwrap
from collections.abc import Callable
from pathlib import Path

import platformdirs

from stormagents.api import outputs
from stormagents.play import words
from stormagents.play.insight import Adviser, amount, default_adviser
from stormagents.play.live_game import LiveGame
from stormagents.play.roster import PERSON
from stormagents.text.story import result
from stormenv import TERMINAL
from stormenv.core.registry import game_ids
from stormenv.drawing import scene_of
from stormenv.io import InputError, printable, short_repr
from stormenv.replays import Replay, read_replay

HELP = """\
NUMBER or NAME   play that move            hint [AGENT]    an agent's probabilities and values
undo             take back your move       graph [AGENT]   each seat's prospects over the game
board, rules     show them again           save FILE       continue with: stormenv play --replay FILE
next, back [N]   step through the game     go N            jump to a position (`go end` for the last)
auto             tell the rest of it       take [SEAT...]  play on from here, in those seats
help, quit"""

_HEIGHTS = "_.:-=+*#"
_GRAPH_WIDTH = 60


def ask_game() -> str:
    games = game_ids()
    for number, game_id in enumerate(games, 1):
        say(f"{number:3}. {game_id.removesuffix('-v0')}")
    while (typed := _read("Which game? [1] ")) is not None:
        for number, game_id in enumerate(games, 1):
            if (typed.lower() or "1") in (str(number), game_id, game_id.removesuffix("-v0")):
                return game_id
        say(f"Type a number from 1 to {len(games)}.")
    raise InputError("no game was chosen; name one with --game")


def say(text: str = "") -> None:
    print("\n".join(map(printable, text.split("\n"))))


class Terminal:
    def __init__(self, live: LiveGame) -> None:
        self.live = live
        self.viewed: int | None = 0 if live.only_watched or live.state.to_move == TERMINAL else None
        """The position that is being looked back at, if any."""
        self._told = 0
        self._kept: Path | None = None
        self._advisers = functools.cache(functools.partial(Adviser, live.roster, live.game))
        self._commands: dict[str, Callable[[str], None]] = {
            "undo": self._undo,
            "hint": self._hint,
            "graph": self._graph,
            "board": lambda _: self._show(),
            "rules": lambda _: self._rules(),
            "save": self._save,
            "next": lambda steps: self._go(self._stop + _whole(steps or "1")),
            "back": lambda steps: self._go(self._stop - _whole(steps or "1")),
            "go": lambda stop: self._go(len(self.live.nodes) if stop == "end" else _whole(stop)),
            "auto": lambda _: self._go(len(self.live.nodes)),
            "take": self._take,
            "help": lambda _: say(HELP),
        }

    def run(self) -> None:
        seats = ", ".join(f"player {seat}: {name}" for seat, name in enumerate(self.live.seats))
        say(f"{self.live.game.name}, seed {self.live.seed}. {seats}.")
        self._rules()
        say(f"\n{HELP}\n")
        with contextlib.suppress(KeyboardInterrupt):
            self._carry_on()
            while self.viewed is not None or self.live.waits_for_person:
                typed = _read("> ")
                if typed is None or typed.lower() in ("q", "quit", "exit"):
                    break
                try:
                    self._obey(typed)
                except (InputError, OSError) as error:
                    say(f"{error}")
        if self._kept:
            verb = "Look back over" if self.live.state.to_move == TERMINAL else "Continue"
            say(f"{verb} this game with: stormenv play --terminal --replay {shlex.quote(str(self._kept))}")

    @property
    def _stop(self) -> int:
        return len(self.live.stops) - 1 if self.viewed is None else self.viewed

    def _obey(self, typed: str) -> None:
        word, _, rest = typed.partition(" ")
        moves = [] if self.viewed is not None else [c.name for g in words.menu(self.live.state) for c in g.choices]
        numbered = {str(number): name for number, name in enumerate(moves, 1)}
        word = word.lower().replace("?", "help") or ("board" if self.viewed is None else "next")
        if move := numbered.get(typed) or next((name for name in moves if name.lower() == typed.lower()), None):
            self.live.play([move])
            self._carry_on()
        elif command := next((name for name in self._commands if name.startswith(word)), None):
            self._commands[word if word in self._commands else command](rest.strip())
        elif moves:
            raise InputError(f"{short_repr(typed)} is not a move: type a number from 1 to {len(moves)}, or help")
        else:
            raise InputError(f"{short_repr(typed)} is not a command: type next, back, take or help")

    def _carry_on(self) -> None:
        while self.viewed is None and self.live.waits_for_agent:
            self._tell(len(self.live.nodes) - 1)
            self.live.let_agents_play()
        if self.viewed is None:
            self._keep()
        self._show()

    def _keep(self) -> None:
        """Keep the game on disk, in case the connection drops. A home that cannot be written to stops no game."""
        with contextlib.suppress(OSError):
            replay = self.live.replay()
            path = self._kept or _place_for(replay)
            replay.save(path)
            self._kept = path

    def _tell(self, node: int) -> None:
        for index in range(self._told + 1, node + 1):
            say(f"  {self.live.told(index)}")
        self._told = node

    def _show(self) -> None:
        node = self.live.node_at(self._stop)
        state = self.live.nodes[node].state
        self._tell(node)
        say(f"\n{state.describe()}\n")
        if state.to_move == TERMINAL:
            say(result(state, self.live.seats))
        if self.viewed is not None:
            say(f"Position {self.viewed} of {len(self.live.stops) - 1}. Enter steps on.")
        elif state.to_move != TERMINAL:
            say(f"Player {state.to_move}, your move. {scene_of(state).prompt}".rstrip())
            listed = [(choice, group) for group in words.menu(state) for choice in group.choices]
            width = max(len(choice.label) for choice, _ in listed)
            for number, (choice, group) in enumerate(listed, 1):
                help_text = group.description if choice == group.choices[0] else ""
                say(f"{number:3}. {choice.label:{width}}  {help_text}".rstrip())

    def _rules(self) -> None:
        for point in self.live.guide.how_to_play:
            say(textwrap.fill(point, 100, initial_indent="- ", subsequent_indent="  "))

    def _undo(self, _: str) -> None:
        self.live.undo()
        self.viewed = None
        self._carry_on()

    def _go(self, stop: int) -> None:
        last = len(self.live.stops) - 1
        self.viewed = None if stop >= last and self.live.waits_for_person else min(max(stop, 0), last)
        self._show()

    def _take(self, typed: str) -> None:
        game, roster = self.live.game, self.live.roster
        mover = max(0, self.live.nodes[self.live.node_at(self._stop)].state.to_move)
        mine = [game.checked_seat(_whole(seat)) for seat in typed.replace(",", " ").split()] or [mover]
        known = roster.names(game)
        others = [name if name in known else known[0] for name in self.live.seats]
        seats = [PERSON if seat in mine else name for seat, name in enumerate(others)]
        self.live, self.viewed, self._kept = self.live.taken_over(self._stop, seats), None, None
        self._carry_on()

    def _save(self, typed: str) -> None:
        if not typed:
            raise InputError("name a file: save FILE")
        path = Path(os.path.expanduser(typed.strip("'\"")))  # noqa: PTH111 (never raises)
        outputs.check({"save": path}, self.live.roster.named)
        if path.exists() and (_read(f"{path} exists. Replace it? [y/N] ") or "").lower() not in ("y", "yes"):
            raise InputError("Nothing was saved.")
        self.live.replay().save(path)
        say(f"Saved {path}.")

    def _adviser(self, name: str) -> Adviser:
        return self._advisers(name or default_adviser(self.live.roster, self.live.game))

    def _hint(self, name: str) -> None:
        adviser, node = self._adviser(name), self.live.nodes[self.live.node_at(self._stop)]
        numbers = {c.name: n for n, c in enumerate((c for g in words.menu(node.state) for c in g.choices), 1)}
        if opinions := adviser.opinions(node):
            say(f"{adviser.name} suggests {numbers[opinions[0].name]}: {adviser.plan(node, opinions[0].name)}.")
        for opinion in opinions[:10]:
            facts = [f"{opinion.probability:4.0%}"] if opinion.probability is not None else []
            facts += [f"costs {opinion.cost:.2f}"] if opinion.cost is not None else []
            if facts:
                say(f"{numbers[opinion.name]:3}. {'  '.join(facts)}  {opinion.label}")
        now = adviser.prospects([node.state])[0]
        listed = ", ".join(f"{who} {amount(adviser.game, now[seat])}" for seat, who in enumerate(self._sides()))
        say(f"{adviser.measure.capitalize()}, {adviser.method}: {listed}.")

    def _graph(self, name: str) -> None:
        adviser = self._adviser(name)
        _, prospects = adviser.history([self.live.nodes[node].state for node in self.live.stops])
        top = max(prospects.max(), 1)
        say(f"{adviser.measure.capitalize()}, {adviser.method}, from 0 (_) to {amount(adviser.game, top)} (#):")
        for seat, who in enumerate(self._sides()):
            values = prospects[:: -1 - len(prospects) // _GRAPH_WIDTH, seat][::-1]
            line = "".join(_HEIGHTS[round(max(0, value) / top * (len(_HEIGHTS) - 1))] for value in values)
            say(f"{who:9} {line} {amount(adviser.game, values[-1])}")

    def _sides(self) -> list[str]:
        game = self.live.game
        return ["team"] if game.cooperative else [f"player {seat}" for seat in range(game.num_players)]


def _place_for(replay: Replay) -> Path:
    """A file in the user's state folder that holds no game, or only an earlier part of this one."""
    stem = platformdirs.user_state_path("stormenv") / f"{replay.game.name}-{replay.notes['seed']}"
    path, copies = Path(f"{stem}.yaml"), 1
    while path.exists():
        with contextlib.suppress(InputError):
            old = read_replay(path)
            if old.game.has_rules_of(replay.game) and old.moves == replay.moves[: len(old.moves)]:
                break
        path = Path(f"{stem}-{(copies := copies + 1)}.yaml")
    return path


def _read(prompt: str) -> str | None:
    try:
        return input(prompt).strip()
    except (EOFError, OSError, KeyboardInterrupt):  # a terminal that has closed gives OSError
        print()
        return None


def _whole(typed: str) -> int:
    if not (typed.isascii() and typed.isdigit() and len(typed) < 10):
        raise InputError(f"expected a whole number, not {short_repr(typed)}")
    return int(typed)
