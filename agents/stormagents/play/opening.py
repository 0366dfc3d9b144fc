"""What `stormenv play` opens with."""

from pathlib import Path

from stormagents.api import specs
from stormagents.api.games import choose_game
from stormagents.play.live_game import LiveGame
from stormagents.play.lobby import Lobby
from stormagents.play.roster import PERSON, Roster
from stormagents.play.terminal import ask_game
from stormenv.core.generator import seed_key
from stormenv.core.registry import game_ids, versioned
from stormenv.io import InputError
from stormenv.replays import read_replay


def open_game(
    named: list[str],
    name: str | None,
    players: int | None,
    rules: Path | None,
    settings: list[str] | None,
    seats: list[str],
    seed: int | None,
    replay: Path | None,
    terminal: bool,
    deterministic: bool,
    trust: bool,
) -> tuple[Lobby, LiveGame | None]:
    """The lobby for the command's arguments, and the game to show first if they settle who plays."""
    if named and name is None and versioned(named[0]) in game_ids() and not Path(named[0]).exists():
        name, *named = named
    seats = [PERSON if who.strip().lower() in (PERSON, "human") else who for who in seats]
    roster = Roster([*named, *(who for who in seats if who != PERSON)], deterministic=deterministic, trust=trust)
    if replay and (name or rules or settings or seats or players is not None or seed is not None):
        raise InputError("a replay has its own game, so leave out --game, --players, --rules, --set, --seat and --seed")
    if replay:
        record = read_replay(replay)
        roster.check_named(record.game)
        return Lobby(roster, record.game), LiveGame.of_replay(roster, record)

    if seed is not None:
        seed_key(seed, "play")  # refuses a bad one now, not in the page's form
    if terminal and not (name or rules or settings or any(map(specs.game_of, roster.named))):
        name = ask_game()
    game = choose_game(roster.named, name, len(seats) if players is None and seats else players, rules, settings)
    roster.check_named(game)
    opened = LiveGame.start(roster, game, seats or roster.default_seats(game), seed) if terminal or seats else None
    return Lobby(roster, game, None if opened else seed), opened
