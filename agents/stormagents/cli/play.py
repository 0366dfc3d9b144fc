"""`stormenv play`."""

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
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="The address to listen on. Beyond this machine, the link has a token."),
    ] = "127.0.0.1",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Print the address and open nothing.")] = False,
    deterministic: Deterministic = False,
    trust: Trust = False,
) -> None:
    """Play against agents or friends, or watch a replay, in a browser or in the terminal."""
    from stormagents.play.opening import open_game
    from stormagents.play.terminal import Terminal
    from stormenv.io import InputError, need

    if not terminal:
        need("fastapi", "play")
        need("uvicorn", "play")
    elif (port, host) != (8765, "127.0.0.1"):
        raise InputError("--terminal starts no server, so leave out --port and --host")
    lobby, opened = open_game(
        agents or [], game, players, rules, settings, seat or [], seed, replay, terminal, deterministic, trust
    )
    if terminal and opened:
        Terminal(opened).run()
    else:
        from stormagents.play.server import serve

        serve(lobby, opened, host, port, browser=not no_browser)
