"""Play in a terminal: the same games, hints and replays, with numbered moves."""

import contextlib
import functools
import os
import shlex
import sys
import textwrap
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from stormagents.api import outputs
from stormagents.console import progress_bar
from stormagents.play import words
from stormagents.play.insight import advice
from stormagents.play.live_game import LiveGame, state_folder
from stormagents.play.prospects import Forecaster, amounts
from stormagents.play.reviewing import Review
from stormagents.play.roster import PERSON
from stormagents.text.story import result
from stormenv import TERMINAL, State
from stormenv.core.registry import game_ids
from stormenv.drawing import scene_of
from stormenv.io import InputError, printable, short_repr
from stormenv.replays import Replay, read_replay

HELP = """\
NUMBER or NAME   play that move            hint [AGENT]    an agent's probabilities and values
undo             take back your move       graph           each seat's prospects over the game
board, rules     show them again           save FILE       continue with: stormenv play --replay FILE
next, back [N]   step through the game     go N            jump to a position (`go end` for the last)
auto             tell the rest of it       take [SEAT...]  play on from here, in those seats
review [SEAT...] after the game: mistakes  help, quit"""

_HEIGHTS = "_.:-=+*#"
_GRAPH_WIDTH = 60
_WIDTH = 100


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
        self._told: Counter[int | None] = Counter()
        """For each viewer, the last node that it has been told of."""
        self._kept: Path | None = None
        self._mistaken: dict[int, int] = {}
        """For each position at which the last review found a mistake, the seat that made it."""
        self._forecaster = functools.cache(functools.partial(Forecaster, live.roster, live.game))
        self._commands: dict[str, Callable[[str], None]] = {
            "undo": self._undo,
            "hint": self._hint,
            "graph": self._graph,
            "board": lambda _: self._show(),
            "rules": lambda _: self._rules(),
            "review": self._review,
            "save": self._save,
            "next": lambda steps: self._go(self._stop + _whole(steps or "1")),
            "back": lambda steps: self._go(self._stop - _whole(steps or "1")),
            "go": lambda stop: self._go(len(self.live.nodes) if stop == "end" else _whole(stop)),
            "auto": lambda _: self._go(len(self.live.nodes)),
            "take": self._take,
            "help": lambda _: say(HELP),
        }

    def run(self) -> None:
        say(f"{self.live.game.name}, seed {self.live.shown_seed}. {_seated(self.live.seats)}")
        self._rules()
        say(f"\n{HELP}\n")
        with contextlib.suppress(KeyboardInterrupt):
            self._begin()
            while self.viewed is not None or self.live.waits_for_person:
                typed = _read("> ")
                if typed is None or typed.lower() in ("q", "quit", "exit"):
                    break
                try:
                    self._obey(typed)
                except (InputError, OSError) as error:
                    say(f"{error}")
        self._say_where_kept()

    @property
    def _stop(self) -> int:
        return len(self.live.stops) - 1 if self.viewed is None else self.viewed

    def _obey(self, typed: str) -> None:
        word, _, rest = typed.partition(" ")
        moves = [] if self.viewed is not None else _legal_names(self.live.state)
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

    def _begin(self) -> None:
        if self.live.is_shared:
            self._claim_screen()
        self._carry_on()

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

    def _say_where_kept(self) -> None:
        if self._kept:
            verb = "Look back over and review" if self.live.is_over else "Continue"
            say(f"{verb} this game with: stormenv play --terminal --replay {shlex.quote(str(self._kept))}")
            if "save" in self.live.warnings:
                say(self.live.warnings["save"])

    def _tell(self, node: int) -> None:
        for index in range(self._told[self.live.viewer] + 1, node + 1):
            say(textwrap.fill(str(self.live.told(index)), _WIDTH, initial_indent="  ", subsequent_indent="    "))
        self._told[self.live.viewer] = node

    def _hand_over(self) -> None:
        self._tell(len(self.live.nodes) - 1)
        _wait_for(f"Player {self.live.state.to_move} is next. Enter hides your view. ")
        self._claim_screen()

    def _claim_screen(self) -> None:
        """Wipe the screen and its scrollback, and wait for a person's number, which a stray Enter cannot give."""
        print("\033[H\033[2J\033[3J" if sys.stdout.isatty() else "", end="")
        seats, typed = [*map(str, self.live.claimants)], ""
        while typed not in seats:
            typed = _wait_for(f"Player {' or '.join(seats)}, type your number to see your view: ")
        self.live.hand_over(int(typed))

    def _show(self) -> None:
        if self.viewed is None and self.live.waits_for_handover:
            self._hand_over()
        node = self.live.node_at(self._stop)
        state = self.live.nodes[node].state
        self._tell(node)
        say(f"\n{state.describe(self.live.viewer)}\n")
        if state.to_move == TERMINAL:
            say(f"{result(state, self.live.seats)} {self.live.told(node).ending}".strip())
        if self.viewed is not None:
            say(f"Position {self.viewed} of {len(self.live.stops) - 1}. Enter steps on.")
        elif state.to_move != TERMINAL:
            say(f"Player {state.to_move}, your move. {scene_of(state, seat=self.live.viewer).prompt}".rstrip())
            listed = [(choice, group) for group in words.menu(self.live.nodes[node].seen) for choice in group.choices]
            width = max(len(choice.label) for choice, _ in listed)
            for number, (choice, group) in enumerate(listed, 1):
                help_text = choice.effect or (group.description if choice == group.choices[0] else "")
                say(f"{number:3}. {choice.label:{width}}  {help_text}".rstrip())

    def _rules(self) -> None:
        for point in self.live.guide.how_to_play:
            say(textwrap.fill(point, _WIDTH, initial_indent="- ", subsequent_indent="  "))

    def _warn(self, deed: str) -> None:
        if deed in self.live.warnings and not _agrees(f"{self.live.warnings[deed]} Go on?"):
            raise InputError("Nothing was done.")

    def _undo(self, _: str) -> None:
        self._warn("undo")
        self.live.undo()
        self._told &= Counter(dict.fromkeys(self._told, len(self.live.nodes) - 1))
        self.viewed, self._mistaken = None, {}
        self._carry_on()

    def _go(self, stop: int) -> None:
        last = len(self.live.stops) - 1
        self.viewed = None if stop >= last and self.live.waits_for_person else min(max(stop, 0), last)
        self._show()

    def _seats(self, typed: str) -> list[int]:
        return [self.live.game.checked_seat(_whole(seat)) for seat in typed.replace(",", " ").split()]

    def _review(self, typed: str) -> None:
        review = Review(self.live, self._seats(typed) or self.live.seats_to_review)
        try:
            with progress_bar() as progress:
                summary, mistakes = review.findings(progress)
        except KeyboardInterrupt:
            raise InputError("The review was cancelled.") from None
        self._mistaken = {mistake.at: mistake.seat for mistake in mistakes}
        for at, _, played, better, cost, _ in mistakes:
            say(f"go {at}: {played}\n  Better: {better} It cost {cost}.")
        say(summary)

    def _take(self, typed: str) -> None:
        mine = self._seats(typed)
        seats = self.live.seats_with(mine) if mine else self.live.seats_to_take_over(self._stop)
        if not mine and self._stop in self._mistaken:
            seats[self._mistaken[self._stop]] = PERSON
        self._warn("take_over")
        copy = self.live.taken_over(self._stop, seats)
        self._keep()
        self._say_where_kept()
        say(f"You now play on in a copy. {_seated(seats)}")
        self.live, self.viewed, self._kept, self._mistaken = copy, None, None, {}
        self._begin()

    def _save(self, typed: str) -> None:
        if not typed:
            raise InputError("name a file: save FILE")
        path = Path(os.path.expanduser(typed.strip("'\"")))  # noqa: PTH111 (never raises)
        outputs.check({"save": path}, self.live.roster.named)
        self._warn("save")
        if path.exists() and not _agrees(f"{path} exists. Replace it?"):
            raise InputError("Nothing was saved.")
        self.live.replay().save(path)
        say(f"Saved {path}.")

    def _hint(self, name: str) -> None:
        live, node = self.live, self.live.nodes[self.live.node_at(self._stop)]
        name, numbers = name or live.roster.adviser(live.game), ["", *_legal_names(node.state)]
        opinions, plan, remark = advice(live.roster, name, node, live.viewer)
        if opinions:
            say(f"{name} suggests {numbers.index(opinions[0].name)}: {plan}.")
        for opinion in opinions[:10]:
            facts = [f"{opinion.probability:4.0%}"] if opinion.probability is not None else []
            facts += [f"costs {opinion.cost:.2f}"] if opinion.cost is not None else []
            if facts:
                say(f"{numbers.index(opinion.name):3}. {'  '.join(facts)}  {opinion.label}")
        now = amounts(live.game, self._forecaster().prospects([node.state], live.viewer)[0])
        listed = ", ".join(map(" ".join, zip(self._sides(), now, strict=True)))
        say(f"{self._forecaster().caption}: {listed}. {remark}".strip())

    def _graph(self, _: str) -> None:
        live, forecaster = self.live, self._forecaster()
        prospects = forecaster.history([live.nodes[node].state for node in live.stops], live.viewer).prospects
        top = max(prospects.max(), 1)
        say(f"{forecaster.caption}, from 0 (_) to {f'{top:.2f}' if live.game.cooperative else '100%'} (#):")
        for seat, (who, last) in enumerate(zip(self._sides(), amounts(live.game, prospects[-1]), strict=True)):
            values = prospects[:: -1 - len(prospects) // _GRAPH_WIDTH, seat][::-1]
            line = "".join(_HEIGHTS[round(max(0, value) / top * (len(_HEIGHTS) - 1))] for value in values)
            say(f"{who:9} {line} {last}")

    def _sides(self) -> list[str]:
        game = self.live.game
        return ["team"] if game.cooperative else [f"player {seat}" for seat in range(game.num_players)]


def _place_for(replay: Replay) -> Path:
    """A file in the user's state folder that holds no game, or only an earlier part of this one."""
    label = "secret" if replay.game.has_secrets else replay.notes["seed"]
    stem = state_folder() / f"{replay.game.name}-{label}"
    path, copies = Path(f"{stem}.yaml"), 1
    while path.exists():
        with contextlib.suppress(InputError):
            old = read_replay(path)
            is_same = old.game.has_rules_of(replay.game) and old.notes.get("seed") == replay.notes["seed"]
            if is_same and old.moves == replay.moves[: len(old.moves)]:
                break
        path = Path(f"{stem}-{(copies := copies + 1)}.yaml")
    return path


def _read(prompt: str) -> str | None:
    try:
        return input(prompt).strip()
    except (EOFError, OSError, KeyboardInterrupt):  # a terminal that has closed gives OSError
        print()
        return None


def _wait_for(prompt: str) -> str:
    """Read a line without which the game cannot go on."""
    if (typed := _read(prompt)) is None:
        raise KeyboardInterrupt
    return typed


def _seated(seats: list[str]) -> str:
    return " ".join(f"Player {seat}: {name}." for seat, name in enumerate(seats))


def _agrees(question: str) -> bool:
    return (_read(f"{question} [y/N] ") or "").lower() in ("y", "yes")


def _legal_names(state: State) -> list[str]:
    """The names of the legal actions, in the order in which they are numbered."""
    return [state.game.action_names[action] for action in words.ordered_actions(state)]


def _whole(typed: str) -> int:
    if not (typed.isascii() and typed.isdigit() and len(typed) < 10):
        raise InputError(f"expected a whole number, not {short_repr(typed)}")
    return int(typed)
