"""`stormenv play`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from stormagents.cli.common import Deterministic, GameName, Players, Rules, Settings, Trust


def command(
    agents: Annotated[
        list[str] | None,
        typer.Argument(help="Checkpoints, run folders or other agents to offer. The first is the default opponent."),
    ] = None,
    game: GameName = None,
    players: Players = None,
    rules: Rules = None,
    settings: Settings = None,
    seat: Annotated[
        list[str] | None,
        typer.Option(metavar="WHO", help="Who sits in the next seat: `person` or an agent. Give one for each seat."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="The seed of the dice. By default, a new one.")] = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Watch a replay, or continue a saved game.")
    ] = None,
    terminal: Annotated[bool, typer.Option("--terminal", help="Play here, with numbered moves.")] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The page's port; 0 takes any free one.")
    ] = 8765,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Print the address and open nothing.")] = False,
    deterministic: Deterministic = False,
    trust: Trust = False,
) -> None:
    """Play against agents or friends, or watch a replay, in a browser or in the terminal."""
    from stormagents.api import specs
    from stormagents.api.games import choose_game
    from stormagents.play.live_game import LiveGame
    from stormagents.play.lobby import Lobby
    from stormagents.play.roster import PERSON, Roster
    from stormagents.play.terminal import Terminal, ask_game
    from stormenv.core.generator import seed_key
    from stormenv.core.registry import game_ids, versioned
    from stormenv.io import InputError, need
    from stormenv.replays import read_replay

    if not terminal:
        need("fastapi", "play")
        need("uvicorn", "play")
    elif (port, host) != (8765, "127.0.0.1"):
        warnings.warn("--terminal starts no server, so --port and --host do nothing", stacklevel=1)
    named = list(agents or ())
    if named and game is None and versioned(named[0]) in game_ids() and not Path(named[0]).exists():
        game = named.pop(0)
    seats = [PERSON if name.strip().lower() in (PERSON, "human") else name for name in seat or ()]
    named += [name for name in seats if name != PERSON]
    roster = Roster(named, deterministic=deterministic, trust=trust)
    if replay and (game or rules or settings or seats or players is not None or seed is not None):
        raise InputError("a replay has its own game, so leave out --game, --players, --rules, --set, --seat and --seed")

    if seed is not None:
        seed_key(seed, "play")  # refuses a bad one now, not in the page's form

    record = read_replay(replay) if replay else None
    if players is None and seats:
        players = len(seats)
    if terminal and not (game or record or rules or settings or any(map(specs.game_of, named))):
        game = ask_game()
    chosen = record.game if record else choose_game(named, game, players, rules, settings)
    roster.check_named(chosen)
    opened = None
    if record:
        opened = LiveGame.of_replay(roster, record)
    elif terminal or seats:
        opened = LiveGame.start(roster, chosen, seats or roster.default_seats(chosen), seed)
    if terminal and opened:
        Terminal(opened).run()
    else:
        from stormagents.play.server import serve

        serve(Lobby(roster, chosen, seed), opened, host, port, browser=not no_browser)
